#pragma once

/* For the few functions that run once per event and must be specialized by their callers. */
#define KVS_HOT_INLINE static inline __attribute__ ((always_inline))
