// The interface to an implementation under test.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/clock.h"
#include "scene/ambiguity.h"
#include "scene/capabilities.h"

namespace rayfuzz {

/// The target cannot start, or the implementation under test has failed. Any other exception that a target throws is
/// an error in rayfuzz or in the adapter.
struct TargetError : std::runtime_error {
    /// Takes `api_call` from this thread's ApiCallScope.
    explicit TargetError(const std::string& message);
    TargetError(const std::string& message, std::string failed_api_call);

    std::string api_call;  ///< Empty if the error does not belong to one call.
};

/// The driver reports that the device was lost or removed. On hardware this means that the GPU was reset.
struct DeviceLostError : TargetError {
    using TargetError::TargetError;

    /// What the runtime reports about the loss, such as DRED output and debug layer messages. It varies between runs.
    std::string diagnostics;
};

/// A shader compiler crashed, rejected a valid program or produced an invalid module. The driver is not at fault.
/// `api_call` is the compiler's name: "glslang", "dxc" or "slang".
struct ShaderCompilerError : TargetError {
    ShaderCompilerError(const std::string& message, std::string compiler_name)
        : TargetError(message, std::move(compiler_name)) {}
};

struct TargetInfo {
    std::string device;
    std::string driver;  ///< The driver's name and version.
    /// Identifies the traversal code. Two targets with the same value are not independent in a cross-check.
    std::string implementation;
    /// The manifest of the bundled lavapipe, if the target uses it because no GPU supports ray tracing.
    std::string fallback_driver;
    Capabilities capabilities;
    Ambiguities adapter_ambiguities;  ///< Those that rayfuzz's adapter resolves instead of the implementation.
    std::uint32_t batch_scene_count = 32;
    std::chrono::milliseconds timeout{30'000};                  ///< A longer batch is reported as a hang.
    std::uint64_t memory_limit_bytes = std::uint64_t{4} << 30;  ///< A worker that exceeds this is killed.
    std::string device_id;                                      ///< The device's UUID or LUID. Empty if it has none.
    bool is_hardware = false;                                   ///< Whether a device loss resets a real GPU.
    /// Whether the user asked for programs to be compiled but not executed. Otherwise compile-only traces mean that
    /// the target cannot run.
    bool is_compile_only = false;
};

struct ShaderSourceFile {
    std::string name;  ///< A file name without a directory, unique among the shaders of one case.
    std::string text;
};

/// The wall-clock time of each phase of `Target::run`.
struct PhaseTimes {
    Seconds pack{};     ///< Converting cases to the API's input.
    Seconds compile{};  ///< Creating pipelines.
    Seconds build{};    ///< Building acceleration structures.
    Seconds trace{};    ///< Tracing rays and decoding their events.
};

struct TargetStatistics {
    PhaseTimes times;
    std::uint32_t compiled_program_count = 0;  ///< Excludes programs that this target has compiled before.
};

class Target {
public:
    Target() = default;
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;

    virtual const TargetInfo& info() const = 0;

    /// Runs the cases together, and fills the trace of each with every event of every ray. The cases are valid and
    /// within the target's capabilities. If the device executes nothing, the traces are those of
    /// `make_compile_only_trace`. Throws TargetError if the implementation fails. It may also crash or hang, so a
    /// campaign calls it in a worker process.
    virtual void run(std::span<const Case> cases, std::span<Trace> traces) = 0;

    Trace run_one(const Case& scene) {
        Trace trace;
        run({&scene, 1}, {&trace, 1});
        return trace;
    }

    /// Returns the source of each shader that `run_one(scene)` uses, without compiling it. The result is empty if the
    /// target has no shaders.
    virtual std::vector<ShaderSourceFile> get_shader_sources(const Case& /*scene*/) const { return {}; }

    /// Hints that a later call of `run` gets `cases`, so that another thread can compile their shaders until then. It
    /// does not block, keeps no reference to `cases`, and makes no driver call. `run` reports any compiler error.
    virtual void prefetch_programs(std::span<const Case> /*cases*/) {}

    /// `run` calls `handler` on its own thread after each step of compiling a program, so that a supervisor can restart
    /// its timeout. A batch with many new programs is then not mistaken for a hang.
    void set_progress_handler(std::function<void()> handler) { progress_handler_ = std::move(handler); }

    /// Returns the statistics of the calls to `run` since the last call of this function.
    TargetStatistics take_statistics() { return std::exchange(statistics_, {}); }

protected:
    void start_phase() { phase_start_ = now(); }

    /// Adds the time since the phase started to `phase`, starts the next phase, and returns that time.
    Seconds end_phase(Seconds PhaseTimes::* phase) {
        const Instant end = now();
        const Seconds duration = end - std::exchange(phase_start_, end);
        statistics_.times.*phase += duration;
        return duration;
    }

    /// Reassigns `duration` from the phase `source` to the phase `destination`.
    void move_phase_time(Seconds duration, Seconds PhaseTimes::* source, Seconds PhaseTimes::* destination) {
        statistics_.times.*source -= duration;
        statistics_.times.*destination += duration;
    }

    void count_compiled_programs(std::uint32_t count) { statistics_.compiled_program_count += count; }

    void report_progress() const {
        if (progress_handler_) progress_handler_();
    }

private:
    std::function<void()> progress_handler_;
    TargetStatistics statistics_;
    Instant phase_start_;
};

/// Returns the trace of a case whose program was compiled but not executed. It logs no stage and has no events.
Trace make_compile_only_trace(const Case& scene, Recording recording);

inline bool is_compile_only(const Trace& trace) {
    return trace.recording.logged.empty() && trace.events.empty();
}

/// The "key=value,..." after a target's name.
class TargetOptions {
public:
    /// Throws InputError for a key that is not in `known_keys`.
    TargetOptions(std::string_view text, const std::vector<std::string_view>& known_keys);

    std::optional<std::string> get_text(std::string_view key) const;
    std::optional<std::uint32_t> get_number(std::string_view key) const;
    /// Returns true for "key", "key=1" and "key=true".
    bool get_flag(std::string_view key) const;

private:
    std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace rayfuzz
