rayfuzz_module(guided_round USES generators oracle)
