#include "targets/gpu/tables.h"

#include <cstring>

namespace rayfuzz::gpu {

std::vector<std::optional<std::uint32_t>> get_hit_records(const Case& scene, const ShaderTable& table,
                                                          const shaders::PipelineShape& shape) {
    std::vector<std::optional<std::uint32_t>> records(table.size());
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        for (std::uint32_t r = table.get_first_record(i); r < table.get_first_record(i) + table.get_record_count(i);
             ++r) {
            const HitGroup& group = table.get_record_group(i, r);
            if (!group.null) records[r] = find_hit_group(shape, {group.kind, group.any_hit, group.closest_hit}, r);
        }
    }
    return records;
}

ShaderTables write_tables(std::span<const shaders::ScriptScene> scenes, const Pipeline& pipeline, Api api,
                          std::vector<std::byte>& bytes) {
    using shaders::GroupRole;
    constexpr std::size_t table_alignment = 64;
    const std::uint32_t stride = get_record_stride(scenes[0].source->dispatch, pipeline.record_words.size());
    const auto begin_table = [&](std::size_t record_count, const ShaderId& null_id = {}) {
        const std::size_t start = (bytes.size() + table_alignment - 1) / table_alignment * table_alignment;
        const std::size_t size = std::max<std::size_t>(record_count, 1) * stride;
        bytes.resize(start + size);
        for (std::size_t record = start; record < start + size; record += stride)
            std::ranges::copy(null_id, &bytes[record]);
        return BufferRange{nullptr, start, size};
    };
    const auto write_record = [&](const BufferRange& table, std::size_t record_index, std::uint32_t group,
                                  std::uint32_t first_word) {
        std::byte* record = &bytes[table.offset + record_index * stride];
        std::byte* data = std::ranges::copy(pipeline.group_ids[group], record).out;
        std::ranges::copy(std::as_bytes(std::span(pipeline.record_words)), data);
        if (!pipeline.record_words.empty()) std::memcpy(data, &first_word, sizeof first_word);
    };
    const auto write_records = [&](const BufferRange& table, std::uint32_t record_index,
                                   std::span<const std::uint32_t> groups) {
        for (const std::uint32_t group : groups) {
            write_record(table, record_index, group, record_index);
            ++record_index;
        }
    };

    const shaders::PipelineShape& shape = pipeline.shape;
    const std::vector<std::uint32_t> miss_groups = find_groups(shape, GroupRole::miss);
    const std::vector<std::uint32_t> extra_miss_groups = find_groups(shape, GroupRole::extra_miss);
    const std::vector<std::uint32_t> callable_groups = find_groups(shape, GroupRole::callable);
    const ShaderTables tables{
        .launch = begin_table(1),
        .miss = begin_table(shaders::first_extra_miss_record + extra_miss_groups.size(), pipeline.null_miss_id),
        .hit = begin_table(api == Api::query ? 0 : scenes.back().first_record + scenes.back().table->size(),
                           pipeline.null_hit_id),
        .callable = begin_table(callable_groups.size()),
        .stride = stride};
    write_records(tables.launch, 0, find_groups(shape, GroupRole::ray_generation));
    write_records(tables.callable, 0, callable_groups);
    write_records(tables.miss, shaders::first_extra_miss_record, extra_miss_groups);
    for (std::uint32_t r = 0; r < limits::miss_records && !miss_groups.empty(); ++r)
        write_record(tables.miss, r, miss_groups[r % miss_groups.size()], r);
    if (api == Api::query) return tables;
    for (const shaders::ScriptScene& scene : scenes) {
        for (std::uint32_t r = 0;
             const std::optional<std::uint32_t> group : get_hit_records(*scene.source, *scene.table, shape)) {
            if (group) write_record(tables.hit, scene.first_record + r, *group, r);
            ++r;
        }
    }
    return tables;
}

}  // namespace rayfuzz::gpu
