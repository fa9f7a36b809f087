// Inlining hints for the code that runs for every ray. They do not affect results.
#pragma once

#if defined(__GNUC__)
#define RAYFUZZ_INLINE [[gnu::always_inline]] inline
#define RAYFUZZ_COLD [[gnu::cold, gnu::noinline]]
#else
#define RAYFUZZ_INLINE inline
#define RAYFUZZ_COLD
#endif
