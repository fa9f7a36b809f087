#include "platform/core/api_call.h"

namespace rayfuzz {
namespace {

struct ApiCallState {
    const char* current_name = nullptr;
    const char* published_name = nullptr;  ///< The name that `record` holds. Repeating a call does not copy it again.
    ApiCallRecord* record = nullptr;
};

thread_local ApiCallState api_call_state;

void publish_is_in_driver(bool is_in_driver) {
    if (ApiCallRecord* record = api_call_state.record)
        record->is_in_driver.store(is_in_driver, std::memory_order_release);
}

}  // namespace

ApiCallScope::ApiCallScope(const char* name) : is_outermost_(api_call_state.current_name == nullptr) {
    if (!is_outermost_) return;
    ApiCallState& state = api_call_state;
    state.current_name = name;
    if (state.record != nullptr && state.published_name != name) {
        auto& buffer = state.record->name;
        buffer[std::string_view(name).copy(buffer.data(), buffer.size() - 1)] = '\0';
        state.published_name = name;
    }
    publish_is_in_driver(true);
}

ApiCallScope::~ApiCallScope() {
    if (!is_outermost_) return;
    api_call_state.current_name = nullptr;
    publish_is_in_driver(false);
}

CallbackScope::CallbackScope() {
    publish_is_in_driver(false);
}

CallbackScope::~CallbackScope() {
    publish_is_in_driver(api_call_state.current_name != nullptr);
}

std::string_view get_current_api_call() {
    return api_call_state.current_name == nullptr ? "" : api_call_state.current_name;
}

void publish_api_calls(ApiCallRecord& record) {
    api_call_state.record = &record;
    api_call_state.published_name = nullptr;
}

}  // namespace rayfuzz
