rayfuzz_module(triage USES execution)
