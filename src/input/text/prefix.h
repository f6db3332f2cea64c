#pragma once

#include "input/text/scan.h"
#include "input/text/timestamp.h"

/* What stands before an event's own text: "CPU 0/KVM-4101 [003] d..1. 5021.100200: kvm_entry:". */
typedef struct
{
  KvsSlice buffer; /* trace-cmd's instance or file name; each slice may be empty */
  KvsSlice comm;
  KvsSlice system;
  KvsSlice event;
  const char *text;
  KvsTimestamp time;
  gint32 cpu; /* these three may be KVS_UNKNOWN, or G_MAXINT32 for more than fits */
  gint32 tid;
  gint32 pid;
  gboolean is_dying;   /* perf gives such a thread the id -1 */
  gboolean in_comment; /* function_graph prints an event as a comment of C */
} KvsPrefix;

typedef enum
{
  KVS_PREFIX_NONE,
  KVS_PREFIX_OTHER, /* a line of the trace that is no event: @text is what follows the time */
  KVS_PREFIX_CALL,  /* the same, from function_graph */
  KVS_PREFIX_EVENT,
} KvsPrefixKind;

/* @n_flags lasts from line to line: see kvs_timestamp_scan_back (). */
KvsPrefixKind kvs_prefix_parse (const char *line, guint *n_flags, KvsPrefix *prefix);

/* These three are the steps of kvs_prefix_parse (), for a caller that keeps their results. If they
 * find a time, an event and a CPU, it gives the same. */
/* @place is the time's text, up to its colon. */
gboolean kvs_prefix_find_time (const char *line, guint *n_flags, KvsSlice *place,
                               KvsTimestamp *time);
/* Sets the members that stand before the time, which begins at @end. */
void kvs_prefix_parse_task (const char *line, const char *end, KvsPrefix *prefix);
/* Sets the members that follow the time's @colon. FALSE if no event does. */
gboolean kvs_prefix_parse_after_time (const char *colon, KvsPrefix *prefix);

/* For a line without a time, whose event's name begins at @event. */
gboolean kvs_prefix_parse_timeless (const char *line, const char *event, KvsPrefix *prefix);
/* Moves the names that trace-cmd puts first, "host.dat: instance:", out of @text. */
KvsSlice kvs_prefix_take_buffer (KvsSlice *text);
