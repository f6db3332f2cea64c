/* Takes what libtracecmd reads in the helper process (helper/libtracecmd.c) into a spool. */

#include "input/tracedat/libtracecmd-reader.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/helper.h"
#include "input/protocol.h"
#include "input/reader-private.h"
#include "input/spool.h"
#include "input/tracedat/tracedat-clock.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define TIMEOUT_MS 60000

typedef struct
{
  KvsRecording *recording;
  KvsSpool *spool;
  guint64 n_records;
  guint64 n_invalid;
  gboolean has_ended;
} Import;

static void
take_header (KvsRecording *recording, GVariant *payload)
{
  const char *clock, *uname;
  gboolean is_converted;

  g_variant_get (payload, "(buub^&ay^&ay)", &recording->schema->big_endian,
                 &recording->schema->long_size, &recording->n_cpus, &is_converted, &clock, &uname);
  recording->n_cpus = MIN (recording->n_cpus, KVS_MAX_CPUS);
  g_free (recording->clock);
  recording->clock = kvs_clock_parse_name (clock);
  recording->in_ticks = kvs_clock_counts_ticks (recording->clock) && !is_converted;
  kvs_recording_set_uname (recording, uname);
}

static void
take_format (KvsSchema *schema, GVariant *payload)
{
  g_autoptr (GVariant) layout = NULL;
  const char *system, *name;
  guint id, text_offset;
  KvsFormat *format;

  g_variant_get (payload, "(uu^&ay^&ay@" KVS_LAYOUT_TYPE ")", &id, &text_offset, &system, &name,
                 &layout);
  format = kvs_schema_add (schema, id, system, name);
  if (format)
    {
      format->text_offset = text_offset;
      kvs_format_take_layout (format, layout);
    }
}

static gboolean
take_records (Import *import, GVariant *payload, GError **error)
{
  KvsCursor cursor = { .at = g_variant_get_data (payload), .left = g_variant_get_size (payload) };
  guint buffer = MAX (import->recording->buffer_names->len, 1) - 1;
  KvsRecord record;

  while (kvs_record_deserialize (&cursor, &record))
    {
      if (kvs_record_is_event (&record) &&
          (!kvs_schema_get (import->recording->schema, record.type) ||
           (guint32) record.tid > KVS_MAX_THREAD_ID || (guint64) record.time >= KVS_MAX_TIME))
        {
          record = (KvsRecord){ .type = KVS_RECORD_LOST, .cpu = record.cpu };
          import->n_invalid++;
        }
      if (!kvs_spool_append (import->spool, buffer, &record, error))
        return FALSE;
      import->n_records += kvs_record_is_event (&record);
    }
  return TRUE;
}

static gboolean
take_delivery (Import *import, GVariant *message, GError **error)
{
  static const char *const payload_types[] = {
    [KVS_TRACECMD_HEADER] = KVS_HEADER_TYPE,
    [KVS_TRACECMD_FORMAT] = (KVS_TRACECMD_FORMAT_TYPE),
    [KVS_TRACECMD_BUFFER] = "ay",
    [KVS_TRACECMD_TASK] = "(iay)",
    [KVS_TRACECMD_RECORDS] = "ay",
    [KVS_TRACECMD_END] = "()",
  };
  g_autoptr (GVariant) payload = NULL;
  const char *name;
  guint kind;
  gint32 tid;

  g_variant_get (message, KVS_TRACECMD_MESSAGE_TYPE, &kind, &payload);
  if (kind >= G_N_ELEMENTS (payload_types) ||
      !g_variant_is_of_type (payload, G_VARIANT_TYPE (payload_types[kind])))
    return TRUE;
  switch ((KvsTracecmdMessage) kind)
    {
    case KVS_TRACECMD_HEADER:
      take_header (import->recording, payload);
      break;
    case KVS_TRACECMD_FORMAT:
      take_format (import->recording->schema, payload);
      break;
    case KVS_TRACECMD_BUFFER:
      g_ptr_array_add (import->recording->buffer_names, g_variant_dup_bytestring (payload, NULL));
      break;
    case KVS_TRACECMD_TASK:
      g_variant_get (payload, "(i^&ay)", &tid, &name);
      kvs_recording_set_task (import->recording, tid, KVS_UNKNOWN, name);
      break;
    case KVS_TRACECMD_RECORDS:
      return take_records (import, payload, error);
    case KVS_TRACECMD_END:
      import->has_ended = TRUE;
      break;
    }
  return TRUE;
}

/* libtracecmd does not tell these, and reads a truncated file in silence. */
static void
add_known_facts (KvsRecording *recording, const KvsReader *known)
{
  GHashTableIter iter;
  gpointer id, value;

  recording->has_all_formats = known->recording->has_all_formats;
  recording->n_expected = known->recording->n_expected;
  recording->in_ticks = known->recording->in_ticks;
  recording->tsc_khz = known->recording->tsc_khz;
  recording->trace_id = known->recording->trace_id;
  recording->host = known->recording->host;
  recording->conversion = known->recording->conversion;
  g_array_unref (recording->guests);
  recording->guests = g_array_ref (known->recording->guests);
  g_array_unref (recording->tsc_offsets);
  recording->tsc_offsets = g_array_ref (known->recording->tsc_offsets);
  for (g_hash_table_iter_init (&iter, known->recording->tasks);
       g_hash_table_iter_next (&iter, &id, &value);)
    kvs_recording_set_task (recording, GPOINTER_TO_INT (id), ((KvsTask *) value)->pid,
                            ((KvsTask *) value)->name);
  for (g_hash_table_iter_init (&iter, known->recording->process_names);
       g_hash_table_iter_next (&iter, &id, &value);)
    kvs_recording_set_process_name (recording, GPOINTER_TO_INT (id), value);
  if (known->missing_bytes > 0 || kvs_notes_have_damage (known->recording->notes))
    kvs_notes_add (recording->notes, KVS_NOTE_DAMAGE,
                   N_ ("The file is truncated or damaged. Without --reader, kvmscope says how much "
                       "is missing."));
}

KvsReader *
kvs_libtracecmd_open (const KvsSource *source, const KvsReader *known, KvsJob *job, GError **error)
{
  static const char *const arguments[] = { "libtracecmd", NULL };
  g_autoptr (KvsRecording) recording = kvs_recording_new ("trace.dat");
  g_autoptr (KvsSpool) spool = kvs_spool_new (error);
  g_autoptr (KvsHelper) helper = spool ? kvs_helper_start (arguments, source->fd, error) : NULL;
  Import import = { .recording = recording, .spool = spool };

  if (!helper)
    return NULL;
  kvs_job_begin (job, _ ("Reading with libtracecmd"), known ? known->recording->n_expected : 0);
  while (!import.has_ended)
    {
      g_autoptr (GVariant) message = kvs_message_receive (
          kvs_helper_get_socket (helper), KVS_TRACECMD_MESSAGE_TYPE, TIMEOUT_MS, job);
      guint64 n_before = import.n_records;

      if (!message)
        break;
      if (!take_delivery (&import, message, error))
        return NULL;
      kvs_job_advance (job, import.n_records - n_before);
    }
  if (!kvs_job_check (job, error))
    return NULL;
  if (!import.has_ended && import.n_records == 0)
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     _ ("libtracecmd cannot read it: it is damaged, or newer than the library."));
      return NULL;
    }

  recording->variant = g_strdup ("libtracecmd");
  if (known)
    add_known_facts (recording, known);
  if (!import.has_ended || import.n_invalid > 0)
    kvs_notes_add (
        recording->notes, KVS_NOTE_DAMAGE,
        N_ ("The file is damaged: libtracecmd could read only %" PRIu64 " of its events."),
        import.n_records);
  return kvs_spool_finish (spool, g_steal_pointer (&recording), error);
}
