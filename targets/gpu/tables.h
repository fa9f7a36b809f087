// The byte layout of shader tables.
#pragma once

#include "shaders/program/script.h"
#include "targets/gpu/pipeline.h"

namespace rayfuzz::gpu {

/// Returns each record's index into `shape.groups`, or nothing for a null record. The first data word of a record is
/// its index in this list.
std::vector<std::optional<std::uint32_t>> get_hit_records(const Case& scene, const ShaderTable& table,
                                                          const shaders::PipelineShape& shape);

/// A record is an identifier and its data words, rounded up to the record alignment, followed by as much of the padding
/// as the maximum stride allows.
constexpr std::uint32_t get_record_stride(const Dispatch& dispatch, std::size_t data_word_count = 1) {
    constexpr std::uint32_t alignment = 32;
    constexpr std::uint32_t max_stride = 4096;
    const auto data_size = static_cast<std::uint32_t>(data_word_count * sizeof(std::uint32_t));
    return std::min(max_stride, alignment * (1 + (data_size + alignment - 1) / alignment + dispatch.record_padding));
}

/// Appends the four tables of one dispatch to `bytes`. The ranges that it returns have offsets into `bytes` and no
/// buffer. The scenes' records must be contiguous. Queries read no hit records, so for them that table has only one.
ShaderTables write_tables(std::span<const shaders::ScriptScene> scenes, const Pipeline& pipeline, Api api,
                          std::vector<std::byte>& bytes);

}  // namespace rayfuzz::gpu
