rayfuzz_module(reference USES target)
