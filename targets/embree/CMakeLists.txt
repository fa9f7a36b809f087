rayfuzz_module(embree USES target LIBRARIES embree)
