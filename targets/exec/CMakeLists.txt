rayfuzz_module(exec USES protocol platform)
