#include "input/clock-map.h"

#include "base/limits.h"

static gint64
clamp_time (gint64 time)
{
  return CLAMP (time, -KVS_MAX_TIME + 1, KVS_MAX_TIME - 1);
}

gint64
kvs_clock_map_apply (const KvsClockMap *map, gint32 cpu, gint64 time)
{
  const KvsGuestClock *clock =
      &g_array_index (map->cpus, KvsGuestClock, MIN ((guint) MAX (cpu, 0), map->cpus->len - 1));

  time = clamp_time ((gint64) ((guint64) time - (guint64) clock->offset));
  /* A double keeps a month of cycles to within two of them. */
  if (clock->rate != 1)
    time =
        (gint64) CLAMP ((double) time / clock->rate, -(double) KVS_MAX_TIME, (double) KVS_MAX_TIME);
  return clamp_time (kvs_clock_convert (&map->host, map->host.multiplier ? MAX (time, 0) : time));
}

void
kvs_clock_map_clear (KvsClockMap *map)
{
  g_clear_pointer (&map->cpus, g_array_unref);
}
