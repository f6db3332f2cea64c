#pragma once

/* For the few functions that run once per event and must be specialized by their callers. */
#define KVS_HOT_INLINE static inline __attribute__ ((always_inline))

/* Keeps a choice that no predictor can learn from being compiled as a branch. */
#define KVS_UNPREDICTABLE(condition) __builtin_expect_with_probability (!!(condition), 1, 0.5)
