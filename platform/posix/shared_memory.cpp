#include "platform/shared_memory.h"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace rayfuzz {

SharedMemory::SharedMemory(std::size_t size) : size_(size) {
    const int descriptor = memfd_create("rayfuzz", MFD_CLOEXEC);
    const bool is_created = descriptor >= 0 && ftruncate(descriptor, static_cast<off_t>(size)) == 0;
    data_ = is_created ? mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    if (data_ == MAP_FAILED) {
        const int error = errno;
        close(descriptor);
        throw std::system_error(error, std::generic_category(), "cannot create shared memory");
    }
    handle_ = descriptor;
    name_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

SharedMemory::~SharedMemory() {
    munmap(data_, size_);
    close(static_cast<int>(handle_));
}

void* open_shared_memory(const std::string& name, std::size_t size) {
    const int descriptor = open(name.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return nullptr;
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return memory == MAP_FAILED ? nullptr : memory;
}

}  // namespace rayfuzz
