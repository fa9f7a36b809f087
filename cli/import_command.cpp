#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "platform/files.h"
#include "reports/render.h"

#ifdef RAYFUZZ_HAS_ASSIMP
#include "importers/import_mesh.h"
#endif

namespace rayfuzz::cli {

ExitStatus run_import_command([[maybe_unused]] const Options& options) {
#ifdef RAYFUZZ_HAS_ASSIMP
    if (std::error_code ignored; std::filesystem::equivalent(options.inputs[0], options.out, ignored))
        throw InputError(fmt::format("{}: the case would overwrite the mesh", options.out.string()));
    const auto [scene, warnings] = import_mesh(options.inputs[0]);
    for (const std::string& warning : warnings) spdlog::warn("{}", to_printable(warning));
    write_file(options.out, format_imported_case(scene));
    fmt::print("{}: {} triangles in {} BLAS, {} instances and {} rays.\n", options.out.string(),
               scene.get_primitive_count(), scene.blas.size(), scene.instances.size(), scene.rays.size());
    return ExitStatus::nothing_new;
#else
    spdlog::error("this rayfuzz was built without assimp, which `import` needs");
    return ExitStatus::cannot_run;
#endif
}

}  // namespace rayfuzz::cli
