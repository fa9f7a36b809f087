#pragma once

namespace rayfuzz {

/// Ends the process as an invalid memory access does, without undefined behaviour. Planted faults use it.
void raise_segmentation_fault();

}  // namespace rayfuzz
