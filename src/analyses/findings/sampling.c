#include "analyses/findings/sampling.h"

#include "arch/explanation.h"

#define PAGE_BITS 12
/* kvm_exit's fields for AMD's nested page fault, whose info2 is the address. */
#define ISA_SVM 2
#define SVM_NPF 0x400

static GArray *
list_segments (const KvsSurvey *survey, KvsRange range)
{
  guint n_segments;
  const KvsSegment *segments =
      kvs_reader_get_segments (kvs_trace_get_reader (survey->trace), &n_segments);
  GArray *indexes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < n_segments; i++)
    if (segments[i].n_events > 0 && segments[i].first_time < range.to &&
        segments[i].last_time >= range.from)
      g_array_append_val (indexes, i);
  return indexes;
}

static gboolean
parse_formats (const KvsSurvey *survey, const char *const *names, GPtrArray *formats,
               GError **error)
{
  const KvsRecording *recording = kvs_trace_get_recording (survey->trace);

  for (const char *const *name = names; *name; name++)
    {
      KvsFormat *format = kvs_schema_find (recording->schema, NULL, *name);

      if (!format || recording->event_counts[format->id] == 0)
        continue;
      if (!kvs_schema_parse (recording->schema, format, error))
        return FALSE;
      g_ptr_array_add (formats, format);
    }
  return TRUE;
}

static const KvsFormat *
find_format (const GPtrArray *formats, const KvsRecord *record)
{
  for (guint i = 0; i < formats->len; i++)
    if (((const KvsFormat *) formats->pdata[i])->id == record->type)
      return formats->pdata[i];
  return NULL;
}

static gboolean
give_up (KvsSurvey *survey, const char *why)
{
  g_free (survey->unread_events);
  survey->unread_events = g_strdup (why);
  return FALSE;
}

gboolean
kvs_survey_read_events (KvsSurvey *survey, KvsRange range, guint max_segments,
                        const char *const *names, KvsSampledEventFunc func, gpointer user_data)
{
  g_autoptr (GArray) segments = list_segments (survey, range);
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  g_autoptr (GError) error = NULL;
  const guint count = MIN (segments->len, max_segments);
  KvsSampledEvent event = { .schema = kvs_trace_get_recording (survey->trace)->schema };

  if (count > survey->n_segments_left)
    return give_up (survey, _ ("There are too many. Choose fewer vCPUs or a shorter range."));
  survey->n_segments_left -= count;
  if (!parse_formats (survey, names, formats, &error))
    return give_up (survey, error->message);
  for (guint i = 0; i < count; i++)
    {
      const guint segment = g_array_index (segments, guint, (guint64) i * segments->len / count);

      if (!kvs_job_check (survey->job, &error) ||
          !kvs_reader_read_segment (kvs_trace_get_reader (survey->trace), segment, batch, &error))
        return give_up (survey, error->message);
      for (event.record = batch->records; event.record < batch->records + batch->n_records;
           event.record++)
        if (event.record->type != KVS_RECORD_LOST && event.record->time >= range.from &&
            event.record->time < range.to)
          {
            event.format = find_format (formats, event.record);
            func (&event, user_data);
          }
    }
  return count == segments->len;
}

gboolean
kvs_sampled_event_is (const KvsSampledEvent *event, const char *name)
{
  return event->format && g_str_equal (event->format->name, name);
}

gboolean
kvs_sampled_event_is_of (const KvsSampledEvent *event, const KvsOwner *vcpu)
{
  return vcpu->tid < 0 ? event->record->tid < 0 : event->record->tid == vcpu->tid;
}

guint64
kvs_sampled_event_get (const KvsSampledEvent *event, const char *field)
{
  const KvsRawEvent raw = { .format = event->format,
                            .data = event->record->data,
                            .size = event->record->size,
                            .big_endian = event->schema->big_endian };

  return event->format ? kvs_raw_event_get (&raw, field) : KVS_ABSENT;
}

guint64
kvs_sampled_event_get_fault_page (const KvsSampledEvent *event)
{
  guint64 address = KVS_ABSENT;

  if (kvs_sampled_event_is (event, "kvm_page_fault"))
    address = kvs_sampled_event_get (event, "fault_address");
  else if (kvs_sampled_event_is (event, "kvm_guest_fault"))
    address = kvs_sampled_event_get (event, "ipa");
  else if (kvs_sampled_event_is (event, "kvm_page_fault_enter"))
    address = kvs_sampled_event_get (event, "ea");
  else if (kvs_sampled_event_is (event, "kvm_exit") &&
           kvs_sampled_event_get (event, "isa") == ISA_SVM &&
           kvs_sampled_event_get (event, "exit_reason") == SVM_NPF)
    address = kvs_sampled_event_get (event, "info2");
  return address == KVS_ABSENT ? KVS_ABSENT : address >> PAGE_BITS;
}

gboolean
kvs_survey_has_event (const KvsSurvey *survey, const char *name)
{
  const KvsRecording *recording = kvs_trace_get_recording (survey->trace);

  return kvs_recording_has_event (recording, kvs_schema_find (recording->schema, NULL, name));
}
