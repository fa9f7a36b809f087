#include <fmt/format.h>

#include "base/json.h"
#include "scene/io/case_io.h"
#include "scene/io/flag_reader.h"
#include "scene/io/micromap_io.h"
#include "scene/validate.h"

namespace rayfuzz {
namespace {

const FlagSyntax ray_syntax{"flags.ray", {"d3d12xbox_", "d3d12_", "ray_flags::", "ray_flag::", "d3d12_", "ray_flag_"}};
const FlagSyntax instance_syntax{"flags.instance", {"d3d12ddi_", "d3d12_", "raytracing_", "instance_flag_"}};
const FlagSyntax geometry_syntax{"flags.geometry", {"d3d12ddi_", "d3d12_", "raytracing_", "geometry_flag_"}};
const FlagSyntax pipeline_syntax{"flags.pipeline",
                                 {"d3d12_", "raytracing_", "pipeline_flag_"},
                                 {{0x400, "allow_opacity_micromaps"},
                                  {0, "vk_pipeline_create_ray_tracing_opacity_micromap_bit_ext"},
                                  {0, "vk_pipeline_create_ray_tracing_opacity_micromap_bit_khr"}}};
const FlagSyntax build_syntax{"as.build",
                              {"d3d12_", "raytracing_", "acceleration_structure_", "build_flag_"},
                              {{0x40, "allow_omm_linkage_update"},
                               {0x80, "allow_disable_omms"},
                               {0x100, "allow_data_access"},
                               {0, "vk_build_acceleration_structure_allow_opacity_micromap_update_bit_ext"},
                               {0, "vk_build_acceleration_structure_allow_opacity_micromap_update_bit_khr"},
                               {0, "vk_build_acceleration_structure_allow_disable_opacity_micromaps_bit_ext"},
                               {0, "vk_build_acceleration_structure_allow_disable_opacity_micromaps_bit_khr"},
                               {0, "vk_build_acceleration_structure_allow_data_access_bit_khr"}}};

template <Flag Enum>
void read_flags(const JsonNode& object, std::string_view key, const FlagSyntax& syntax, FlagSet<Enum>& out) {
    if (const std::optional<JsonNode> flags = object.find(key)) out = read_flag_set<Enum>(*flags, syntax);
}

std::optional<Transform> read_transform(const JsonNode& object) {
    const std::optional<JsonNode> matrix = object.find("transform");
    if (!matrix || matrix->json().is_null()) return std::nullopt;
    if (matrix->size() != 3) matrix->fail("expected three rows of four numbers");
    Transform transform;
    for (std::size_t r = 0; r < 3; ++r) {
        const JsonNode row = (*matrix)[r];
        if (row.size() != 4) row.fail("expected four numbers");
        transform.rows[r] = {row[0].as_float(), row[1].as_float(), row[2].as_float()};
        transform.translation[r] = row[3].as_float();
    }
    return transform;
}

Triangle read_triangle(const JsonNode& node) {
    if (node.size() != 3) node.fail("expected three vertices");
    return {{node[0].as_vector(), node[1].as_vector(), node[2].as_vector()}};
}

Report read_report(const JsonNode& node) {
    node.allow_keys({"t", "along", "hit_kind", "any_hit"});
    const bool along = node.find("along").has_value();
    if (along && node.find("t")) node.fail(R"(a report has either "t" or "along")");
    Report report;
    report.placement = along ? Report::Placement::along : Report::Placement::fixed;
    report.value = node.at(along ? "along" : "t").as_float();
    node.read("hit_kind", report.hit_kind);
    node.read("any_hit", report.any_hit);
    return report;
}

Box read_box(const JsonNode& node) {
    node.allow_keys({"min", "max", "reports"});
    return {.min = node.at("min").as_vector(),
            .max = node.at("max").as_vector(),
            .reports = node.list("reports", read_report)};
}

template <class Primitive>
void read_any_hit(const JsonNode& node, std::vector<Primitive>& primitives) {
    const bool is_per_primitive = node.json().is_array();
    if (is_per_primitive && node.size() != primitives.size()) {
        node.fail(fmt::format("has {} entries for {} primitives", node.size(), primitives.size()));
    }
    if (!is_per_primitive) node.as<AnyHit>();  // Validates the value even if `primitives` is empty.
    for (std::size_t i = 0; i < primitives.size(); ++i)
        primitives[i].any_hit = (is_per_primitive ? node[i] : node).as<AnyHit>();
}

Layout read_layout(const JsonNode& node) {
    node.allow_keys({"vertex_format", "index_format", "padding", "offset", "junk"});
    Layout layout;
    node.read("vertex_format", layout.vertex_format);
    node.read("index_format", layout.index_format);
    node.read("padding", layout.padding);
    node.read("offset", layout.offset);
    node.read("junk", layout.junk);
    return layout;
}

Geometry read_geometry(const JsonNode& node) {
    node.allow_keys({"flags", "transform", "triangles", "aabbs", "any_hit", "closest_hit", "null_hit_group", "layout",
                     "micromaps", "micromap_linkage"});
    const bool boxes = node.find("aabbs").has_value();
    if (boxes == node.find("triangles").has_value())
        node.fail(R"(a geometry has either "triangles" or "aabbs" [format.index])");
    Geometry geometry;
    geometry.kind = boxes ? PrimitiveKind::box : PrimitiveKind::triangle;
    geometry.triangles = node.list("triangles", read_triangle);
    geometry.boxes = node.list("aabbs", read_box);
    geometry.transform = read_transform(node);
    read_flags(node, "flags", geometry_syntax, geometry.flags);
    node.read("closest_hit", geometry.closest_hit);
    node.read("null_hit_group", geometry.null_hit_group);
    if (const std::optional<JsonNode> layout = node.find("layout")) geometry.layout = read_layout(*layout);
    if (const std::optional<JsonNode> any_hit = node.find("any_hit")) {
        boxes ? read_any_hit(*any_hit, geometry.boxes) : read_any_hit(*any_hit, geometry.triangles);
    }
    read_micromaps(node, geometry);
    return geometry;
}

Build read_build(const std::optional<JsonNode>& node) {
    Build build;
    if (!node) return build;
    node->allow_keys({"flags", "steps", "initial_scale", "dirty_memory"});
    read_flags(*node, "flags", build_syntax, build.flags);
    build.steps = node->list("steps", &JsonNode::as_enum<BuildStep>);
    node->read("initial_scale", build.initial_scale);
    node->read("dirty_memory", build.dirty_memory);
    return build;
}

Blas read_blas(const JsonNode& node) {
    node.allow_keys({"geometries", "build"});
    return {node.at("geometries").map(read_geometry), read_build(node.find("build"))};
}

Instance read_instance(const JsonNode& node) {
    node.allow_keys({"blas", "flags", "mask", "id", "record_gap", "transform"});
    Instance instance;
    if (const JsonNode blas = node.at("blas"); !blas.json().is_null()) instance.blas = blas.as<std::uint32_t>();
    read_flags(node, "flags", instance_syntax, instance.flags);
    node.read("mask", instance.mask);
    node.read("id", instance.id);
    node.read("record_gap", instance.record_gap);
    instance.transform = read_transform(node).value_or(Transform{});
    return instance;
}

Ray read_ray(const JsonNode& node) {
    node.allow_keys({"origin", "direction", "tmin", "tmax", "flags", "mask", "contribution", "multiplier", "miss_index",
                     "miss_shader", "null_tlas", "reads", "builtin", "actions", "query_steps"});
    Ray ray;
    ray.origin = node.at("origin").as_vector();
    ray.direction = node.at("direction").as_vector();
    node.read("tmin", ray.tmin);
    node.read("tmax", ray.tmax);
    read_flags(node, "flags", ray_syntax, ray.flags);
    node.read("mask", ray.mask);
    node.read("contribution", ray.contribution);
    node.read("multiplier", ray.multiplier);
    node.read("miss_index", ray.miss_index);
    node.read("miss_shader", ray.miss_shader);
    node.read("null_tlas", ray.null_tlas);
    read_flags(node, "reads", {}, ray.reads);
    node.read("builtin", ray.builtin);
    read_flags(node, "actions", {}, ray.actions);
    node.read("query_steps", ray.query_steps);
    return ray;
}

Transformation read_transformation(const JsonNode& node) {
    node.allow_keys({"type", "stage", "site", "size", "seed"});
    Transformation transformation{.type = node.at("type").as<TransformationType>()};
    node.read("stage", transformation.stage);
    node.read("site", transformation.site);
    node.read("size", transformation.size);
    node.read("seed", transformation.seed);
    return transformation;
}

Case read_case(const JsonNode& node) {
    node.check_format_version();
    node.allow_keys({"format", "blas", "instances", "rays", "tlas_build", "pipeline_flags", "constant_flags", "deep",
                     "library", "shared_intersection", "dispatch", "probe", "preceded_by", "program",
                     "micromap_build"});
    Case scene;
    scene.blas = node.list("blas", read_blas);
    scene.instances = node.list("instances", read_instance);
    scene.rays = node.at("rays").map(read_ray);
    scene.tlas_build = read_build(node.find("tlas_build"));
    scene.micromap_build = read_build(node.find("micromap_build"));
    scene.program.transformations = node.list("program", read_transformation);
    read_flags(node, "pipeline_flags", pipeline_syntax, scene.program.pipeline_flags);
    read_flags(node, "constant_flags", ray_syntax, scene.program.constant_flags);
    node.read("deep", scene.program.deep);
    node.read("library", scene.program.library);
    node.read("shared_intersection", scene.program.shared_intersection);
    node.read("probe", scene.probe);
    if (const std::optional<JsonNode> dispatch = node.find("dispatch")) {
        dispatch->allow_keys({"dimensions", "record_padding", "indirect"});
        dispatch->read("dimensions", scene.dispatch.dimensions);
        dispatch->read("record_padding", scene.dispatch.record_padding);
        dispatch->read("indirect", scene.dispatch.indirect);
    }
    if (const std::optional<ValidationError> error = find_validation_error(scene)) node.fail(error->message());
    return scene;
}

}  // namespace

RayFlags read_ray_flags(const JsonNode& node) {
    return read_flag_set<RayFlag>(node, ray_syntax);
}

Batch read_batch(const JsonNode& document) {
    Batch batch = document.list("preceded_by", [](const JsonNode& neighbour) {
        if (neighbour.find("preceded_by")) neighbour.fail("a neighbour cannot have neighbours of its own");
        return read_case(neighbour);
    });
    batch.push_back(read_case(document));
    return batch;
}

Batch load_batch(const std::filesystem::path& path) {
    Batch batch;
    read_json_file(path, [&](const JsonNode& document) { batch = read_batch(document); });
    return batch;
}

}  // namespace rayfuzz
