rayfuzz_module(gpu USES target shaders)
