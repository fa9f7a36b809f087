rayfuzz_module(oracle USES scene SUBDIRECTORIES geometry rules history explanation)
