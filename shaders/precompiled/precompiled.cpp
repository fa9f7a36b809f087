#include "shaders/precompiled/precompiled.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/hash.h"
#include "scene/capabilities.h"
#include "shaders/compilers/programs.h"
#include "shaders/ir/checker.h"
#include "shaders/ir/parser.h"

namespace rayfuzz {
const std::map<std::string_view, std::string_view>& get_precompiled_files();
}

namespace rayfuzz::shaders {
namespace {

std::vector<RayFlags> get_precompiled_flags() {
    std::vector<RayFlags> flags{RayFlags()};
    flags.insert(flags.end(), common_constant_flags.begin(), common_constant_flags.end());
    return flags;
}

std::string get_ray_generation_name(RayFlags constant_flags) {
    return fmt::format("launch_{}", constant_flags.bits());
}

/// The properties of a base program that its DXIL depends on.
struct PrecompiledVariant {
    Api api = Api::pipeline;
    bool is_deep = false;
    bool is_tier_1_1 = true;
    RayFlags constant_flags;

    std::string get_file_name() const {
        return api == Api::query ? fmt::format("query-flags{}-deep{:d}.dxil", constant_flags.bits(), is_deep)
                                 : fmt::format("pipeline-tier1{:d}-deep{:d}.dxil", is_tier_1_1, is_deep);
    }

    /// A library has every shader that a base program can need, and a ray generation shader for each set of flags.
    ShaderSource emit_source() const {
        const ShaderTarget target{Profile::dxr, api, Language::hlsl,
                                  is_tier_1_1 ? ShaderFeatures{ShaderFeature::geometry_index} : ShaderFeatures()};
        ShaderProgram program = make_base_program({{.constant_flags = constant_flags, .deep = is_deep}, true}, target);
        if (api == Api::pipeline) {
            std::erase_if(program.module.functions,
                          [](const Function& function) { return function.stage == ShaderStage::ray_generation; });
            for (const RayFlags flags : get_precompiled_flags()) {
                add_declarations(program.module, "entry(ray_generation) void $name() { run_launch(${flags}u); }",
                                 {{"name", get_ray_generation_name(flags)}, {"flags", flags.bits()}});
            }
            check_module(program.module);
        }
        ShaderSource source = emit_sources(program).at(0);
        source.dxc_options.emplace_back("-Qstrip_reflect");
        return source;
    }
};

std::uint64_t hash_bytes(std::string_view bytes) {
    std::uint64_t hash = 0;
    for (const char byte : bytes) hash = mix_hash(hash, static_cast<unsigned char>(byte));
    return hash;
}

}  // namespace

std::map<std::string, ShaderSource> get_precompiled_sources() {
    std::map<std::string, ShaderSource> sources;
    const auto add = [&](const PrecompiledVariant& variant) {
        sources[variant.get_file_name()] = variant.emit_source();
    };
    for (const bool is_deep : {false, true}) {
        for (const bool is_tier_1_1 : {false, true}) add({Api::pipeline, is_deep, is_tier_1_1});
        for (const RayFlags flags : get_precompiled_flags()) add({Api::query, is_deep, true, flags});
    }
    return sources;
}

std::string format_manifest_line(std::string_view name, const ShaderSource& source, std::string_view contents) {
    return fmt::format("{} source={:016x} dxil={:016x} {}\n", name, hash_bytes(source.text), hash_bytes(contents),
                       fmt::join(source.dxc_options, " "));
}

bool has_precompiled_dxil(const ProgramRequest& request) {
    return request.program.transformations.empty() && !request.has_position_fetch && !request.has_micromaps &&
           std::ranges::count(get_precompiled_flags(), request.program.constant_flags) > 0;
}

CompiledProgram load_precompiled_program(const ProgramRequest& request, const ShaderTarget& target) {
    const Program& options = request.program;
    const PrecompiledVariant variant{target.api, options.deep, target.features.has(ShaderFeature::geometry_index),
                                     options.constant_flags};
    ShaderProgram program = make_base_program(request, target);
    for (const std::uint32_t group : find_groups(program.shape, GroupRole::ray_generation))
        program.shape.groups[group].general = get_ray_generation_name(options.constant_flags);
    return assemble_program(
        program, {{variant.emit_source(), copy_to_words(get_precompiled_files().at(variant.get_file_name()))}});
}

}  // namespace rayfuzz::shaders
