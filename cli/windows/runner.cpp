// rayfuzz-runner.exe [dxr|dxr-query][:OPTIONS] speaks the runner protocol for the D3D12 driver of a Windows machine.
#include "base/input_error.h"
#include "targets/dxr/dxr.h"
#include "targets/protocol/serve.h"

int main(int argc, char** argv) {
    using namespace rayfuzz;
    const std::string_view spec = argc > 1 ? argv[1] : "dxr";
    const std::string_view name = spec.substr(0, spec.find(':'));
    return protocol::serve([&] {
        if (argc > 2 || (name != "dxr" && name != "dxr-query"))
            throw InputError("usage: rayfuzz-runner.exe [dxr|dxr-query][:OPTIONS]");
        return open_dxr_target(name == "dxr" ? Api::pipeline : Api::query,
                               spec.substr(std::min(name.size() + 1, spec.size())));
    });
}
