/* Runs a reader alone, and checks what it promises to the layers above. Without the loader and the
 * helper process, a run takes well under a millisecond. */

#include "arch/arch.h"
#include "base/limits.h"
#include "fuzz/targets.h"
#include "input/reader.h"
#include "input/text/grammar.h"

#include <stdatomic.h>
#include <string.h>

static void
check_record (const KvsRecord *record)
{
  g_assert_cmpuint (record->type, <, KVS_N_RECORD_TYPES);
  g_assert_true (record->cpu >= KVS_UNKNOWN && record->cpu < KVS_MAX_CPUS);
  if (record->type == KVS_RECORD_LOST)
    return;
  g_assert_true (record->time >= -KVS_MAX_TIME && record->time < KVS_MAX_TIME);
  g_assert_true (record->tid <= KVS_MAX_THREAD_ID && record->pid <= KVS_MAX_THREAD_ID);
  g_assert_cmpint (record->pid, >=, KVS_UNKNOWN);
  /* The sanitizer checks that the data and its slack can be read. */
  if (kvs_record_is_event (record))
    g_free (g_memdup2 (record->data, record->size + KVS_RECORD_SLACK));
}

static gboolean
check_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  _Atomic guint64 *n_events = user_data;

  for (guint i = 0; i < batch->n_records; i++)
    {
      check_record (&batch->records[i]);
      *n_events += kvs_record_is_event (&batch->records[i]);
    }
  return TRUE;
}

/* The list of events reads each segment again, and must find what the scan found. */
static void
check_segments (KvsReader *reader)
{
  const KvsRecording *recording = kvs_reader_get_recording (reader);
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  _Atomic guint64 n_events = 0;
  guint n_segments;
  const KvsSegment *segments = kvs_reader_get_segments (reader, &n_segments);

  for (guint i = 0; i < n_segments; i++)
    {
      g_assert_cmpuint (segments[i].buffer, <, recording->buffer_names->len);
      g_assert_true (kvs_reader_read_segment (reader, i, batch, NULL));
      check_batch (0, batch, &n_events, NULL);
    }
  g_assert_true (n_events == recording->n_events);
}

static void
check_notes (const KvsNotes *notes)
{
  for (guint i = 0; i < notes->len; i++)
    {
      const KvsNote *note = notes->pdata[i];

      g_assert_true (g_utf8_validate (note->display_text, -1, NULL));
      g_assert_null (strchr (note->display_text, '\033'));
    }
}

static void
load_sections (KvsReader *reader)
{
  static const KvsSection sections[] = { KVS_SECTION_KALLSYMS, KVS_SECTION_PRINTK };

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    g_bytes_unref (kvs_reader_load_section (reader, sections[i]));
}

/* Compiling the patterns of all other events too would take most of a run. */
static GPtrArray *
find_mentioned_events (const KvsTextGrammar *grammar, GBytes *input)
{
  GPtrArray *events = g_ptr_array_new ();
  gsize size;
  const void *text = g_bytes_get_data (input, &size);

  for (gsize i = 0; i < grammar->n_events && size > 0; i++)
    if (memmem (text, size, grammar->events[i]->name, strlen (grammar->events[i]->name)))
      g_ptr_array_add (events, (gpointer) grammar->events[i]);
  return events;
}

static gboolean
read_with (GBytes *input, const KvsTextGrammar *grammar)
{
  const KvsOpenOptions options = { .text_grammar = grammar };
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsReader) reader = kvs_reader_open_bytes (input, &options, NULL, &error);
  _Atomic guint64 n_events = 0;
  gboolean is_read = reader && kvs_reader_scan (reader, check_batch, &n_events, NULL, &error);

  g_assert_true (is_read == !error);
  if (!is_read)
    return FALSE;
  g_assert_true (n_events == kvs_reader_get_recording (reader)->n_events);
  check_segments (reader);
  check_notes (kvs_reader_get_recording (reader)->notes);
  load_sections (reader);
  return TRUE;
}

gboolean
kvs_fuzz_read_binary (GBytes *input)
{
  return read_with (input, NULL);
}

gboolean
kvs_fuzz_read_text (GBytes *input)
{
  KvsTextGrammar grammar = *kvs_arch_get_text_grammar ();
  g_autoptr (GPtrArray) events = find_mentioned_events (&grammar, input);

  grammar.events = (const KvsTextEvent *const *) events->pdata;
  grammar.n_events = events->len;
  return read_with (input, &grammar);
}
