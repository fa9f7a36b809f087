#include "targets/dxr/diagnostics.h"

namespace rayfuzz::dxr {
namespace {

std::string get_command_name(D3D12_AUTO_BREADCRUMB_OP operation) {
    switch (operation) {
        case D3D12_AUTO_BREADCRUMB_OP_DRAWINSTANCED: return "DrawInstanced";
        case D3D12_AUTO_BREADCRUMB_OP_EXECUTEINDIRECT: return "ExecuteIndirect";
        case D3D12_AUTO_BREADCRUMB_OP_DISPATCH: return "Dispatch";
        case D3D12_AUTO_BREADCRUMB_OP_COPYBUFFERREGION: return "CopyBufferRegion";
        case D3D12_AUTO_BREADCRUMB_OP_RESOURCEBARRIER: return "ResourceBarrier";
        case D3D12_AUTO_BREADCRUMB_OP_RESOLVEQUERYDATA: return "ResolveQueryData";
        case D3D12_AUTO_BREADCRUMB_OP_BUILDRAYTRACINGACCELERATIONSTRUCTURE:
            return "BuildRaytracingAccelerationStructure";
        case D3D12_AUTO_BREADCRUMB_OP_EMITRAYTRACINGACCELERATIONSTRUCTUREPOSTBUILDINFO:
            return "EmitRaytracingAccelerationStructurePostbuildInfo";
        case D3D12_AUTO_BREADCRUMB_OP_COPYRAYTRACINGACCELERATIONSTRUCTURE: return "CopyRaytracingAccelerationStructure";
        case D3D12_AUTO_BREADCRUMB_OP_DISPATCHRAYS: return "DispatchRays";
        case D3D12_AUTO_BREADCRUMB_OP_SETPIPELINESTATE1: return "SetPipelineState1";
        default: return fmt::format("D3D12_AUTO_BREADCRUMB_OP {}", static_cast<int>(operation));
    }
}

std::string format_breadcrumbs(const D3D12_AUTO_BREADCRUMB_NODE& node) {
    if (node.pLastBreadcrumbValue == nullptr || *node.pLastBreadcrumbValue >= node.BreadcrumbCount) return "";
    const std::uint32_t completed_count = *node.pLastBreadcrumbValue;
    std::string line = fmt::format("DRED: {} of {} commands completed", completed_count, node.BreadcrumbCount);
    // The history is a ring buffer of the last commands that were recorded.
    constexpr std::uint32_t history_capacity = 65536;
    if (node.pCommandHistory != nullptr && node.BreadcrumbCount - completed_count <= history_capacity)
        line += "; the next is " + get_command_name(node.pCommandHistory[completed_count % history_capacity]);
    return line + "\n";
}

std::size_t count_allocations(const D3D12_DRED_ALLOCATION_NODE* node) {
    std::size_t count = 0;
    for (; node != nullptr; node = node->pNext) ++count;
    return count;
}

}  // namespace

std::vector<std::string> take_error_messages(ID3D12InfoQueue& queue) {
    const ApiCallScope scope("ID3D12InfoQueue::GetMessage");
    std::vector<std::string> errors;
    for (UINT64 i = 0; i < queue.GetNumStoredMessages(); ++i) {
        SIZE_T size = 0;
        queue.GetMessage(i, nullptr, &size);
        std::vector<D3D12_MESSAGE> message(size / sizeof(D3D12_MESSAGE) + 1);
        if (SUCCEEDED(queue.GetMessage(i, message.data(), &size)) &&
            message[0].Severity <= D3D12_MESSAGE_SEVERITY_ERROR)
            errors.emplace_back(message[0].pDescription);
    }
    queue.ClearStoredMessages();
    return errors;
}

std::string format_dred_output(const D3D12_DRED_AUTO_BREADCRUMBS_OUTPUT& breadcrumbs,
                               const D3D12_DRED_PAGE_FAULT_OUTPUT& page_fault) {
    std::string text;
    for (const auto* node = breadcrumbs.pHeadAutoBreadcrumbNode; node != nullptr; node = node->pNext)
        text += format_breadcrumbs(*node);
    if (page_fault.PageFaultVA != 0) {
        text += fmt::format("DRED: page fault at {:#x}, which matches {} live and {} recently freed allocations\n",
                            page_fault.PageFaultVA, count_allocations(page_fault.pHeadExistingAllocationNode),
                            count_allocations(page_fault.pHeadRecentFreedAllocationNode));
    }
    return text;
}

std::string read_dred_output(ID3D12Device& device) {
    const auto dred = query_interface<ID3D12DeviceRemovedExtendedData>(device);
    if (!dred) return "";
    D3D12_DRED_AUTO_BREADCRUMBS_OUTPUT breadcrumbs{};
    D3D12_DRED_PAGE_FAULT_OUTPUT page_fault{};
    if (FAILED(RAYFUZZ_CALL_METHOD(*dred, GetAutoBreadcrumbsOutput, &breadcrumbs))) breadcrumbs = {};
    if (FAILED(RAYFUZZ_CALL_METHOD(*dred, GetPageFaultAllocationOutput, &page_fault))) page_fault = {};
    return format_dred_output(breadcrumbs, page_fault);
}

}  // namespace rayfuzz::dxr
