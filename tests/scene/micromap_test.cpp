#include "scene/io/serialization.h"
#include "scene/micromap_arrays.h"
#include "scene/opt_ins.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

/// Returns a case with one geometry of two triangles. `case_keys` and `blas_keys` end with a comma if they are not
/// empty.
std::string make_micromap_case_text(const std::string& geometry_keys, const std::string& case_keys = "",
                                    const std::string& blas_keys = "") {
    return "{" + case_keys + R"("instances": [{"blas": 0}], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1]}],
        "blas": [{)" +
           blas_keys + R"("geometries": [{)" + geometry_keys +
           R"(, "triangles": [[[0, 0, 1], [4, 0, 1], [0, 4, 1]], [[0, 0, 2], [4, 0, 2], [0, 4, 2]]]}]}]})";
}

std::vector<int> to_integers(const std::vector<std::byte>& bytes) {
    std::vector<int> integers;
    integers.reserve(bytes.size());
    for (const std::byte byte : bytes) integers.push_back(std::to_integer<int>(byte));
    return integers;
}

const std::string entry_and_special_index =
    R"("micromaps": [{"level": 1, "format": 4, "states": [0, 1, 2, 3]}, "fully_unknown_transparent"])";

TEST(MicromapIo, EveryKeyRoundTripsAsTextAndAsBinary) {
    const Json expected = case_to_json(parse_case(make_micromap_case_text(
        R"("micromaps": [{"level": 12, "format": 2, "pattern": [0, 1, 1]}, "fully_opaque"],
           "micromap_linkage": {"index_format": "uint8", "base": 3, "shared_array": true, "updated": true})",
        R"("micromap_build": {"flags": 2, "steps": ["compact"]}, "program": [{"type": "live_array", "stage": "miss", "size": 2}],)",
        R"("build": {"flags": ["ALLOW_UPDATE"], "steps": ["update"]},)")));
    const Case scene = parse_case(format_json(expected));
    EXPECT_EQ(case_to_json(serialization::decode<Case>(serialization::encode(scene))), expected);
    using enum Feature;
    EXPECT_EQ(get_features(scene) - get_protocol_1_features(),
              (Features{micromaps, micromap_special_index, micromap_2_state_format, micromap_subdivision,
                        micromap_high_level, micromap_8_bit_indices, micromap_base, micromap_shared_array,
                        micromap_linkage_update, micromap_compact, get_feature(TransformationType::live_array)}));
    EXPECT_EQ(scene.blas[0].geometries[0].linkage->micromaps.at(0).get_state(0xFFFFFF), OpacityState::transparent);
    EXPECT_EQ(expected["program"], parse_json(R"([{"type": "live_array", "stage": "miss", "size": 2}])"));

    for (const Feature feature : (get_features(scene) - ordinary_features()).values()) {
        Case reduced = scene;
        remove_feature(reduced, feature);
        EXPECT_FALSE(get_features(reduced).has(feature)) << get_name(feature);
        EXPECT_TRUE((get_features(scene) | Features{build_flags}).includes(get_features(reduced))) << get_name(feature);
        EXPECT_FALSE(find_validation_error(reduced)) << get_name(feature);
    }
}

TEST(MicromapIo, ErrorsNameTheRule) {
    const auto make_with_entry = [](const std::string& entry) {
        return make_micromap_case_text(R"("micromaps": ["fully_opaque", )" + entry + "]");
    };
    const std::vector<std::pair<std::string, std::string>> invalid_inputs = {
        {make_with_entry(R"({"level": 13, "format": 4, "pattern": [0]})"), "level: must be from 0 to 12 [omm.data]"},
        {make_with_entry(R"({"level": 0, "format": 3, "states": [0]})"), "must be 2 or 4 [omm.data]"},
        {make_with_entry(R"({"level": 1, "format": 4, "states": [0]})"), "has 4 micro-triangles [omm.data]"},
        {make_with_entry(R"({"level": 0, "format": 4, "states": [4]})"), "0, 1, 2 or 3 [omm.data]"},
        {make_with_entry(R"({"level": 0, "format": 2, "states": [2]})"), "micromaps[1]: the 2-state format"},
        {make_with_entry(R"({"level": 1, "format": 2, "pattern": []})"), "at least one state"},
        {make_with_entry(R"("fully_opaqe")"), R"([omm.linkage]; did you mean "fully_opaque"?)"},
        {make_with_entry("-5"), "[omm.linkage]"},
        {make_micromap_case_text(R"("micromaps": ["fully_opaque"])"), "1 entries for 2 triangles [omm.linkage]"},
        {make_micromap_case_text(entry_and_special_index + R"(, "micromap_linkage": {"index_format": "none"})"),
         "a special index needs an index buffer [omm.linkage]"},
        {make_micromap_case_text(entry_and_special_index + R"(, "micromap_linkage": {"updated": true})"),
         "needs an update step [as.update]"},
        {make_micromap_case_text(entry_and_special_index, R"("micromap_build": {"steps": ["update"]},)"),
         "cannot be updated [as.update]"},
        {make_micromap_case_text(entry_and_special_index, R"("micromap_build": {"steps": ["compact"]},)"), "[as.copy]"},
        {make_micromap_case_text(entry_and_special_index, "", R"("build": {"steps": ["serialize"]},)"), "serialize"},
        {make_micromap_case_text(entry_and_special_index, R"("program": [{"type": "live_array", "size": 16}],)"),
         "program[0].size: must be at most 15"},
    };
    for (const auto& input : invalid_inputs)
        EXPECT_TRUE(contains(get_input_error([&] { parse_case(input.first); }), input.second));
}

TEST(MicromapValidation, LimitsTheEntryCountAndTheArraySize) {
    Case scene = parse_case(make_micromap_case_text(entry_and_special_index));
    Geometry& geometry = scene.blas[0].geometries[0];
    const auto get_error = [&](std::size_t triangle_count, std::uint32_t level) {
        geometry.linkage = {.index_format = MicromapIndexFormat::uint8};
        geometry.triangles.resize(triangle_count, geometry.triangles[0]);
        for (Triangle& triangle : geometry.triangles)
            triangle.micromap = geometry.linkage->add_micromap({.level = level, .states = {OpacityState::opaque}});
        return find_validation_error(scene).value_or(ValidationError{}).cause;
    };
    EXPECT_EQ(get_error(251, 0), "");
    EXPECT_EQ(get_error(252, 0), "too many distinct micromaps for this index format");
    EXPECT_EQ(get_error(15, 12), "");
    EXPECT_EQ(get_error(16, 12), "the micromap arrays take more than 67108864 bytes");
}

TEST(MicromapArrays, EncodeStatesIndicesAndTheBase) {
    const MicromapArrays packed = pack_micromap_arrays(parse_case(make_micromap_case_text(
        entry_and_special_index + R"(, "micromap_linkage": {"index_format": "uint16", "base": 2, "updated": true})", "",
        R"("build": {"flags": ["ALLOW_UPDATE"], "steps": ["update"]},)")));
    const auto& [initial, current] = packed.bindings.at(0).at(0).value();
    const MicromapArray& array = packed.arrays.at(current.array.value());
    EXPECT_EQ(to_integers(array.data), (std::vector{0, 1, 0b11'10'01'00}));
    EXPECT_EQ(array.descriptors.at(2), (MicromapDescriptor{2, 1, 2}));
    EXPECT_EQ(array.histogram, (std::vector<MicromapUsage>{{2, 0, 2}, {1, 1, 2}}));
    EXPECT_EQ(current.base_location, 2);
    EXPECT_EQ(current.usage, (std::vector<MicromapUsage>{{1, 1, 2}}));
    EXPECT_EQ(to_integers(current.indices), (std::vector{0, 0, 0xFD, 0xFF}));
    EXPECT_EQ(to_integers(initial.indices), (std::vector{0, 0, 0xFC, 0xFF}));
    EXPECT_EQ(to_integers(packed.arrays.at(initial.array.value()).data).at(2), 0b10'11'00'01);
}

TEST(MicromapArrays, ExpandAPatternAndShareAnArrayBetweenBlases) {
    const std::string entry = R"({"level": 3, "format": 2, "pattern": [1, 0, 0]})";
    Case scene = parse_case(make_micromap_case_text(R"("micromap_linkage": {"shared_array": true}, "micromaps": [)" +
                                                    entry + "," + entry + "]"));
    scene.blas.push_back(scene.blas[0]);
    scene.blas[1].geometries[0].linkage->index_format = MicromapIndexFormat::none;
    const MicromapArrays packed = pack_micromap_arrays(scene);
    ASSERT_EQ(packed.arrays.size(), 1);
    EXPECT_EQ(packed.arrays[0].descriptors.size(), 3);
    EXPECT_EQ(packed.bindings[1][0].value().current.base_location, 1);
    EXPECT_EQ(to_integers({packed.arrays[0].data.begin(), packed.arrays[0].data.begin() + 9}),
              (std::vector{0x49, 0x92, 0x24, 0x49, 0x92, 0x24, 0x49, 0x92, 0x49}));
}

TEST(OptIns, AreImpliedAndAcceptedInFlags) {
    Case scene = parse_case(make_micromap_case_text(
        R"("flags": 0)", R"("pipeline_flags": "D3D12_RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS",)",
        R"("build": {"flags": ["ALLOW_DISABLE_OMMS", "0x104"]},)"));
    EXPECT_EQ(scene.blas[0].build.flags, BuildFlag::prefer_fast_trace);
    EXPECT_FALSE(uses_micromaps(scene));
    EXPECT_EQ(get_blas_opt_ins(scene).at(0), BlasOptIns{});
    scene.instances[0].flags = InstanceFlag::disable_omms;
    scene.rays[0].builtin = Builtin::triangle_vertex_1;
    EXPECT_TRUE(uses_micromaps(scene));
    EXPECT_EQ(get_blas_opt_ins(scene).at(0), (BlasOptIns{.disable_micromaps = true, .data_access = true}));
}

TEST(TraceIo, ASelfCheckEventRoundTripsWhateverIsLogged) {
    const Json expected = parse_json(R"({"format": 1, "profile": "dxr", "api": "pipeline", "logged": ["miss"], "rays":
        [{"events": [{"shader": "self_check", "transformation": 1, "expected": 4000000000, "actual": 3}]}]})");
    const Trace trace = read_trace(JsonNode(expected));
    EXPECT_EQ(trace.events.at(0).get_self_check_failure().expected, 4'000'000'000U);
    EXPECT_EQ(trace_to_json(trace), expected);
}

}  // namespace
}  // namespace rayfuzz::test
