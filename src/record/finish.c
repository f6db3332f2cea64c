#include "record/finish.h"

#include "arch/arch.h"
#include "base/error.h"
#include "input/reader.h"
#include "input/tracedat/vm-map.h"
#include "record/add-option.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* Collects the threads that logged an exit or an entry. */
typedef struct
{
  gboolean *is_exit_or_entry; /* by type */
  GHashTable *vcpus;
  GMutex lock;
} VcpuSearch;

static gboolean
find_vcpus (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  VcpuSearch *search = user_data;
  gint32 previous = KVS_UNKNOWN;

  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    if (record->tid != previous && kvs_record_is_event (record) &&
        search->is_exit_or_entry[record->type])
      {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->lock);

        g_hash_table_add (search->vcpus, GINT_TO_POINTER (previous = record->tid));
      }
  return TRUE;
}

static GHashTable *
scan_for_vcpus (KvsReader *reader, KvsJob *job, GError **error)
{
  const KvsSchema *schema = kvs_reader_get_recording (reader)->schema;
  g_autofree gboolean *is_exit_or_entry = g_new0 (gboolean, KVS_N_EVENT_TYPES);
  g_autoptr (GHashTable) vcpus = g_hash_table_new (NULL, NULL);
  VcpuSearch search = { .is_exit_or_entry = is_exit_or_entry, .vcpus = vcpus };
  gboolean scanned;

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (const KvsProbe *probe = (*arch)->probes; probe < (*arch)->probes + (*arch)->n_probes;
         probe++)
      {
        const KvsFormat *format = kvs_schema_find (schema, probe->system, probe->event);

        if (format && (probe->role == KVS_ROLE_EXIT || probe->role == KVS_ROLE_ENTRY))
          is_exit_or_entry[format->id] = TRUE;
      }
  g_mutex_init (&search.lock);
  scanned = kvs_reader_scan (reader, find_vcpus, &search, job, error);
  g_mutex_clear (&search.lock);
  return scanned ? g_steal_pointer (&vcpus) : NULL;
}

static void
tell_result (const KvsFinish *finish, const KvsRecording *recording, guint n_vcpus)
{
  const KvsRecordOptions *options = finish->options;

  if (finish->buffer_kib == 0)
    kvs_record_report_progress (options, _ ("Wrote %s. Events: %" PRIu64 ", vCPUs: %u, VMs: %u."),
                                finish->name, recording->n_events, n_vcpus,
                                g_hash_table_size (recording->process_names));
  else
    kvs_record_report_progress (
        options, _ ("Wrote %s. Events: %" PRIu64 ", lost: %" PRIu64 ", vCPUs: %u, VMs: %u."),
        finish->name, recording->n_events, recording->n_lost, n_vcpus,
        g_hash_table_size (recording->process_names));
  if (finish->buffer_kib && (recording->n_lost || recording->losses->len))
    kvs_record_report_progress (
        options,
        _ ("Events were lost, because a buffer of %u KiB per CPU filled up. Use a "
           "larger --buffer-size, a faster disk or --pid."),
        finish->buffer_kib);
  if (n_vcpus == 0)
    kvs_record_report_progress (options,
                                _ ("No vCPU entered or left its guest during the recording. Is the "
                                   "VM running, and with KVM?"));
  for (guint i = 0; i < recording->notes->len; i++)
    {
      const KvsNote *note = recording->notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE)
        kvs_record_report_progress (options, "%s", note->display_text);
    }
}

/* The recording is kept even without its VM map. */
gboolean
kvs_finish_recording (const KvsFinish *finish, KvsDestination *destination, KvsJob *job,
                      GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (KvsReader) reader =
      kvs_reader_open (destination->draft, &(KvsOpenOptions){ 0 }, job, &failure);
  g_autoptr (GHashTable) vcpus = reader ? scan_for_vcpus (reader, job, &failure) : NULL;
  g_autoptr (GBytes) map = NULL;
  KvsRecording *recording;

  if (!vcpus)
    {
      destination->keeps_draft = g_file_test (destination->draft, G_FILE_TEST_EXISTS);
      return kvs_fail (error, KVS_ERROR_UNREADABLE,
                       _ ("Cannot read what trace-cmd wrote to %s: %s"), destination->draft,
                       failure->message);
    }
  recording = kvs_reader_get_recording (reader);
  kvs_vm_watch_describe (finish->vm_watch, vcpus, recording);
  recording->mark = finish->mark;
  if (finish->tsc_watch)
    kvs_tsc_watch_describe (finish->tsc_watch, recording);
  map = kvs_vm_map_format (recording);
  if (!kvs_tracedat_add_option (destination->draft, KVS_OPTION_VM_MAP, map, &failure))
    kvs_record_report_progress (finish->options,
                                _ ("The file will not say which VM each vCPU belongs to: %s"),
                                failure->message);
  if (!kvs_destination_commit (destination, error))
    return FALSE;
  tell_result (finish, recording, g_hash_table_size (vcpus));
  return TRUE;
}
