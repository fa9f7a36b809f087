rayfuzz_module(scene USES base SUBDIRECTORIES io)
