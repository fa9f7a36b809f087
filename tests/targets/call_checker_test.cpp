#include "targets/dxr/call_checker.h"

#include <gtest/gtest.h>

#include "targets/target.h"

namespace rayfuzz::dxr {
namespace {

constexpr auto invalid_argument_result = static_cast<std::int32_t>(0x80070057);
constexpr auto device_hung_result = static_cast<std::int32_t>(0x887A0006);

TEST(CallChecker, AFailedCallReportsTheDebugLayersMessage) {
    const CallChecker checker{[] { return 0; }, [] { return std::vector<std::string>{"bad export"}; }};
    try {
        checker.call("CreateStateObject", [] { return invalid_argument_result; });
        ADD_FAILURE() << "no exception";
    } catch (const TargetError& error) {
        EXPECT_STREQ(error.what(), "CreateStateObject failed with 0x80070057; the debug layer reports: bad export");
        EXPECT_EQ(error.api_call, "CreateStateObject");
        EXPECT_EQ(dynamic_cast<const DeviceLostError*>(&error), nullptr);
    }
}

TEST(CallChecker, AnyFailureOnARemovedDeviceIsADeviceLoss) {
    const CallChecker checker{[] { return device_hung_result; }};
    EXPECT_THROW(checker.call("CreateFence", [] { return invalid_argument_result; }), DeviceLostError);
    EXPECT_THROW(checker.require_no_device_error(), DeviceLostError);
}

TEST(CallChecker, ADeviceLossCarriesTheDredOutputAndTheDebugLayersMessages) {
    const CallChecker checker{[] { return device_hung_result; }, [] { return std::vector<std::string>{"bad address"}; },
                              [] { return "DRED: page fault\n"; }};
    try {
        checker.require_no_device_error();
        ADD_FAILURE() << "no exception";
    } catch (const DeviceLostError& error) {
        EXPECT_STREQ(error.what(),
                     "the submitted commands did not complete; the device was removed, with the reason 0x887a0006");
        EXPECT_EQ(error.diagnostics, "DRED: page fault\nthe debug layer reports: bad address");
    }
}

TEST(CallChecker, ASuccessfulCallIsMarkedOnlyWhileItRuns) {
    std::string call_in_progress;
    CallChecker{}.call("CreateFence", [&] {
        call_in_progress = get_current_api_call();
        return 1;
    });
    EXPECT_EQ(call_in_progress, "CreateFence");
    EXPECT_EQ(get_current_api_call(), "");
}

}  // namespace
}  // namespace rayfuzz::dxr
