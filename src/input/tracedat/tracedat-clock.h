#pragma once

#include "input/bytes.h"
#include "input/recording.h"

/* The options of a trace.dat that move its times, applied in trace-cmd's order. */
typedef struct
{
  GPtrArray *host_syncs; /* by CPU, for a guest's trace; or NULL */
  gboolean interpolates;
  KvsClockConversion conversion;
} KvsClock;

void kvs_clock_read_host_sync (KvsClock *clock, KvsCursor *option, KvsHostLink *link);
void kvs_clock_read_conversion (KvsClock *clock, KvsCursor *option);
void kvs_clock_clear (KvsClock *clock);

static inline gboolean
kvs_clock_is_plain (const KvsClock *clock)
{
  return !clock->host_syncs && !clock->conversion.multiplier && !clock->conversion.offset;
}

gint64 kvs_clock_apply (const KvsClock *clock, guint cpu, guint64 time);

/* The chosen one of "[local] global counter", or the only one. */
char *kvs_clock_parse_name (const char *text);
gboolean kvs_clock_counts_ticks (const char *name);
