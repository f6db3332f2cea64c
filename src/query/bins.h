#pragma once

#include <glib.h>

/* Bins of durations, 1 << @bits of them to each doubling. Below that, each has a bin of its own. */

static inline guint
kvs_bin_for_duration (guint64 duration, guint bits)
{
  guint shift = 63 - __builtin_clzll (duration | 1U << bits) - bits;

  return (shift << bits) + (duration >> shift);
}

/* The least duration in @bin. */
static inline guint64
kvs_bin_get_start (guint bin, guint bits)
{
  guint doubling = bin >> bits, first = 1U << bits;

  return doubling == 0 ? bin : (guint64) (first + bin % first) << (doubling - 1);
}
