#include "targets/gpu/arena.h"

namespace rayfuzz::gpu {

BufferRange Arena::allocate(std::uint64_t size, std::uint64_t range_alignment) {
    constexpr std::uint64_t min_buffer_size = std::uint64_t{4} << 20;
    // Even an empty range needs a valid address.
    const std::uint64_t reserved = std::max(size, range_alignment);
    for (;; ++buffer_index_, used_size_ = 0) {
        if (buffer_index_ == buffers_.size()) {
            const std::uint64_t grown_size = min_buffer_size << std::min<std::size_t>(buffers_.size(), 4);
            buffers_.push_back(
                device_->allocate(memory_, std::max(grown_size, reserved + reserved / 4 + range_alignment)));
        }
        Buffer& buffer = *buffers_[buffer_index_];
        const std::uint64_t offset = used_size_ + (-(buffer.address + used_size_) & (range_alignment - 1));
        if (offset + reserved > buffer.size) continue;
        used_size_ = offset + reserved;
        return {&buffer, offset, size};
    }
}

void Arena::reset() {
    buffers_.resize(std::min(buffers_.size(), buffer_index_ + 2));
    buffer_index_ = 0;
    used_size_ = 0;
}

}  // namespace rayfuzz::gpu
