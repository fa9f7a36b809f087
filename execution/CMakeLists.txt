rayfuzz_module(execution USES generators oracle registry platform_crash)
