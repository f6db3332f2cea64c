#pragma once

#include "model/trace.h"

/* Whether a trace can answer a question. The functions that take a GError fail with
 * KVS_ERROR_MISSING_EVENTS, and their message names the file and says what to record. */

gboolean kvs_trace_require_kind (const KvsTrace *trace, guint kind, GError **error);
gboolean kvs_trace_require_part (const KvsTrace *trace, KvsPart part, GError **error);
gboolean kvs_trace_require_levels (const KvsTrace *trace, GError **error);
gboolean kvs_trace_require_pids (const KvsTrace *trace, GError **error);
gboolean kvs_trace_require_seconds (const KvsTrace *trace, GError **error);

/* The command that records the events which the parts from @first up to @end need and the trace
 * lacks. NULL if there are none. */
char *kvs_trace_make_record_command (const KvsTrace *trace, KvsPart first, KvsPart end);
/* The same as a translated note, which does not name the file. */
char *kvs_trace_advise_on_parts (const KvsTrace *trace, KvsPart first, KvsPart end);

/* Whether it has any, even if kvmscope has no use for them. */
gboolean kvs_recording_has_kvm_events (const KvsRecording *recording);
/* The command that records KVM's events in the recording's own format. @arch may be NULL. */
const char *kvs_get_record_command (const KvsRecording *recording, const KvsArch *arch);

/* Reads a time as the user writes it: in seconds, or in ticks where the clock counts those. */
gboolean kvs_recording_parse_time (const KvsRecording *recording, const char *text, gint64 *time,
                                   GError **error);
