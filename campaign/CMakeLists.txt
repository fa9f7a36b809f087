rayfuzz_module(campaign USES triage LIBRARIES ${RAYFUZZ_SPDLOG})
file(GLOB saved CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/corpus/findings/*/*.json" "${PROJECT_SOURCE_DIR}/corpus/*/*.json"
     "${PROJECT_SOURCE_DIR}/corpus/seeds/*")
rayfuzz_embed(campaign get_corpus_files ${saved} RELATIVE "${PROJECT_SOURCE_DIR}/corpus")
