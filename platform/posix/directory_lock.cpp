#include "platform/directory_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace rayfuzz {

DirectoryLock::DirectoryLock(std::filesystem::path directory) : directory_(std::move(directory)) {
    std::filesystem::create_directories(directory_);
}

DirectoryLock::~DirectoryLock() {
    if (handle_) close(static_cast<int>(*handle_));
}

bool DirectoryLock::try_acquire() {
    if (!handle_) handle_ = open(directory_.c_str(), O_RDONLY | O_CLOEXEC);
    return flock(static_cast<int>(*handle_), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace rayfuzz
