#pragma once

#include <glib.h>

/* The time of one line. */
typedef struct
{
  gint64 value;     /* nanoseconds, or the count of a counter clock */
  guint resolution; /* nanoseconds; 0 for a counter clock */
} KvsTimestamp;

/* Reads "5021.100200", "136229625878", "91000300us" or "91000300 us". Returns what follows, or NULL
 * if there is no time at @at or it is out of range. */
const char *kvs_timestamp_scan (const char *at, KvsTimestamp *time);

/* Reads the time that @colon ends, and returns where it begins, or NULL.
 *
 * A long count can touch the flags before it, as in "d..1.410022000100000:". The last flag may be a
 * digit too, but all lines of a trace have equally many flags. @n_flags is the most that lines of
 * this kind have shown, or 0, and is updated. */
const char *kvs_timestamp_scan_back (const char *line, const char *colon, guint *n_flags,
                                     KvsTimestamp *time);

/* Whether the @length bytes at @word are ftrace's flags, such as "d..1.". */
gboolean kvs_are_trace_flags (const char *word, gsize length);
