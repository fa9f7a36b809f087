// What the runtime reports about a failure: debug layer messages, and Device Removed Extended Data (DRED).
#pragma once

#include "targets/dxr/com.h"

namespace rayfuzz::dxr {

/// Returns the stored messages of error severity or worse, and clears `queue`.
std::vector<std::string> take_error_messages(ID3D12InfoQueue& queue);

/// Returns one line for each command list that did not complete, and one for a page fault.
std::string format_dred_output(const D3D12_DRED_AUTO_BREADCRUMBS_OUTPUT& breadcrumbs,
                               const D3D12_DRED_PAGE_FAULT_OUTPUT& page_fault);

/// Returns the formatted DRED output of the removed `device`, which is empty if the runtime has none.
std::string read_dred_output(ID3D12Device& device);

}  // namespace rayfuzz::dxr
