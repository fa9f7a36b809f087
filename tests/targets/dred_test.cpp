#include <gtest/gtest.h>

#include "targets/dxr/diagnostics.h"

namespace rayfuzz::dxr {
namespace {

TEST(Dred, NamesTheFirstIncompleteCommandAndThePageFault) {
    const std::array history{D3D12_AUTO_BREADCRUMB_OP_RESOURCEBARRIER, D3D12_AUTO_BREADCRUMB_OP_DISPATCHRAYS,
                             D3D12_AUTO_BREADCRUMB_OP_COPYBUFFERREGION};
    const UINT32 one_command = 1;
    const UINT32 all_commands = history.size();
    const D3D12_AUTO_BREADCRUMB_NODE incomplete_list{
        .BreadcrumbCount = all_commands, .pLastBreadcrumbValue = &one_command, .pCommandHistory = history.data()};
    const D3D12_AUTO_BREADCRUMB_NODE complete_list{.BreadcrumbCount = all_commands,
                                                   .pLastBreadcrumbValue = &all_commands,
                                                   .pCommandHistory = history.data(),
                                                   .pNext = &incomplete_list};
    const D3D12_DRED_ALLOCATION_NODE freed_buffer{.AllocationType = D3D12_DRED_ALLOCATION_TYPE_RESOURCE};
    EXPECT_EQ(format_dred_output({&complete_list}, {0x1000, nullptr, &freed_buffer}),
              "DRED: 1 of 3 commands completed; the next is DispatchRays\n"
              "DRED: page fault at 0x1000, which matches 0 live and 1 recently freed allocations\n");
    EXPECT_EQ(format_dred_output({}, {}), "");
}

}  // namespace
}  // namespace rayfuzz::dxr
