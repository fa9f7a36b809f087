rayfuzz_module(shader_ir USES scene)
