#pragma once

#include "input/text/scan.h"

/* What stands before an event's own text: "CPU 0/KVM-4101 [003] d..1. 5021.100200: kvm_entry:". */
typedef struct
{
  KvsSlice buffer; /* trace-cmd's instance or file name; each slice may be empty */
  KvsSlice comm;
  KvsSlice system;
  KvsSlice event;
  const char *text;
  gint64 time;
  guint resolution; /* in nanoseconds; 0 where the time is a bare count */
  gint32 cpu;       /* these three may be KVS_UNKNOWN, or G_MAXINT32 for more than fits */
  gint32 tid;
  gint32 pid;
  gboolean is_dying; /* perf gives such a thread the id -1 */
} KvsPrefix;

typedef enum
{
  KVS_PREFIX_NONE,
  KVS_PREFIX_TIME_ONLY, /* no event's name follows the time: @text is what does */
  KVS_PREFIX_EVENT,
} KvsPrefixKind;

KvsPrefixKind kvs_prefix_parse (const char *line, KvsPrefix *prefix);
/* For a line without a time, whose event's name begins at @event. */
gboolean kvs_prefix_parse_timeless (const char *line, const char *event, KvsPrefix *prefix);
/* Moves the names that trace-cmd puts first, "host.dat: instance:", out of @text. */
KvsSlice kvs_prefix_take_buffer (KvsSlice *text);
