rayfuzz_module(base LIBRARIES nlohmann_json::nlohmann_json ${RAYFUZZ_FMT})
