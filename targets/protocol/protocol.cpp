#include "targets/protocol/protocol.h"

#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/internal_error.h"
#include "base/json.h"
#include "base/json_limits.h"
#include "platform/core/api_call.h"
#include "scene/io/case_io.h"
#include "scene/io/serialization.h"
#include "scene/io/trace_io.h"
#include "targets/protocol/rounded_distances.h"

namespace rayfuzz::protocol {
namespace {

constexpr std::size_t max_block_size = 4 * limits::file_bytes;

std::string get_binary_dialect() {
    return fmt::format("rayfuzz {} {} {} {}", RAYFUZZ_VERSION, sizeof(Ray), sizeof(Instance), sizeof(Triangle));
}

/// Returns the line `message` with the size of `block` added, followed by `block`.
std::string frame_block(Json message, const std::string& block) {
    message["bytes"] = block.size();
    return format_json_line(message) + '\n' + block;
}

bool read_flag(const JsonNode& message, std::string_view key) {
    const std::optional<JsonNode> flag = message.find(key);
    return flag && flag->as_bool();
}

void throw_if_error(const JsonNode& message) {
    const std::optional<JsonNode> error = message.find("error");
    if (!error) return;
    if (read_flag(message, "internal")) throw InternalError("the runner failed: " + error->as_string());
    std::string api_call(get_current_api_call());
    message.read("api_call", api_call);
    if (read_flag(message, "device_lost")) {
        DeviceLostError device_lost(error->as_string(), api_call);
        message.read("diagnostics", device_lost.diagnostics);
        throw DeviceLostError(device_lost);
    }
    if (read_flag(message, "shader_compiler")) throw ShaderCompilerError(error->as_string(), api_call);
    throw TargetError(error->as_string(), api_call);
}

/// Returns nothing if `key` is absent. Unknown names are ignored, because they may belong to a later release.
template <class Set>
std::optional<Set> read_known_names(const JsonNode& hello, std::string_view key) {
    const std::optional<JsonNode> names = hello.find(key);
    if (!names) return std::nullopt;
    Set set;
    for (std::size_t i = 0; i < names->size(); ++i) {
        if (const auto value = find_by_name<typename Set::Value>((*names)[i].as_string())) set.add(*value);
    }
    return set;
}

/// Returns the features that a runner accepts if it has the key "features", or nothing.
std::optional<Features> read_listed_features(const JsonNode& hello) {
    using enum Feature;
    std::optional<Features> listed = read_known_names<Features>(hello, "features");
    if (!listed) return std::nullopt;
    // A list without a primitive kind names only what the runner supports beyond the ordinary features.
    if (!listed->has(triangles) && !listed->has(boxes)) *listed |= ordinary_features();
    // The key "batch" says whether a request may have several cases.
    listed->add(neighbours);
    return listed;
}

void read_capabilities(const JsonNode& node, Hello& hello) {
    using enum Feature;
    Capabilities& capabilities = hello.info.capabilities = Capabilities::of(read_recording(node));
    node.read("any_constant_flags", capabilities.any_constant_flags);
    if (const std::optional<JsonNode> level = node.find("max_subdivision_level"))
        capabilities.max_subdivision_level = static_cast<std::uint32_t>(level->as_unsigned(max_micromap_level));
    if (const auto formats = read_known_names<VertexFormats>(node, "vertex_formats"))
        capabilities.vertex_formats = *formats | VertexFormats{VertexFormat::r32g32b32_float};

    const Features ignored = read_known_names<Features>(node, "ignores").value_or(Features{});
    const Features listed = read_listed_features(node).value_or(get_protocol_1_features() - Features{coherence_hint});
    // These change no result, only what is logged, so a saved case that has them can run without them.
    hello.removed_features =
        ((Features::between(reads_ray_flags, reads_matrices) - ignored) | Features{coherence_hint}) - listed;
    capabilities.supported = listed | ignored | hello.removed_features;
    capabilities.ignored_features |= ignored | hello.removed_features;
    capabilities.refused |= read_known_names<Features>(node, "refuses").value_or(Features{});
    if (capabilities.get_unsupported_features().has(neighbours)) hello.info.batch_scene_count = 1;
}

Seconds read_duration(const JsonNode& message, std::string_view key) {
    const std::optional<JsonNode> seconds = message.find(key);
    if (seconds && !(seconds->as_double() >= 0 && std::isfinite(seconds->as_double())))
        seconds->fail("expected a number of seconds");
    return Seconds(seconds ? seconds->as_double() : 0);
}

TargetStatistics read_statistics(const JsonNode& reply) {
    TargetStatistics statistics{
        {.compile = read_duration(reply, "compile_seconds"), .build = read_duration(reply, "build_seconds")}};
    reply.read("programs_compiled", statistics.compiled_program_count);
    return statistics;
}

/// A trace may log fewer stages than the hello states, because a transformation can remove logging.
Trace read_reply_trace(const JsonNode& node, Recording recording) {
    if (const std::optional<JsonNode> logged = node.find("logged")) {
        const Json stages{{"api", get_name(recording.api)}, {"logged", logged->json()}};
        recording.logged = read_recording(JsonNode(stages)).logged;
    }
    return read_events(node.at("rays"), recording);
}

Json reply_trace_to_json(const Trace& trace) {
    Json document = trace_to_json(trace);
    Json object{{"rays", std::move(document["rays"])}};
    if (document.contains("logged")) object["logged"] = std::move(document["logged"]);
    return object;
}

void require_well_formed(const Trace& trace) {
    const bool is_well_formed =
        std::ranges::is_sorted(trace.ends) && (trace.ends.empty() || trace.ends.back() == trace.events.size()) &&
        std::ranges::all_of(trace.events, [](const Event& event) {
            return std::has_single_bit(static_cast<std::uint8_t>(event.stage)) && event.stage <= Stage::self_check;
        });
    if (!is_well_formed) throw InputError("a binary trace is malformed");
}

}  // namespace

std::string write_hello(const TargetInfo& info) {
    const Capabilities& capabilities = info.capabilities;
    Json hello{{"protocol", version},         {"device", info.device},
               {"driver", info.driver},       {"implementation", info.implementation},
               {"device_id", info.device_id}, {"hardware", info.is_hardware}};
    hello.update(recording_to_json(capabilities.recording));
    hello.update(
        {{"features", names_to_json(capabilities.get_generated_features().values())},
         {"ignores", names_to_json((capabilities.ignored_features - capabilities.get_unsupported_features()).values())},
         {"refuses", names_to_json(capabilities.get_unsupported_features().values())},
         {"vertex_formats", names_to_json(capabilities.vertex_formats.values())},
         {"any_constant_flags", capabilities.any_constant_flags},
         {"max_subdivision_level", capabilities.max_subdivision_level},
         {"batch", info.batch_scene_count},
         {"timeout_seconds", std::chrono::duration<double>(info.timeout).count()},
         {"binary", get_binary_dialect()}});
    if (info.is_compile_only) hello["compile_only"] = true;
    return format_json_line(hello) + '\n';
}

// Unknown keys are ignored, so that a runner written for a later release still works.
Hello read_hello(std::string_view line) {
    const Json json = parse_json(line);
    const JsonNode node(json);
    throw_if_error(node);
    if (const JsonNode runner_version = node.at("protocol"); runner_version.as<std::uint32_t>() != version)
        runner_version.fail(fmt::format("this release speaks version {}", version));

    Hello hello{.info = {.device = "unnamed runner"}};
    TargetInfo& info = hello.info;
    node.read("device", info.device);
    node.read("driver", info.driver);
    info.implementation = info.device;
    node.read("implementation", info.implementation);
    node.read("device_id", info.device_id);
    node.read("hardware", info.is_hardware);
    node.read("compile_only", info.is_compile_only);
    if (const std::optional<JsonNode> batch = node.find("batch"))
        info.batch_scene_count = std::max(1U, static_cast<std::uint32_t>(batch->as_unsigned(4096)));
    if (const std::optional<JsonNode> timeout = node.find("timeout_seconds")) {
        if (!(timeout->as_double() > 0 && timeout->as_double() < 1e6))
            timeout->fail("expected a positive number of seconds");
        info.timeout =
            std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(timeout->as_double()));
    }
    const std::optional<JsonNode> dialect = node.find("binary");
    hello.binary = dialect && dialect->as_string() == get_binary_dialect();
    read_capabilities(node, hello);
    return hello;
}

std::string write_error(const std::exception& error) {
    Json message{{"error", error.what()}};
    const auto* target_error = dynamic_cast<const TargetError*>(&error);
    if (target_error == nullptr)
        message["internal"] = true;
    else if (!target_error->api_call.empty())
        message["api_call"] = target_error->api_call;
    if (const auto* device_lost = dynamic_cast<const DeviceLostError*>(&error)) {
        message["device_lost"] = true;
        if (!device_lost->diagnostics.empty()) message["diagnostics"] = device_lost->diagnostics;
    }
    if (dynamic_cast<const ShaderCompilerError*>(&error) != nullptr) message["shader_compiler"] = true;
    return format_json_line(message) + '\n';
}

std::string write_request(std::span<const Case> cases, bool binary) {
    return binary ? frame_block(Json::object(), serialization::encode(cases))
                  : format_json_line({{"cases", to_json_array(cases, case_to_json)}}) + '\n';
}

Request read_request(std::string_view line, const ReadBytes& read_bytes) {
    const Json json = parse_json(line);
    const JsonNode node(json);
    if (const std::optional<JsonNode> bytes = node.find("bytes"))
        return {serialization::decode<Batch>(read_bytes(bytes->as_unsigned(max_block_size))), true};
    return {node.at("cases").map([](const JsonNode& scene) { return std::move(read_batch(scene).back()); })};
}

std::string write_reply(std::span<const Trace> traces, const TargetStatistics& statistics, bool binary) {
    Json reply{{"compile_seconds", statistics.times.compile.count()},
               {"build_seconds", (statistics.times.pack + statistics.times.build).count()},
               {"programs_compiled", statistics.compiled_program_count}};
    if (std::ranges::any_of(traces, is_compile_only)) reply["compile_only"] = true;
    if (binary) return frame_block(std::move(reply), serialization::encode(traces));
    reply["traces"] = to_json_array(traces, reply_trace_to_json);
    return format_json_line(reply) + '\n';
}

TargetStatistics read_reply(std::string_view line, const ReadBytes& read_bytes, const Recording& recording,
                            std::span<const Case> cases, std::span<Trace> traces) {
    const Json json = parse_json(line);
    const JsonNode node(json);
    throw_if_error(node);
    const std::optional<JsonNode> bytes = node.find("bytes");
    std::vector<Trace> received =
        bytes ? serialization::decode<std::vector<Trace>>(read_bytes(bytes->as_unsigned(max_block_size)))
              : node.at("traces").map([&](const JsonNode& trace) { return read_reply_trace(trace, recording); });
    if (received.size() != cases.size())
        throw InputError(fmt::format("{} traces for {} cases", received.size(), cases.size()));
    for (std::size_t i = 0; i < cases.size(); ++i) {
        require_well_formed(received[i]);
        if (received[i].get_ray_count() != cases[i].rays.size())
            throw InputError(fmt::format("traces[{}] has {} rays and its case has {}", i, received[i].get_ray_count(),
                                         cases[i].rays.size()));
        traces[i] = std::move(received[i]);
        const Stages logged = std::exchange(traces[i].recording, recording).logged;
        traces[i].recording.logged = recording.logged & logged;
        if (!bytes) omit_distances_tied_by_rounding(node.at("traces")[i].at("rays"), cases[i], traces[i]);
        if (read_flag(node, "compile_only")) traces[i] = make_compile_only_trace(cases[i], recording);
    }
    return read_statistics(node);
}

}  // namespace rayfuzz::protocol
