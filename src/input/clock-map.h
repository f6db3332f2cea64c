#pragma once

#include <glib.h>

/* How trace-cmd turns a recording's raw times into those that it shows. */
typedef struct
{
  guint32 multiplier; /* 0 where cycles are not converted to nanoseconds */
  guint32 shift;
  guint64 offset;
} KvsClockConversion;

/* Unsigned throughout: a damaged option may wrap, but must not be undefined. */
static inline gint64
kvs_clock_convert (const KvsClockConversion *conversion, guint64 time)
{
  if (conversion->multiplier)
    time = (((time & G_MAXUINT32) * conversion->multiplier) >> conversion->shift) +
           (((time >> 32) * conversion->multiplier) << (32 - conversion->shift));
  return (gint64) (time + conversion->offset);
}

/* A guest's clock reads the host's times @rate, plus @offset. */
typedef struct
{
  gint64 offset;
  double rate;
} KvsGuestClock;

/* The way from the times of a guest's recording to those of its host's. */
typedef struct
{
  GArray *cpus;            /* KvsGuestClock. The last also stands for all further CPUs. */
  KvsClockConversion host; /* It applies afterwards. */
} KvsClockMap;

/* The result is within the limits of a time. */
gint64 kvs_clock_map_apply (const KvsClockMap *map, gint32 cpu, gint64 time);
void kvs_clock_map_clear (KvsClockMap *map);
