// Memory that a child process writes and its parent reads, even after the child has crashed.
#pragma once

#include <cstdint>
#include <string>

namespace rayfuzz {

/// It has no file, so it needs no cleanup if the process is killed.
class SharedMemory {
public:
    /// Allocates `size` zero bytes. Throws std::system_error.
    explicit SharedMemory(std::size_t size);
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory();

    const void* get_data() const { return data_; }
    /// Returns the argument for the child's `open_shared_memory`.
    const std::string& get_name() const { return name_; }

private:
    std::intptr_t handle_ = 0;
    void* data_ = nullptr;
    [[maybe_unused]] std::size_t size_;
    std::string name_;
};

/// Maps the first `size` bytes of another process's SharedMemory until this process ends. Returns null on failure.
void* open_shared_memory(const std::string& name, std::size_t size);

}  // namespace rayfuzz
