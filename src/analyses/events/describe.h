#pragma once

#include "model/workspace.h"

/* What can be said of a record without libtraceevent. The strings may hold any bytes. */

/* "kvm_exit", without its system. */
const char *kvs_event_get_name (const KvsTrace *trace, const KvsRecord *record);
/* The name of a perf.data's event at @index; NULL beyond the last, and for other formats. */
const char *kvs_events_get_sample_name (const KvsTrace *trace, guint index);
/* The names that occur, sorted and NULL-terminated. They are the traces' strings. */
GPtrArray *kvs_events_get_names (const KvsWorkspace *workspace);
/* NULL where the recording does not name the thread. */
const char *kvs_event_get_comm (const KvsTrace *trace, const KvsRecord *record);
/* FALSE where @field is NULL, no number, or beyond the record's end. */
gboolean kvs_event_read_number (const KvsTrace *trace, const KvsRecord *record,
                                const KvsField *field, guint64 *value);

/* The text of an event that was read from text, the values of a perf sample, or else the record's
 * bytes. */
void kvs_event_append_plain_text (const KvsTrace *trace, const KvsRecord *record, GString *out);
