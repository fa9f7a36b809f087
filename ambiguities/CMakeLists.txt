rayfuzz_module(ambiguities USES campaign)
