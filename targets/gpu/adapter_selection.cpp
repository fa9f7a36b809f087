#include "targets/gpu/adapter_selection.h"

#include <algorithm>
#include <numeric>

namespace rayfuzz::gpu {

std::vector<std::size_t> rank_adapters(std::span<const AdapterKind> kinds) {
    std::vector<std::size_t> indices(kinds.size());
    std::iota(indices.begin(), indices.end(), std::size_t{0});
    std::ranges::sort(indices, {}, [&](std::size_t index) { return std::pair(kinds[index], index); });
    return indices;
}

}  // namespace rayfuzz::gpu
