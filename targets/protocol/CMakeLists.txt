rayfuzz_module(protocol USES target)
