// Marks the driver call in progress, so that a crash, hang or error can be attributed to it.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

namespace rayfuzz {

/// The state of one thread's markers, in a form that another process can read from shared memory.
struct ApiCallRecord {
    std::array<char, 80> name{};  ///< The null-terminated name of the latest call.
    std::atomic<bool> is_in_driver = false;
};

/// Marks the API call `name`, which must be a string literal, as in progress on this thread. If scopes are nested, the
/// outermost one names the call.
class ApiCallScope {
public:
    explicit ApiCallScope(const char* name);
    ApiCallScope(const ApiCallScope&) = delete;
    ApiCallScope& operator=(const ApiCallScope&) = delete;
    ~ApiCallScope();

private:
    bool is_outermost_;
};

/// Marks a callback from the driver into rayfuzz, so that a crash in it is not attributed to the driver.
class CallbackScope {
public:
    CallbackScope();
    CallbackScope(const CallbackScope&) = delete;
    CallbackScope& operator=(const CallbackScope&) = delete;
    ~CallbackScope();
};

/// Returns the name of the call in progress on this thread, or an empty string.
std::string_view get_current_api_call();

/// Makes this thread's scopes update `record`, which must outlive the thread.
void publish_api_calls(ApiCallRecord& record);

}  // namespace rayfuzz

// These evaluate `function(...)` and `(object).method(...)` in an ApiCallScope with the name of the function or method.
#define RAYFUZZ_CALL(function, ...) (::rayfuzz::ApiCallScope(#function), function(__VA_ARGS__))
#define RAYFUZZ_CALL_METHOD(object, method, ...) (::rayfuzz::ApiCallScope(#method), (object).method(__VA_ARGS__))
