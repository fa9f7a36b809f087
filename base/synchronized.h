#pragma once

#include <mutex>
#include <utility>

namespace rayfuzz {

/// A value that can be reached only while its mutex is held.
template <class T>
class Synchronized {
public:
    class Guard {
    public:
        explicit Guard(Synchronized& owner) : lock_(owner.mutex_), value_(&owner.value_) {}
        T* operator->() const { return value_; }

    private:
        std::scoped_lock<std::mutex> lock_;
        T* value_;
    };

    template <class... Arguments>
    explicit Synchronized(Arguments&&... arguments) : value_(std::forward<Arguments>(arguments)...) {}

    Guard lock() { return Guard(*this); }

private:
    std::mutex mutex_;
    T value_;
};

}  // namespace rayfuzz
