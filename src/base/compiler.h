#pragma once

/* For the few functions that run once per event and must be specialized by their callers. */
#define KVS_HOT_INLINE static inline __attribute__ ((always_inline))

/* Keeps a choice that no predictor can learn from being compiled as a branch. */
#define KVS_UNPREDICTABLE(condition) __builtin_expect_with_probability (!!(condition), 1, 0.5)

/* A function with KVS_WIDE_CODE may only be called where KVS_RUNS_WIDE_CODE holds. */
#ifdef __x86_64__
#define KVS_WIDE_CODE __attribute__ ((target ("avx2,bmi,bmi2")))
#define KVS_RUNS_WIDE_CODE                                                                         \
  (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi") &&                            \
   __builtin_cpu_supports ("bmi2"))
#else
#define KVS_WIDE_CODE
#define KVS_RUNS_WIDE_CODE 0
#endif
