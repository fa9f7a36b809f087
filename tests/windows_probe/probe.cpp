// Exposes the parts of rayfuzz that depend on the operating system or the compiler to tests/platform/wine_test.cpp.
//   cases               prints a hash of each of many generated cases and of their shaders
//   crash KIND          prints the CrashReport of a child that crashes
//   spawn ARGUMENT...   prints the arguments as a child has received them, and tests its pipes and environment
#include <thread>

#include <fmt/ranges.h>

#include "base/json.h"
#include "generators/generate.h"
#include "generators/scene_variation.h"
#include "generators/sweep.h"
#include "platform/child_process.h"
#include "platform/core/api_call.h"
#include "platform/core/standard_streams.h"
#include "platform/crash/crash_handler.h"
#include "platform/crash/crash_monitor.h"
#include "platform/files.h"
#include "platform/process.h"
#include "scene/feature_groups.h"
#include "scene/io/case_io.h"
#include "shaders/compile.h"
#include "tests/windows_probe/crashes.h"

namespace rayfuzz::test {
namespace {

using Arguments = std::vector<std::string>;

void print_hash(std::string_view source, std::uint64_t index, std::string_view text) {
    std::uint64_t hash = 0;
    for (const char character : text) hash = mix_hash(hash, static_cast<std::uint8_t>(character));
    fmt::print("{} {} {:016x}\n", source, index, hash);
}

void print_case_hash(std::string_view source, std::uint64_t index, const Case& scene) {
    print_hash(source, index, format_json_line(case_to_json(scene)));
}

// A transformation makes further random choices when it is applied.
void print_shader_hashes(std::uint64_t index, const Case& scene, const Recording& recording) {
    using namespace shaders;
    const ShaderTarget target = make_shader_target(recording, Compiler::dxc, ShaderFeatures::all());
    for (const ShaderSource& source :
         emit_sources(build_program(make_program_request(scene, {&scene, 1}, recording), target)))
        print_hash(source.file_name, index, source.text);
}

void print_case_hashes() {
    for (const Api api : {Api::pipeline, Api::query}) {
        Capabilities capabilities = Capabilities::of({.api = api});
        capabilities.supported |= Features::all() - get_protocol_1_features() - get_transformation_features();
        for (const TransformationType type : TransformationTypes::all().values()) {
            if (applies_to(type, api)) capabilities.supported.add(get_feature(type));
        }
        CaseStream stream(1, capabilities);
        const Case original = stream.at(0);
        for (std::uint64_t index = 0; index < 100; ++index) {
            // Each of these scenes has its own generator configuration and program.
            const Case scene = stream.at(index * CaseStream::scenes_per_config, index);
            print_case_hash("stream", index, scene);
            print_shader_hashes(index, scene, capabilities.recording);
            if (index % 10 == 0) print_case_hash("variation", index, vary_scene(original, scene, Choices(index)));
        }
        for (std::size_t index = 0; index < get_sweep_size(); index += get_sweep_size() / 3)
            print_case_hash("sweep", index, generate_sweep_case(index, capabilities));
    }
}

void print_crash_report(const std::string& kind) {
    const CrashMonitor monitor;
    ChildProcess child({get_executable_path().string(), "crash-child", kind, monitor.get_path()});
    try {
        child.receive(1);
    } catch (const ChildProcessError& error) {
        const CrashReport report = monitor.read_report();
        fmt::print("{}", format_json({{"message", error.what()},
                                      {"api_call", report.api_call},
                                      {"is_internal", report.is_internal},
                                      {"stack", report.stack}}));
    }
}

void run_crash_child(const std::string& kind, const std::string& monitor_path) {
    install_crash_handler(monitor_path);
    RAYFUZZ_CALL(cause_crash, kind);
}

void print_child_exchange(Arguments command) {
    command.insert(command.begin(), {get_executable_path().string(), "spawn-child"});
    ChildProcess child(command, {{"RAYFUZZ_PROBE", "场景 é"}});
    // This thread exits with a read of stderr in progress, as the threads that start workers do.
    std::thread([&] { fmt::print("{}\n", child.receive_line(1000)); }).join();
    std::string bytes(3'000'000, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(mix_hash(i));
    child.send(bytes);
    const int status = child.wait_for_exit();
    fmt::print("status {}, echoed {}, stderr {}\n", status, child.get_unread_output() == bytes,
               child.get_stderr_tail());
}

int run_echo_child(const Arguments& arguments) {
    std::FILE* output = redirect_stdout();
    fmt::print(output, "<{}>\n", fmt::join(arguments, "><"));
    std::fflush(output);
    fmt::print("{}", get_environment_variable("RAYFUZZ_PROBE").value_or("unset"));
    std::fflush(stdout);
    std::array<char, 4096> buffer{};
    while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), stdin))
        std::fwrite(buffer.data(), 1, size, output);
    return 7;
}

}  // namespace
}  // namespace rayfuzz::test

int main(int argc, char** argv) {
    using namespace rayfuzz::test;
    rayfuzz::configure_output();
    if (argc < 2) return EXIT_FAILURE;
    const std::string_view command = argv[1];
    const Arguments arguments(argv + 2, argv + argc);
    if (command == "cases") print_case_hashes();
    if (command == "crash") print_crash_report(arguments.at(0));
    if (command == "crash-child") run_crash_child(arguments.at(0), arguments.at(1));
    if (command == "spawn") print_child_exchange(arguments);
    return command == "spawn-child" ? run_echo_child(arguments) : EXIT_SUCCESS;
}
