// Runs a batch on a device: all builds first, then one launch for each group of scenes that share a pipeline.
#include <unordered_set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "platform/process.h"
#include "scene/io/serialization.h"
#include "targets/gpu/device_capabilities.h"
#include "targets/gpu/log.h"
#include "targets/gpu/pipeline_cache.h"
#include "targets/gpu/program_compiler.h"
#include "targets/gpu/ray_launcher.h"
#include "targets/gpu/scene_builder.h"

namespace rayfuzz::gpu {
namespace {

bool is_specialized(const Case& scene) {
    return std::ranges::count(scene.program.transformations, TransformationType::specialize, &Transformation::type) > 0;
}

class GpuTarget final : public Target {
public:
    GpuTarget(std::unique_ptr<Device> device, const TargetSettings& settings)
        : device_(std::move(device)),
          info_(device_->info()),
          arenas_(*device_),
          launcher_(*device_, arenas_),
          compiler_(get_recording(), device_->get_program_support().shader_features, settings) {
        info_.is_compile_only = settings.compile_only;
        ProgramSupport support = device_->get_program_support();
        support.shader_features = compiler_.get_target().features;
        add_supported_features(info_.capabilities, support, compiler_.is_available());
    }

    // Acceleration structures must be destroyed before their buffers.
    ~GpuTarget() override { device_->end_batch(); }

    const TargetInfo& info() const override { return info_; }

    // A specialized program has the offsets of its case's script as constants, so that case runs by itself.
    void run(std::span<const Case> cases, std::span<Trace> traces) override {
        while (!cases.empty()) {
            const auto count = std::max<std::size_t>(std::ranges::find_if(cases, is_specialized) - cases.begin(), 1);
            run_together(cases.first(count), traces.first(count));
            cases = cases.subspan(count);
            traces = traces.subspan(count);
        }
    }

    std::vector<ShaderSourceFile> get_shader_sources(const Case& scene) const override {
        return compiler_.get_sources(shaders::make_program_request(scene, {&scene, 1}, get_recording()));
    }

    void prefetch_programs(std::span<const Case> cases) override {
        if (cases.empty()) return;
        const shaders::ProgramRequest request = shaders::make_program_request(cases[0], cases, get_recording());
        if (!pipelines_.contains(request)) compiler_.prefetch(request);
    }

private:
    /// The vectors have one element for each case.
    struct BatchPrograms {
        std::vector<std::shared_ptr<const Pipeline>> pipelines;
        std::vector<bool> has_position_fetch;
    };

    const Recording& get_recording() const { return info_.capabilities.recording; }

    void run_together(std::span<const Case> cases, std::span<Trace> traces) {
        start_phase();
        device_->end_batch();
        arenas_.reset();
        end_phase(&PhaseTimes::build);
        const BatchPrograms programs = get_programs(cases);
        end_phase(&PhaseTimes::compile);
        if (info_.is_compile_only || !verify_execution()) {
            for (std::size_t i = 0; i < cases.size(); ++i)
                traces[i] = make_compile_only_trace(cases[i], get_recording());
            return;
        }

        DispatchPlan plan(cases, programs.pipelines);
        SceneBuilder builder(*device_, arenas_);
        for (std::size_t i = 0; i < cases.size(); ++i)
            builder.add_scene(plan.scenes[i], programs.has_position_fetch[i]);
        end_phase(&PhaseTimes::pack);
        const std::vector<Structure> top_levels = builder.record_all_builds();
        end_phase(&PhaseTimes::build);
        launcher_.upload_inputs(plan, top_levels);
        end_phase(&PhaseTimes::pack);

        std::vector<Fields> omitted_fields;
        omitted_fields.reserve(cases.size());
        for (std::size_t i = 0; i < cases.size(); ++i) {
            const shaders::PipelineShape& shape = programs.pipelines[i]->shape;
            traces[i].reset(get_recording());
            traces[i].recording.logged.remove(shape.omitted_stages);
            omitted_fields.push_back(shape.omitted_fields);
        }
        LogReader reader(cases, traces, omitted_fields);
        const RayLauncher::Times times = launcher_.trace_rays(plan, top_levels, reader);
        end_phase(&PhaseTimes::trace);
        move_phase_time(times.build, &PhaseTimes::trace, &PhaseTimes::build);
        if (!std::exchange(has_unlaunched_pipeline_, false)) return;
        // A software driver generates machine code at a pipeline's first launch, which takes far longer than tracing.
        if (!info_.is_hardware) move_phase_time(times.launch, &PhaseTimes::trace, &PhaseTimes::compile);
        report_progress();
        // LLVM frees about 100 MB after compiling a large program.
        release_freed_memory();
    }

    BatchPrograms get_programs(std::span<const Case> cases) {
        BatchPrograms programs;
        for (std::size_t i = 0; i < cases.size(); ++i) {
            if (i > 0 && cases[i].program == cases[i - 1].program) {
                programs.pipelines.push_back(programs.pipelines.back());
                programs.has_position_fetch.push_back(programs.has_position_fetch.back());
                continue;
            }
            const shaders::ProgramRequest request = shaders::make_program_request(cases[i], cases, get_recording());
            programs.pipelines.push_back(get_pipeline(request));
            programs.has_position_fetch.push_back(request.has_position_fetch);
        }
        return programs;
    }

    std::shared_ptr<const Pipeline> get_pipeline(const shaders::ProgramRequest& request) {
        if (std::shared_ptr<const Pipeline> cached = pipelines_.find(request)) return cached;
        const shaders::CompiledProgram program = compiler_.compile(request);
        report_progress();
        std::shared_ptr<const Pipeline> pipeline = device_->create_pipeline(program, request.has_micromaps);
        report_progress();
        pipelines_.insert(request, pipeline);
        has_unlaunched_pipeline_ = true;
        const std::vector<std::uint32_t> no_script;
        const std::string key =
            serialization::encode(request.program, request.constants ? request.constants->script : no_script);
        if (compiled_program_hashes_.insert(std::hash<std::string>{}(key)).second) count_compiled_programs(1);
        return pipeline;
    }

    /// Returns false for a device that completes submissions without executing them, such as one on Mesa's no-op DRM
    /// shim. Once a device has passed this check, its missing results are failures.
    bool verify_execution() {
        if (has_executed_commands_) return true;
        constexpr std::uint32_t expected_word = 0x72617966;
        const BufferRange staged = arenas_.upload.upload(std::span(&expected_word, 1));
        const BufferRange copied = arenas_.readback.allocate(staged.size);
        device_->copy(staged, copied);
        device_->submit();
        has_executed_commands_ = read_word(*device_, copied) == expected_word;
        return has_executed_commands_;
    }

    std::unique_ptr<Device> device_;
    TargetInfo info_;
    Arenas arenas_;
    RayLauncher launcher_;
    ProgramCompiler compiler_;
    PipelineCache pipelines_;
    std::unordered_set<std::size_t> compiled_program_hashes_;
    bool has_executed_commands_ = false;
    bool has_unlaunched_pipeline_ = false;
};

}  // namespace

std::string format_device_id(std::span<const std::byte> bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::unique_ptr<Target> make_target(std::unique_ptr<Device> device, const TargetSettings& settings) {
    return std::make_unique<GpuTarget>(std::move(device), settings);
}

}  // namespace rayfuzz::gpu
