#include "shaders/program/script.h"

#include <bit>

namespace rayfuzz::shaders {
namespace {

using Words = std::vector<std::uint32_t>;

std::uint32_t get_float_bits(float value) {
    return std::bit_cast<std::uint32_t>(value);
}

std::uint32_t get_end_index(const Words& words) {
    return static_cast<std::uint32_t>(words.size());
}

// The shader table decides whether an any-hit shader runs, so `AnyHit::none` is encoded as `accept`.
std::uint32_t encode_verdict(AnyHit any_hit) {
    return static_cast<std::uint32_t>(any_hit == AnyHit::none ? AnyHit::accept : any_hit);
}

/// Appends `length` followed by that many zero entries. Returns the index of the length word.
std::uint32_t begin_list(Words& words, std::size_t length) {
    const std::uint32_t start = get_end_index(words);
    words.push_back(static_cast<std::uint32_t>(length));
    words.resize(words.size() + length);
    return start;
}

std::uint32_t write_box(Words& words, const Box& box) {
    const std::uint32_t start = get_end_index(words);
    words.insert(words.end(), {get_float_bits(box.min.x), get_float_bits(box.min.y), get_float_bits(box.min.z),
                               get_float_bits(box.max.x), get_float_bits(box.max.y), get_float_bits(box.max.z),
                               static_cast<std::uint32_t>(box.reports.size())});
    for (const Report& report : box.reports) {
        const std::uint32_t along = report.placement == Report::Placement::along ? 0x400 : 0;
        words.insert(words.end(), {get_float_bits(report.value),
                                   report.hit_kind | encode_verdict(box.any_hit_of(report)) << 8 | along});
    }
    return start;
}

std::uint32_t write_blas(Words& words, const Blas& blas) {
    const std::uint32_t geometries = begin_list(words, blas.geometries.size());
    for (std::size_t g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& geometry = blas.geometries[g];
        const std::uint32_t primitives = begin_list(words, geometry.size());
        words[geometries + 1 + g] = primitives;
        for (std::size_t p = 0; p < geometry.size(); ++p) {
            const std::uint32_t entry = geometry.kind == PrimitiveKind::box
                                            ? write_box(words, geometry.boxes[p])
                                            : encode_verdict(geometry.triangles[p].any_hit);
            words[primitives + 1 + p] = entry;
        }
    }
    return geometries;
}

std::uint32_t write_scene(Words& words, const ScriptScene& scene) {
    const std::uint32_t empty_list_index = begin_list(words, 0);
    Words blas;
    for (const Blas& structure : scene.source->blas) blas.push_back(write_blas(words, structure));

    const std::uint32_t start = get_end_index(words);
    const std::vector<Instance>& instances = scene.source->instances;
    words.insert(words.end(), {static_cast<std::uint32_t>(scene.tlas), static_cast<std::uint32_t>(scene.tlas >> 32),
                               scene.first_record, static_cast<std::uint32_t>(instances.size())});
    for (std::size_t i = 0; i < instances.size(); ++i) {
        const std::optional<std::uint32_t> blas_index = instances[i].blas;
        words.insert(words.end(),
                     {blas_index ? blas[*blas_index] : empty_list_index, scene.table->get_first_record(i)});
    }
    return start;
}

std::array<std::uint32_t, words_per_ray> encode_ray(const Ray& ray, bool has_nested_ray, std::uint32_t scene) {
    const std::uint32_t options = ray.reads.bits() | static_cast<std::uint32_t>(ray.builtin) << 20 |
                                  std::uint32_t{ray.actions.bits()} << 12 | (ray.null_tlas ? 0x10000U : 0) |
                                  (has_nested_ray ? 0x20000U : 0);
    // Neither API defines the coherence hint.
    return {get_float_bits(ray.origin.x),
            get_float_bits(ray.origin.y),
            get_float_bits(ray.origin.z),
            get_float_bits(ray.tmin),
            get_float_bits(ray.direction.x),
            get_float_bits(ray.direction.y),
            get_float_bits(ray.direction.z),
            get_float_bits(ray.tmax),
            ray.flags.without(RayFlag::coherent_rays_hint).bits(),
            ray.mask,
            ray.contribution,
            ray.multiplier,
            get_miss_index_argument(ray),
            options,
            scene,
            ray.query_steps ? *ray.query_steps : ~0U};
}

}  // namespace

Ray legalize_ray(Ray ray, const Recording& recording) {
    if (recording.profile == Profile::dxr && recording.api == Api::query && ray.query_steps == 0) {
        ray.query_steps = 1;
        ray.mask = 0;
    }
    return ray;
}

bool is_nested_in_script(std::span<const std::uint32_t> words, std::size_t ray) {
    constexpr std::size_t options = 13;
    return Actions::from_bits(words[ray * words_per_ray + options] >> 12 & 15).has(Action::nested);
}

void write_script(std::span<const ScriptScene> scenes, const Recording& recording, Words& words) {
    std::size_t ray_count = 0;
    for (const ScriptScene& scene : scenes) ray_count += scene.source->rays.size();
    words.resize(ray_count * words_per_ray);

    std::size_t next = 0;
    for (const ScriptScene& scene : scenes) {
        const std::uint32_t start = write_scene(words, scene);
        const std::vector<Ray>& rays = scene.source->rays;
        for (std::size_t i = 0; i < rays.size(); ++i, next += words_per_ray) {
            std::ranges::copy(encode_ray(legalize_ray(rays[i], recording),
                                         i + 1 < rays.size() && rays[i + 1].actions.has(Action::nested), start),
                              &words[next]);
        }
    }
}

}  // namespace rayfuzz::shaders
