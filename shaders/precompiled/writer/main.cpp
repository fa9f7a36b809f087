// Compiles the checked-in DXIL again with the DXC on the PATH. The argument is the directory to write.
#include <cstdio>

#include <fmt/format.h>

#include "platform/files.h"
#include "shaders/compilers/programs.h"
#include "shaders/precompiled/precompiled.h"

int main(int argument_count, char** arguments) try {
    using namespace rayfuzz::shaders;
    if (argument_count != 2) throw std::invalid_argument("expected one argument, the output directory");
    rayfuzz::Files files;
    std::string manifest;
    for (const auto& [name, source] : get_precompiled_sources()) {
        files[name] = get_code_bytes(run_compiler_program(Compiler::dxc, source, rayfuzz::no_timeout));
        manifest += format_manifest_line(name, source, files[name]);
    }
    files[std::string(dxil_manifest_name)] = manifest;
    rayfuzz::write_files(arguments[1], files);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
