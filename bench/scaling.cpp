#include <benchmark/benchmark.h>

#include "base/json.h"
#include "bench/bench.h"
#include "generators/choices.h"
#include "oracle/predict.h"
#include "scene/io/case_io.h"
#include "targets/reference/reference.h"

namespace rayfuzz::bench {
namespace {

/// Small triangles scattered through a cube that grows with them, so that a ray meets a few whatever their number.
Case make_scattered_scene(std::int64_t primitives, std::int64_t rays) {
    Choices choices(1);
    const float side = std::sqrt(static_cast<float>(primitives));
    const auto point = [&](float size) {
        const auto coordinate = [&] { return size * static_cast<float>(choices.choose_below(1 << 16)) / (1 << 16); };
        return Vec3{coordinate(), coordinate(), coordinate()};
    };
    Case scene{.blas = {{{Geometry{}}}}, .instances = {{.blas = 0}}};
    for (std::int64_t i = 0; i < primitives; ++i) {
        const Vec3 corner = point(side);
        scene.blas[0].geometries[0].triangles.push_back({{corner + point(4), corner + point(4), corner + point(4)}});
    }
    for (std::int64_t i = 0; i < rays; ++i) {
        const Vec3 origin = point(side);
        scene.rays.push_back({.origin = origin, .direction = point(side) - origin});
    }
    return scene;
}

void benchmark_check(benchmark::State& state) {
    const Case scene = make_scattered_scene(state.range(0), state.range(1));
    const Trace trace = make_reference_target()->run_one(scene);
    while (state.KeepRunning()) benchmark::DoNotOptimize(check(scene, trace));
    state.SetItemsProcessed(state.iterations() * state.range(1));
}

void benchmark_predict(benchmark::State& state) {
    const Case scene = make_scattered_scene(state.range(0), state.range(1));
    while (state.KeepRunning()) benchmark::DoNotOptimize(predict(scene));
    state.SetItemsProcessed(state.iterations() * state.range(1));
}

void benchmark_read_case(benchmark::State& state) {
    const std::string text = format_json(case_to_json(make_scattered_scene(state.range(0), state.range(1))));
    while (state.KeepRunning()) benchmark::DoNotOptimize(read_batch(JsonNode(parse_json(text))));
    state.SetBytesProcessed(state.iterations() * std::ssize(text));
}

}  // namespace

void register_scaling_benchmarks() {
    for (const auto& [name, function] :
         {std::pair{"check", benchmark_check}, {"predict", benchmark_predict}, {"read_case", benchmark_read_case}}) {
        benchmark::RegisterBenchmark(name, function)
            ->ArgNames({"primitives", "rays"})
            ->Args({1000, 10'000})
            ->Args({1000, 100'000})
            ->Args({10'000, 100'000})
            ->Args({100'000, 100'000})
            ->Unit(benchmark::kMillisecond);
    }
}

}  // namespace rayfuzz::bench
