#include "records.h"

#include "input/reader.h"
#include "support/support.h"

static gboolean
skip_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  return TRUE;
}

void
kvs_test_for_each_record (const char *path, KvsTestRecordFunc func, gpointer user_data)
{
  const KvsOpenOptions options = { .text_grammar = kvs_arch_get_text_grammar () };
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsReader) reader = kvs_reader_open (path, &options, NULL, &error);
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  const KvsSchema *schema;
  guint n_segments;

  g_assert_no_error (error);
  g_assert_true (kvs_reader_scan (reader, skip_batch, NULL, NULL, &error));
  schema = kvs_reader_get_recording (reader)->schema;
  kvs_reader_get_segments (reader, &n_segments);
  for (guint segment = 0; segment < n_segments; segment++)
    {
      g_assert_true (kvs_reader_read_segment (reader, segment, batch, &error));
      for (guint i = 0; i < batch->n_records; i++)
        {
          KvsFormat *format = kvs_schema_get (schema, batch->records[i].type);

          if (!format)
            continue;
          g_assert_true (kvs_schema_parse (schema, format, &error));
          func (schema, format, &batch->records[i], user_data);
        }
    }
}

const char *
kvs_test_write_events (const char *lines)
{
  g_auto (GStrv) events = g_strsplit (lines, "\n", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; events[i]; i++)
    g_string_append_printf (text, " vmm-101 [000] 1.%06u: %s\n", 10 * i, events[i]);
  return kvs_test_write ("events.txt", text->str, -1);
}
