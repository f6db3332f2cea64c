#include "analyses/events/describe.h"

#include "input/bytes.h"
#include "input/perf/perf.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#define MAX_SHOWN_BYTES 256

static KvsSample
get_sample (const KvsRecord *record)
{
  KvsSample sample;

  memcpy (&sample, record->data, sizeof sample);
  return sample;
}

const char *
kvs_events_get_sample_name (const KvsTrace *trace, guint index)
{
  const KvsPerfAttr *attr = kvs_reader_is_perf (kvs_trace_get_reader (trace))
                                ? kvs_perf_get_attr (kvs_trace_get_reader (trace), index)
                                : NULL;

  if (!attr)
    return NULL;
  return attr->name ? attr->name : "sample";
}

const char *
kvs_event_get_name (const KvsTrace *trace, const KvsRecord *record)
{
  const KvsFormat *format = kvs_schema_get (kvs_trace_get_recording (trace)->schema, record->type);
  const char *name = format ? format->name : NULL;

  if (record->type == KVS_RECORD_SAMPLE)
    name = kvs_events_get_sample_name (trace, get_sample (record).attr);
  return name ? name : "unknown";
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static void
add_names (GPtrArray *names, const KvsTrace *trace)
{
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  const char *name;

  for (guint i = 0; i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];

      if (recording->event_counts[format->id] > 0)
        g_ptr_array_add (names, format->name);
    }
  for (guint i = 0; (name = kvs_events_get_sample_name (trace, i)); i++)
    if (kvs_perf_get_attr (kvs_trace_get_reader (trace), i)->type != PERF_TYPE_TRACEPOINT)
      g_ptr_array_add (names, (gpointer) name);
}

GPtrArray *
kvs_events_get_names (const KvsWorkspace *workspace)
{
  GPtrArray *names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < kvs_workspace_count_traces (workspace); i++)
    add_names (names, kvs_workspace_get_trace (workspace, i));
  g_ptr_array_sort (names, compare_names);
  for (guint i = names->len; i > 1; i--)
    if (g_str_equal (names->pdata[i - 1], names->pdata[i - 2]))
      g_ptr_array_remove_index (names, i - 1);
  return names;
}

const char *
kvs_event_get_comm (const KvsTrace *trace, const KvsRecord *record)
{
  const KvsTask *task;

  if (record->tid == 0)
    return "<idle>";
  task = kvs_recording_get_task (kvs_trace_get_recording (trace), record->tid);
  return task ? task->name : NULL;
}

gboolean
kvs_event_read_number (const KvsTrace *trace, const KvsRecord *record, const KvsField *field,
                       guint64 *value)
{
  gboolean big_endian = kvs_trace_get_recording (trace)->schema->big_endian;
  const guint8 *data;

  if (!field || !field->is_number || (guint64) field->offset + field->size > record->size)
    return FALSE;
  data = record->data + field->offset;
  switch (field->size)
    {
    case 1:
      *value = *data;
      return TRUE;
    case 2:
      *value = kvs_load16 (data, big_endian);
      return TRUE;
    case 4:
      *value = kvs_load32 (data, big_endian);
      return TRUE;
    case 8:
      *value = kvs_load64 (data, big_endian);
      return TRUE;
    default:
      return FALSE;
    }
}

static void
append_sample (const KvsTrace *trace, const KvsRecord *record, GString *out)
{
  KvsSample sample = get_sample (record);
  const KvsPerfAttr *attr = kvs_perf_get_attr (kvs_trace_get_reader (trace), sample.attr);
  const struct
  {
    guint64 sample_type;
    const char *name;
    guint64 value;
    gboolean is_count;
  } values[] = {
    { .sample_type = PERF_SAMPLE_IP, .name = "ip", .value = sample.ip },
    { .sample_type = PERF_SAMPLE_ADDR, .name = "addr", .value = sample.address },
    { .sample_type = PERF_SAMPLE_PHYS_ADDR, .name = "phys_addr", .value = sample.physical_address },
    { .sample_type = PERF_SAMPLE_DATA_SRC, .name = "data_src", .value = sample.data_source },
    { .sample_type = PERF_SAMPLE_WEIGHT_TYPE,
      .name = "weight",
      .value = sample.weight,
      .is_count = TRUE },
    { .sample_type = PERF_SAMPLE_PERIOD,
      .name = "period",
      .value = sample.period,
      .is_count = TRUE },
  };
  gsize start = out->len;

  for (gsize i = 0; attr && i < G_N_ELEMENTS (values); i++)
    if (attr->sample_type & values[i].sample_type)
      g_string_append_printf (out, values[i].is_count ? "%s%s=%" PRIu64 : "%s%s=0x%" PRIx64,
                              out->len > start ? " " : "", values[i].name, values[i].value);
}

static void
append_bytes (const KvsRecord *record, GString *out)
{
  g_string_append_printf (out, "[raw] id=%u size=%u data=", record->type, record->size);
  for (guint32 i = 0; i < MIN (record->size, MAX_SHOWN_BYTES); i++)
    g_string_append_printf (out, i > 0 && i % 4 == 0 ? " %02x" : "%02x", record->data[i]);
  if (record->size > MAX_SHOWN_BYTES)
    g_string_append (out, " ...");
}

void
kvs_event_append_plain_text (const KvsTrace *trace, const KvsRecord *record, GString *out)
{
  const KvsFormat *format = kvs_schema_get (kvs_trace_get_recording (trace)->schema, record->type);

  if (record->type == KVS_RECORD_SAMPLE)
    append_sample (trace, record, out);
  else if (!format || format->source)
    append_bytes (record, out);
  else if (format->text_offset < record->size)
    {
      const char *text = (const char *) record->data + format->text_offset;

      g_string_append_len (out, text, (gssize) strnlen (text, record->size - format->text_offset));
    }
}
