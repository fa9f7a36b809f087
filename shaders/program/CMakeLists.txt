rayfuzz_module(shader_program USES shader_ir)
file(GLOB base_programs CONFIGURE_DEPENDS *.ir)
rayfuzz_embed(shader_program get_base_program_files ${base_programs})
