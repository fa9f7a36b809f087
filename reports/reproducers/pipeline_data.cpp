// The pipeline of a reproducer: its shaders, groups, libraries and shader tables.
#include <fmt/format.h>

#include "reports/reproducers/template_data.h"
#include "scene/shader_table.h"
#include "targets/gpu/dispatch_plan.h"
#include "targets/gpu/tables.h"

namespace rayfuzz::reproducers {
namespace {

using shaders::GroupRole;
using shaders::PipelineShape;
using shaders::ShaderGroup;

/// A library's index, or nothing for the pipeline itself.
using LibraryIndex = std::optional<std::uint32_t>;

/// Appends the groups of `library` in the order in which Vulkan numbers them: its own, and then those that it links.
void append_linked_groups(const PipelineShape& shape, LibraryIndex library, std::vector<std::uint32_t>& order) {
    for (std::uint32_t group = 0; group < shape.groups.size(); ++group) {
        if (shape.groups[group].library == library) order.push_back(group);
    }
    for (std::uint32_t child = 0; child < shape.libraries.size(); ++child) {
        if (shape.libraries[child].parent == library) append_linked_groups(shape, child, order);
    }
}

class PipelineDescriber {
public:
    PipelineDescriber(const Case& scene, const shaders::SpecializedProgram& specialized)
        : scene_(scene),
          shape_(specialized.program.shape),
          api_(specialized.program.target.api),
          fills_miss_table_(!specialized.script.empty()) {
        append_linked_groups(shape_, std::nullopt, order_);
    }

    /// Groups are numbered as in the linked pipeline.
    Json make_groups() const {
        return to_json_array(order_, [&](std::uint32_t index) {
            const ShaderGroup& group = shape_.groups[index];
            return Json{
                {"number", get_group_number(index)}, {"library", group.library ? static_cast<int>(*group.library) : -1},
                {"general", group.general},          {"intersection", group.intersection},
                {"any_hit", group.any_hit},          {"closest_hit", group.closest_hit}};
        });
    }

    /// Each library comes after those that it links.
    Json make_libraries() const {
        return to_json_array(shape_.libraries, [](const shaders::PipelineLibrary& library) {
            return Json{{"parent", library.parent ? static_cast<int>(*library.parent) : -1},
                        {"is_addition", library.is_addition}};
        });
    }

    Json make_tables() const {
        return {make_table("ray_generation", list_records(GroupRole::ray_generation, 0)),
                make_table("miss", get_miss_records(), get_miss_record_count()),
                api_ == Api::query ? make_table("hit", {})
                                   : make_table("hit", get_hit_records(), ShaderTable(scene_).size()),
                make_table("callable", list_records(GroupRole::callable, 0))};
    }

private:
    /// Maps the index of each record that is not null to the index of its group.
    using Records = std::map<std::uint32_t, std::uint32_t>;

    std::ptrdiff_t get_group_number(std::uint32_t index) const {
        return std::ranges::find(order_, index) - order_.begin();
    }

    Records list_records(GroupRole role, std::uint32_t first_record) const {
        Records records;
        for (const std::uint32_t group : find_groups(shape_, role)) records[first_record++] = group;
        return records;
    }

    std::size_t get_miss_record_count() const {
        std::size_t count = 1;
        for (const Ray& ray : scene_.rays)
            count = std::max<std::size_t>(count, (get_miss_index_argument(ray) & 0xFFFF) + 1);
        return count;
    }

    Records get_miss_records() const {
        Records records = list_records(GroupRole::extra_miss, shaders::first_extra_miss_record);
        const std::vector<std::uint32_t> groups = find_groups(shape_, GroupRole::miss);
        const auto add_record = [&](std::uint32_t record) {
            if (!groups.empty() && record < limits::miss_records) records[record] = groups[record % groups.size()];
        };
        for (const Ray& ray : scene_.rays) add_record(get_miss_index_argument(ray) & 0xFFFF);
        // A driver that selects the wrong record runs a shader only if that record is filled.
        for (std::uint32_t record = 0; fills_miss_table_ && record < get_miss_record_count(); ++record)
            add_record(record);
        return records;
    }

    Records get_hit_records() const {
        Records records;
        for (std::uint32_t record = 0; const auto group : gpu::get_hit_records(scene_, ShaderTable(scene_), shape_)) {
            if (group) records[record] = *group;
            ++record;
        }
        return records;
    }

    Json make_table(std::string_view name, const Records& records, std::size_t min_size = 1) const {
        return {{"name", name},
                {"size", std::max<std::size_t>({min_size, 1, records.empty() ? 0 : records.rbegin()->first + 1})},
                {"records", to_json_array(records, [&](const auto& record) {
                     return Json{{"index", record.first}, {"group", get_group_number(record.second)}};
                 })}};
    }

    const Case& scene_;
    const PipelineShape& shape_;
    Api api_;
    bool fills_miss_table_;
    std::vector<std::uint32_t> order_;
};

/// Returns the entry points, each with the source that contains it.
Json make_entry_points(const shaders::ShaderProgram& program, std::span<const shaders::ShaderSource> sources) {
    Json entry_points = Json::array();
    for (const shaders::ShaderSource& source : sources) {
        for (const auto& [name, stage] : source.entry_points) {
            entry_points.push_back(
                {{"name", name},
                 {"file", source.file_name},
                 {"symbol", program.target.language == shaders::Language::glsl ? "main" : name},
                 {"stage", get_name(stage)},
                 {"vulkan_stage", stage == ShaderStage::ray_generation ? "RAYGEN_BIT_KHR"
                                  : stage >= ShaderStage::compute      ? to_upper(get_name(stage)) + "_BIT"
                                                                       : to_upper(get_name(stage)) + "_BIT_KHR"}});
        }
    }
    return entry_points;
}

std::vector<std::string> format_word_lines(std::span<const std::uint32_t> words) {
    constexpr std::size_t words_per_line = 8;
    std::vector<std::string> lines((words.size() + words_per_line - 1) / words_per_line);
    for (std::size_t i = 0; i < words.size(); ++i) lines[i / words_per_line] += fmt::format("{:#x}, ", words[i]);
    return lines;
}

}  // namespace

Json make_pipeline_data(const Case& scene, const shaders::SpecializedProgram& specialized,
                        std::span<const shaders::ShaderSource> sources) {
    const PipelineShape& shape = specialized.program.shape;
    const shaders::ProgramInterface host_interface = get_program_interface(specialized.program);
    const PipelineDescriber describer(scene, specialized);
    Json features;
    for (const shaders::ShaderFeature feature : get_all_values<shaders::ShaderFeature>())
        features[get_name(feature)] = host_interface.features.has(feature);
    std::vector<std::uint32_t> record_words = host_interface.record_words;
    record_words.resize(std::max<std::size_t>(record_words.size(), 1));
    std::array<std::uint32_t, 3> dispatch_size =
        gpu::get_launch_grid(scene.dispatch, static_cast<std::uint32_t>(scene.rays.size()), shape);
    if (shape.launch_stage == ShaderStage::compute)
        dispatch_size[0] = (dispatch_size[0] + shape.workgroup_size - 1) / shape.workgroup_size;
    const bool is_ray_pipeline = shape.launch_stage == ShaderStage::ray_generation;
    return {{"launch_stage", get_name(shape.launch_stage)},
            {"is_ray_pipeline", is_ray_pipeline},
            {"is_graphics", !is_ray_pipeline && shape.launch_stage != ShaderStage::compute},
            {"features", features},
            {"entry_points", make_entry_points(specialized.program, sources)},
            {"groups", describer.make_groups()},
            {"libraries", describer.make_libraries()},
            {"has_additions", std::ranges::any_of(shape.libraries, &shaders::PipelineLibrary::is_addition)},
            {"tables", is_ray_pipeline ? describer.make_tables() : Json::array()},
            {"record_words", record_words},
            {"record_stride", gpu::get_record_stride(scene.dispatch, record_words.size())},
            {"pipeline_flags", shape.flags.bits()},
            {"recursion_depth", shape.recursion_depth},
            {"callable_depth", shape.callable_depth},
            {"has_stack_size", gpu::needs_explicit_stack_size(shape)},
            {"extra_stack_size", shape.extra_stack_size},
            {"payload_size", host_interface.payload_size},
            {"attribute_size", host_interface.attribute_size},
            {"dispatch_size", dispatch_size},
            {"is_indirect", scene.dispatch.indirect && is_ray_pipeline},
            {"null_tlas", specialized.uses_null_tlas},
            {"script_lines", format_word_lines(specialized.script)},
            {"log_capacity", shaders::reproducer_log_capacity},
            {"state_words", scene.rays.size() + 2}};
}

}  // namespace rayfuzz::reproducers
