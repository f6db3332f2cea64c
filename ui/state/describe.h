#pragma once

#include "output/table.h"
#include "query/spans.h"
#include "ui/state/view-state.h"

/* The window's words for things in a trace: plain, translated, newly allocated, and safe for a
 * label. */

/* Appends " · " and @phrase, which it takes and makes safe. NULL adds nothing. */
void kvs_add_phrase (GString *text, char *phrase);

char *kvs_describe_duration (const KvsTrace *trace, guint64 duration);
char *kvs_describe_time (const KvsTrace *trace, gint64 time);
/* "17.556745000 – 17.730823000 (174 ms)" */
char *kvs_describe_period (const KvsTrace *trace, KvsRange range);
/* "53%", or "0.4%" for a small @share of 1. */
char *kvs_describe_share (double share);
char *kvs_describe_vcpu_count (guint count);

/* "vCPU 0", or "vCPU 0 (tid 213)" where another has that id. No two lanes get the same. */
char *kvs_describe_lane (const KvsTrace *trace, guint lane);
/* What that leaves out: "thread 213 · CPU 0/KVM". */
char *kvs_describe_thread (const KvsTrace *trace, guint lane);
/* "qemu · process 200" */
char *kvs_describe_vm (const KvsTrace *trace, gint32 pid);
/* "kworker/1:1", or the id where it has no name. */
char *kvs_describe_task (const KvsTrace *trace, gint32 tid);

/* The name of a class's spans: "HLT", "kworker/1:1" or "idle". */
char *kvs_describe_class (const KvsTrace *trace, const KvsClass *class);
/* "0x3f8:POUT (serial port COM1)" */
char *kvs_describe_term (const char *name, const char *label);
/* "io · 0xcfc:POUT · 174 ms" */
char *kvs_describe_exit (const KvsTrace *trace, const KvsSpanDetails *exit);
/* The same for a span of any kind: "Wake-up from hlt · 11.2 ms". */
char *kvs_describe_span (const KvsTrace *trace, guint kind, const KvsSpanDetails *span);
/* What the conditions of a highlight come to: "io · vCPU 0". */
char *kvs_describe_highlight (const KvsQuery *highlight);

/* The conditions of the filter that the user can set and remove one by one. */
typedef enum
{
  KVS_CONDITION_VCPUS,
  KVS_CONDITION_PIDS,
  KVS_CONDITION_CPUS,
  KVS_CONDITION_SEARCH,
  KVS_CONDITION_REASON,
  KVS_CONDITION_DEVICE,
  KVS_CONDITION_DETAIL,
  KVS_CONDITION_ENDING,
  KVS_CONDITION_GUEST_TASK,
  KVS_CONDITION_LEVELS,
  KVS_CONDITION_PC,
  KVS_CONDITION_NO_DOUBTFUL,
  KVS_CONDITION_DURATION,
  KVS_CONDITION_FIRST_KEY, /* The members of the query's key follow, in the order of KvsBy. */
  KVS_N_CONDITIONS = KVS_CONDITION_FIRST_KEY + KVS_N_BY,
} KvsCondition;

/* "vCPUs 0-3", or NULL where @condition is not set. The text is not yet safe for a label. */
char *kvs_describe_condition (const KvsQuery *filter, KvsCondition condition);
/* "vCPU 0 · 2.00 µs – 60.0 µs" */
char *kvs_describe_box (const KvsTrace *trace, const KvsDotBox *box);
/* Which exits @query matches, apart from its range: "Exits · io · ≥ 1 ms". */
char *kvs_describe_query (const KvsQuery *query);

/* Counts what the query's no_idle and no_doubtful leave out, so call it on a worker: "1,795 idle
 * exits (16.8 s) left out". It is empty where that is nothing. */
char *kvs_describe_omissions (const KvsQuery *query, KvsJob *job);

/* What to record for the parts of exits that the trace cannot show, or NULL. */
char *kvs_describe_missing_parts (const KvsTrace *trace);

/* An integer cell by the name of its column; 0 where it is empty. */
guint64 kvs_read_amount (const KvsTable *table, guint row, const char *column);

/* Whether the user is offered @kind as a report. */
gboolean kvs_trace_has_report (const KvsTrace *trace, guint kind);

/* These two are static. */
const char *kvs_get_part_title (KvsPart part);
const char *kvs_get_report_title (const KvsTrace *trace, guint report);
