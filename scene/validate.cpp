#include "scene/validate.h"

#include <fmt/format.h>

#include "base/names.h"
#include "scene/limits.h"
#include "scene/micromap_arrays.h"
#include "scene/shader_table.h"

namespace rayfuzz {
namespace {

constexpr std::uint32_t max_24_bit_value = 0xFFFFFF;

bool is_finite(const Transform& transform) {
    return is_finite(transform.rows[0]) && is_finite(transform.rows[1]) && is_finite(transform.rows[2]) &&
           is_finite(transform.translation);
}

bool has_denormal(Vec3 v) {
    const auto denormal = [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; };
    return denormal(v.x) || denormal(v.y) || denormal(v.z);
}

class Validator {
public:
    explicit Validator(const Case& scene) : scene_(scene) {}

    std::optional<ValidationError> run() {
        require(scene_.get_primitive_count() <= limits::primitives, "", "more than {} primitives", limits::primitives);
        require(scene_.instances.size() <= limits::instances, "", "more than {} instances", limits::instances);
        require(scene_.rays.size() <= limits::rays, "", "more than {} rays", limits::rays);
        require(!scene_.rays.empty(), "rays", "a case needs at least one ray");
        check_program();
        check_build(scene_.tlas_build, "tlas_build");
        check_micromap_build();
        check_each("blas", scene_.blas, &Validator::check_blas);
        check_each("instances", scene_.instances, &Validator::check_instance);
        check_each("rays", scene_.rays, &Validator::check_ray);
        if (!error_) check_contributions();
        return error_;
    }

private:
    template <class Part>
    void check_each(std::string_view list, const std::vector<Part>& parts, void (Validator::*check)(const Part&)) {
        for (std::size_t i = 0; i < parts.size() && !error_; ++i) {
            path_.emplace_back(list, i);
            (this->*check)(parts[i]);
            path_.pop_back();
        }
    }

    void fail(std::string_view key, std::string_view rule, std::string cause) {
        std::string location;
        for (const auto& [list, index] : path_) location += fmt::format("{}[{}].", list, index);
        location += key;
        if (location.ends_with('.')) location.pop_back();
        error_ = ValidationError{std::move(location), std::string(rule), std::move(cause)};
    }

    /// Checks a limit of the case format, which no specification rule covers.
    template <class... Args>
    void require(bool condition, std::string_view key, fmt::format_string<const Args&...> cause, const Args&... args) {
        if (!condition && !error_) fail(key, "", fmt::format(cause, args...));
    }

    void require_rule(std::string_view rule, bool condition, std::string_view key, std::string_view cause) {
        if (!condition && !error_) fail(key, rule, std::string(cause));
    }

    /// Checks a rule that does not apply to probes.
    void require_unless_probe(std::string_view rule, bool condition, std::string_view key, std::string_view cause) {
        require_rule(rule, condition || scene_.probe, key, cause);
    }

    template <Flag Enum>
    void require_compatible_flags(std::string_view rule, FlagSet<Enum> flags, std::string_view key) {
        const FlagSet<Enum> conflict = find_flag_conflict(flags);
        if (!conflict.empty()) require_unless_probe(rule, false, key, format_flags(conflict) + " exclude each other");
    }

    // `get_first_record` wraps at 2^32, but the first contribution above the limit is reached before that.
    void check_contributions() {
        const ShaderTable table(scene_);
        for (std::size_t i = 0; i < scene_.instances.size() && !error_; ++i) {
            if (table.get_first_record(i) <= limits::instance_contribution) continue;
            fail(fmt::format("instances[{}]", i), "table.hit",
                 fmt::format("its contribution would be {}, which exceeds 24 bits", table.get_first_record(i)));
        }
    }

    void check_program() {
        const Program& program = scene_.program;
        require_compatible_flags("flags.pipeline", as_ray_flags(program.pipeline_flags), "pipeline_flags");
        require_compatible_flags("flags.ray-valid", program.constant_flags, "constant_flags");
        require(!program.constant_flags.has(RayFlag::coherent_rays_hint), "constant_flags",
                "the coherence hint belongs in a ray's own flags");
        require(program.transformations.size() <= max_transformation_count, "program", "more than {} transformations",
                max_transformation_count);
        check_each("program", program.transformations, &Validator::check_transformation);
        const Dispatch& dispatch = scene_.dispatch;
        require(dispatch.dimensions >= 1 && dispatch.dimensions <= 3, "dispatch.dimensions", "must be 1, 2 or 3");
        require(dispatch.record_padding <= 8, "dispatch.record_padding", "must be at most 8");
    }

    void check_transformation(const Transformation& transformation) {
        require(transformation.size <= max_transformation_size, "size", "must be at most {}", max_transformation_size);
    }

    void check_build(const Build& build, std::string_view key) {
        require(build.steps.size() <= limits::build_steps, key, "more than {} steps", limits::build_steps);
        require(build.initial_scale >= 0 && build.initial_scale <= 1, key, "initial_scale must be from 0 to 1");
        require_rule("as.build",
                     !build.flags.has(BuildFlag::prefer_fast_trace) || !build.flags.has(BuildFlag::prefer_fast_build),
                     key, "PREFER_FAST_TRACE | PREFER_FAST_BUILD exclude each other");
        require_rule("as.update", !build.has_update() || build.flags.has(BuildFlag::allow_update), key,
                     "an update needs ALLOW_UPDATE");
        require_rule(
            "as.copy",
            std::ranges::count(build.steps, BuildStep::compact) == 0 || build.flags.has(BuildFlag::allow_compaction),
            key, "compacting needs ALLOW_COMPACTION");
    }

    void check_micromap_build() {
        const Build& build = scene_.micromap_build;
        require_rule("as.update", !build.has_update() && !build.flags.has(BuildFlag::allow_update), "micromap_build",
                     "a micromap array cannot be updated");
        require_rule("as.build", !build.flags.has(BuildFlag::minimize_memory), "micromap_build",
                     "MINIMIZE_MEMORY does not apply to a micromap array");
        require(build.initial_scale == 1 && !build.dirty_memory, "micromap_build", "has only flags and steps");
        check_build(build, "micromap_build");
    }

    void check_blas(const Blas& blas) {
        check_build(blas.build, "build");
        for (const Geometry& geometry : blas.geometries) {
            require_rule("format.index", geometry.kind == blas.geometries[0].kind, "geometries",
                         "one BLAS cannot hold both triangles and boxes");
            require_rule("as.update", !geometry.linkage || !geometry.linkage->updated || blas.build.has_update(),
                         "build", "an updated micromap linkage needs an update step");
            require(!geometry.linkage || std::ranges::count(blas.build.steps, BuildStep::serialize) == 0, "build",
                    "a BLAS with micromaps cannot have the step serialize; micromap_build can");
        }
        check_each("geometries", blas.geometries, &Validator::check_geometry);
    }

    void check_geometry(const Geometry& geometry) {
        layout_ = geometry.layout;
        require(layout_.padding <= limits::padding && layout_.offset <= limits::padding, "layout",
                "padding and offset must be at most {}", limits::padding);
        if (geometry.kind == PrimitiveKind::box) {
            require_rule("format.vertex", !geometry.transform, "transform", "only triangles take a geometry transform");
            require_rule("format.vertex",
                         layout_.vertex_format == Layout{}.vertex_format && layout_.index_format == IndexFormat::none,
                         "layout", "boxes have no vertex or index format");
        }
        require_rule("format.vertex", layout_.vertex_format != VertexFormat::r10g10b10a2_unorm || layout_.padding == 0,
                     "layout", "r10g10b10a2_unorm allows no padding");
        require_rule("format.index", layout_.index_format != IndexFormat::uint16 || 3 * geometry.size() <= 0xFFFF,
                     "layout", "too many triangles for 16-bit indices");
        if (geometry.transform) check_geometry_transform(*geometry.transform);
        check_each("triangles", geometry.triangles, &Validator::check_triangle);
        check_each("aabbs", geometry.boxes, &Validator::check_box);
        if (geometry.linkage) check_linkage(geometry);
    }

    void check_linkage(const Geometry& geometry) {
        const MicromapLinkage& linkage = *geometry.linkage;
        require_rule("omm.linkage", geometry.kind == PrimitiveKind::triangle, "micromaps",
                     "only triangles have micromaps");
        require(linkage.base <= limits::micromap_base, "micromap_linkage.base", "must be at most {}",
                limits::micromap_base);
        std::vector<bool> is_checked(linkage.micromaps.size());
        for (std::size_t i = 0; i < geometry.triangles.size() && !error_; ++i) {
            const MicromapIndex index = geometry.triangles[i].micromap;
            const auto position = static_cast<std::size_t>(index.value);
            path_.emplace_back("micromaps", i);
            require_rule("omm.linkage", index.value >= -4 && index.value < std::ssize(linkage.micromaps), "",
                         "the index is neither special nor within the array");
            require_rule("omm.linkage", !index.is_special() || linkage.index_format != MicromapIndexFormat::none, "",
                         "a special index needs an index buffer");
            if (!error_ && !index.is_special() && !is_checked[position]) {
                is_checked[position] = true;
                check_micromap(linkage.micromaps[position]);
            }
            path_.pop_back();
        }
        if (!error_) check_array_entries(geometry);
    }

    void check_micromap(const Micromap& micromap) {
        require_rule("omm.data", micromap.level <= max_micromap_level, "level", "must be from 0 to 12");
        if (error_) return;
        require_rule("omm.data",
                     !micromap.states.empty() && micromap.states.size() <= micromap.get_micro_triangle_count(), "",
                     "needs at least one state, and at most one for each micro-triangle");
        require_rule("omm.data",
                     micromap.format == MicromapFormat::four_state || std::ranges::none_of(micromap.states, is_unknown),
                     "", "the 2-state format has only the states 0 and 1");
    }

    void check_array_entries(const Geometry& geometry) {
        const MicromapLinkage& linkage = *geometry.linkage;
        const std::vector<MicromapIndex> entries = get_array_entries(geometry);
        // The five highest values of each index format are special indices.
        const std::uint64_t index_count = std::uint64_t{1} << 8 * static_cast<unsigned>(linkage.index_format);
        require_rule("omm.linkage",
                     linkage.index_format == MicromapIndexFormat::none || entries.size() + 5 <= index_count,
                     "micromap_linkage.index_format", "too many distinct micromaps for this index format");
        std::size_t size = linkage.base * (sizeof(MicromapDescriptor) + 1);
        for (const MicromapIndex entry : entries)
            size += sizeof(MicromapDescriptor) + linkage.get_micromap(entry).get_data_size();
        micromap_bytes_ += linkage.updated ? 2 * size : size;
        require(micromap_bytes_ <= limits::micromap_bytes, "micromaps", "the micromap arrays take more than {} bytes",
                limits::micromap_bytes);
    }

    /// A NaN in the first row makes x NaN in every vertex, which deactivates the geometry.
    void check_geometry_transform(const Transform& transform) {
        if (has_nan(transform.rows[0]) || std::isnan(transform.translation.x)) return;
        require_unless_probe("prim.inactive", !has_nan(transform), "transform",
                             "a NaN is undefined unless the first row, which gives x, has one too");
        require_unless_probe("input.unspecified", is_finite(transform), "transform", "must be finite");
    }

    void check_triangle(const Triangle& triangle) {
        if (triangle.is_inactive()) {
            require_rule("prim.inactive", !get_vertex_encoding(layout_.vertex_format).is_normalized(), "",
                         "a normalized vertex format has no NaN");
        }
        for (const Vec3 vertex : triangle.vertices) {
            if (has_nan(vertex)) {
                require_unless_probe("prim.inactive", std::isnan(vertex.x) || std::isnan(triangle.vertices[0].x), "",
                                     "a NaN in y or z is undefined unless x is NaN too");
                continue;
            }
            check_numbers(vertex, "");
            const Vec3 nearest = quantize(layout_.vertex_format, vertex);
            if (nearest != vertex) {
                require_rule("format.vertex", false, "",
                             fmt::format("{} cannot hold [{}, {}, {}]; the nearest is [{}, {}, {}]",
                                         get_name(layout_.vertex_format), vertex.x, vertex.y, vertex.z, nearest.x,
                                         nearest.y, nearest.z));
            }
        }
    }

    void check_box(const Box& box) {
        require(box.reports.size() <= limits::reports, "reports", "more than {} reports", limits::reports);
        if (!box.is_inactive()) {
            require_unless_probe("prim.inactive", !has_nan(box.min) && !has_nan(box.max), "",
                                 "a NaN is undefined unless min x is NaN");
            check_numbers(box.min, "min");
            check_numbers(box.max, "max");
        }
        check_each("reports", box.reports, &Validator::check_report);
    }

    void check_report(const Report& report) {
        require_rule("facing.hitkind", report.hit_kind <= (scene_.probe ? 255 : 127), "hit_kind",
                     "must be from 0 to 127");
        if (report.placement == Report::Placement::along) {
            require(report.value >= 0 && report.value <= 1, "along", "must be from 0 to 1");
        }
        require_unless_probe("input.unspecified", !std::isnan(report.value), "t",
                             "the spec does not say what reporting NaN does");
        check_denormal({report.value, 0, 0}, "t");
    }

    void check_instance(const Instance& instance) {
        if (instance.blas) {
            require(*instance.blas < scene_.blas.size(), "blas", "there is no BLAS {}; the case has {}", *instance.blas,
                    scene_.blas.size());
        }
        require_rule("mask.and", instance.mask <= 0xFF, "mask", "an instance mask has 8 bits");
        require_rule("value.instance-id", instance.id <= max_24_bit_value, "id", "an instance id has 24 bits");
        require_rule("table.hit", instance.record_gap <= limits::instance_contribution, "record_gap",
                     "an instance contribution has 24 bits");
        require_compatible_flags("flags.instance", instance.flags, "flags");
        require_unless_probe("input.unspecified", is_finite(instance.transform), "transform", "must be finite");
        require_unless_probe("input.unspecified", !instance.blas || !is_singular(instance.transform), "transform",
                             "the spec does not say what a singular matrix does");
    }

    void check_ray(const Ray& ray) {
        const Program& program = scene_.program;
        require_compatible_flags("flags.ray-valid", ray.flags, "flags");
        require_compatible_flags("flags.query", ray.flags | program.constant_flags, "flags");
        require_compatible_flags("flags.pipeline",
                                 ray.flags | program.constant_flags | as_ray_flags(program.pipeline_flags), "flags");
        require_unless_probe("ray.valid", !has_nan(ray.origin), "origin", "must not be NaN");
        require_unless_probe("ray.valid", !has_nan(ray.direction), "direction", "must not be NaN");
        require_unless_probe("ray.valid", ray.tmin >= 0, "tmin", "must be 0 or more");
        require_unless_probe("ray.valid", ray.tmin <= ray.tmax, "tmax", "must be at least tmin");
        check_numbers(ray.origin, "origin");
        check_numbers(ray.direction, "direction");
        check_denormal({ray.tmin, ray.tmax, 0}, "");
        require_unless_probe("input.unspecified", ray.direction != Vec3{}, "direction",
                             "the spec does not say what a zero direction does");
        require_unless_probe("input.unspecified", !std::signbit(ray.tmin), "tmin",
                             "the spec does not say whether -0 is nonnegative");
        require_rule("table.bounds", (ray.miss_index & 0xFFFF) < limits::miss_records, "miss_index",
                     "is past the end of the miss table");

        require(program.deep || !ray.actions.has(Action::nested | Action::call), "actions",
                "nested traces and callables need \"deep\": true");
        if (ray.actions.has(Action::nested)) {
            const std::size_t index = path_.back().second;
            require(index > 0 && !scene_.rays[index - 1].actions.has(Action::nested), "actions",
                    "a nested ray must follow one that is not nested");
        }
    }

    void check_numbers(Vec3 v, std::string_view key) {
        require_unless_probe("input.unspecified", is_finite(v), key,
                             "the spec does not say what an infinite coordinate does");
        check_denormal(v, key);
    }

    void check_denormal(Vec3 v, std::string_view key) {
        require_unless_probe("input.unspecified", !has_denormal(v), key,
                             "the spec does not say whether denormals are flushed");
    }

    const Case& scene_;
    Layout layout_;
    std::size_t micromap_bytes_ = 0;
    std::vector<std::pair<std::string_view, std::size_t>> path_;
    std::optional<ValidationError> error_;
};

}  // namespace

std::string ValidationError::message() const {
    return (location.empty() ? "" : location + ": ") + cause + (rule.empty() ? "" : " [" + rule + "]");
}

std::optional<ValidationError> find_validation_error(const Case& scene) {
    return Validator(scene).run();
}

}  // namespace rayfuzz
