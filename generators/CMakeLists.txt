rayfuzz_module(generators USES scene)
