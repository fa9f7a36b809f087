// Whatever a parser accepts must also survive being written, read again and used.
#include <fmt/format.h>

#include "base/internal_error.h"
#include "base/json.h"
#include "fuzzers/libfuzzer/harness.h"
#include "oracle/check.h"
#include "oracle/predict.h"
#include "scene/io/case_io.h"
#include "scene/io/trace_io.h"
#include "targets/protocol/protocol.h"
#include "targets/reference/reference.h"

namespace rayfuzz {
namespace {

void require_stable(const Json& written, Json (*rewrite)(const JsonNode&)) {
    try {
        if (format_json(rewrite(JsonNode(parse_json(format_json(written))))) == format_json(written)) return;
    } catch (const InputError& error) {
        fmt::print(stderr, "{}\n", error.what());
    }
    fmt::print(stderr, "this does not read back as it was written:\n{}", format_json(written));
    std::abort();
}

Json rewrite_case(const JsonNode& document) {
    return batch_to_json(read_batch(document));
}

Json rewrite_trace(const JsonNode& document) {
    return trace_to_json(read_trace(document));
}

void parse_case(std::string_view text) {
    const Batch batch = read_batch(JsonNode(parse_json(text)));
    require_stable(batch_to_json(batch), rewrite_case);
    if (batch.back().probe) return;
    predict(batch.back());
    check(batch.back(), make_reference_target()->run_one(batch.back()));
}

Case make_parser_test_scene(std::size_t rays) {
    const Geometry triangles{.triangles = {{{{{-1, -1, 1}, {-1, 3, 1}, {3, -1, 1}}}, AnyHit::ignore},
                                           {{{{-1, -1, 3}, {-1, 3, 3}, {3, -1, 3}}}}}};
    const Geometry boxes{.kind = PrimitiveKind::box,
                         .boxes = {{{-2, -2, 2}, {2, 2, 4}, AnyHit::accept, {{.value = 3.5}, {.value = 2.5}}}}};
    return {.blas = {{{triangles}}, {{boxes}}},
            .instances = {{.blas = 0}, {}, {.blas = 1}},
            .rays = std::vector(rays, Ray{.direction = {0, 0, 1}})};
}

void parse_trace(std::string_view text) {
    const Trace trace = read_trace(JsonNode(parse_json(text)));
    require_stable(trace_to_json(trace), rewrite_trace);
    if (trace.get_ray_count() > 0) check(make_parser_test_scene(trace.get_ray_count()), trace);
}

/// A hello, then a reply.
void parse_protocol(std::string_view text) {
    const auto take = [&](std::size_t size) {
        const std::string_view bytes = text.substr(0, size);
        text.remove_prefix(bytes.size());
        return std::string(bytes);
    };
    const auto take_line = [&] { return take(std::min(text.find('\n'), text.size()) + 1); };
    const protocol::Hello hello = protocol::read_hello(take_line());
    const Case scene = make_parser_test_scene(1);
    Trace trace;
    protocol::read_reply(take_line(), take, hello.info.capabilities.recording, {&scene, 1}, {&trace, 1});
    check(scene, trace);
}

}  // namespace

Harness make_parser_harness(std::string_view name) {
    void (*parse)(std::string_view) = name == "case"       ? parse_case
                                      : name == "trace"    ? parse_trace
                                      : name == "protocol" ? parse_protocol
                                                           : nullptr;
    if (parse == nullptr) return {};
    return [parse](std::span<const std::uint8_t> bytes) {
        try {
            parse({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
        } catch (const InputError&) {     // NOLINT(*-empty-catch): a refusal is a right answer
        } catch (const TargetError&) {    // NOLINT(*-empty-catch)
        } catch (const InternalError&) {  // NOLINT(*-empty-catch)
        }
    };
}

}  // namespace rayfuzz
