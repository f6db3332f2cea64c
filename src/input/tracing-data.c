#include "input/tracing-data.h"

#include "base/limits.h"

#include <stdlib.h>

#define MAX_STRING 256
/* Recorders store the formats of what they recorded, or else those of the whole kernel. */
#define MAX_CHOSEN_SYSTEMS 24

gboolean
kvs_file_cursor_read (KvsFileCursor *file_cursor, void *buffer, gsize size)
{
  if (file_cursor->overrun ||
      kvs_source_read (file_cursor->source, file_cursor->offset, buffer, size) < size)
    {
      memset (buffer, 0, size);
      file_cursor->overrun = TRUE;
      return FALSE;
    }
  file_cursor->offset += size;
  return TRUE;
}

guint16
kvs_file_cursor_u16 (KvsFileCursor *file_cursor)
{
  guint8 bytes[2];

  kvs_file_cursor_read (file_cursor, bytes, sizeof bytes);
  return kvs_load16 (bytes, file_cursor->big_endian);
}

guint32
kvs_file_cursor_u32 (KvsFileCursor *file_cursor)
{
  guint8 bytes[4];

  kvs_file_cursor_read (file_cursor, bytes, sizeof bytes);
  return kvs_load32 (bytes, file_cursor->big_endian);
}

guint64
kvs_file_cursor_u64 (KvsFileCursor *file_cursor)
{
  guint8 bytes[8];

  kvs_file_cursor_read (file_cursor, bytes, sizeof bytes);
  return kvs_load64 (bytes, file_cursor->big_endian);
}

char *
kvs_file_cursor_string (KvsFileCursor *file_cursor)
{
  char text[MAX_STRING];
  gsize size = kvs_source_read (file_cursor->source, file_cursor->offset, text, sizeof text);
  gsize length = strnlen (text, size);

  file_cursor->overrun |= length == size;
  file_cursor->offset += length + 1;
  return g_strndup (text, file_cursor->overrun ? 0 : length);
}

KvsExtent
kvs_file_cursor_skip (KvsFileCursor *file_cursor, guint64 size)
{
  KvsExtent extent = { .offset = file_cursor->offset, .size = size };

  file_cursor->overrun |= file_cursor->offset > file_cursor->source->size ||
                          size > file_cursor->source->size - file_cursor->offset;
  if (file_cursor->overrun)
    return (KvsExtent){ 0 };
  file_cursor->offset += size;
  return extent;
}

GBytes *
kvs_extent_load (const KvsSource *source, KvsExtent extent)
{
  g_autofree char *data = NULL;

  if (extent.size > MIN (source->size, KVS_MAX_SECTION_SIZE))
    return NULL;
  data = g_malloc (extent.size + 1);
  if (kvs_source_read (source, extent.offset, data, extent.size) < extent.size)
    return NULL;
  data[extent.size] = '\0';
  return g_bytes_new_take (g_steal_pointer (&data), extent.size);
}

GBytes *
kvs_file_cursor_bytes (KvsFileCursor *file_cursor, guint64 size)
{
  KvsExtent extent = kvs_file_cursor_skip (file_cursor, size);
  GBytes *bytes = file_cursor->overrun ? NULL : kvs_extent_load (file_cursor->source, extent);

  file_cursor->overrun = !bytes;
  return bytes;
}

gboolean
kvs_tracing_read_start (KvsFileCursor *file_cursor, KvsTracingData *data, KvsRecording *recording)
{
  char magic[KVS_TRACING_MAGIC_SIZE];
  g_autofree char *version = NULL;
  guint8 order_and_long[2];

  kvs_file_cursor_read (file_cursor, magic, sizeof magic);
  version = kvs_file_cursor_string (file_cursor);
  g_strlcpy (data->version, version, sizeof data->version);
  kvs_file_cursor_read (file_cursor, order_and_long, sizeof order_and_long);
  file_cursor->big_endian = recording->schema->big_endian = order_and_long[0] != 0;
  data->commit_size = recording->schema->long_size = order_and_long[1];
  data->page_size = kvs_file_cursor_u32 (file_cursor);

  return !file_cursor->overrun && memcmp (magic, KVS_TRACING_MAGIC, sizeof magic) == 0 &&
         order_and_long[0] <= 1 && (order_and_long[1] == 4 || order_and_long[1] == 8);
}

static GBytes *
read_named_text (KvsFileCursor *file_cursor, const char *expected_name)
{
  g_autofree char *name = kvs_file_cursor_string (file_cursor);

  file_cursor->overrun |= !g_str_equal (name, expected_name);
  return kvs_file_cursor_bytes (file_cursor, kvs_file_cursor_u64 (file_cursor));
}

gboolean
kvs_tracing_read_page_layout (KvsFileCursor *file_cursor, KvsTracingData *data)
{
  g_autoptr (GBytes) page = read_named_text (file_cursor, "header_page");
  g_autoptr (GBytes) event = read_named_text (file_cursor, "header_event");
  const char *text = page ? g_bytes_get_data (page, NULL) : NULL;
  const char *commit = text ? strstr (text, " commit;") : NULL;
  const char *size = commit ? strstr (commit, "size:") : NULL;
  long commit_size = size ? strtol (size + strlen ("size:"), NULL, 10) : 0;

  if (commit_size == 4 || commit_size == 8)
    data->commit_size = commit_size;
  return event != NULL;
}

static gboolean
read_formats (KvsFileCursor *file_cursor, const char *system, KvsSchema *schema)
{
  guint32 count = kvs_file_cursor_u32 (file_cursor);

  file_cursor->overrun |= count > KVS_MAX_EVENT_TYPES;
  for (guint32 i = 0; i < count && !file_cursor->overrun; i++)
    {
      guint64 size = kvs_file_cursor_u64 (file_cursor);
      g_autoptr (GBytes) text = NULL;

      file_cursor->overrun |= size > KVS_MAX_FORMAT_SIZE;
      text = kvs_file_cursor_bytes (file_cursor, size);
      /* A bad format is reported later, if one of its events occurs. */
      if (text)
        kvs_schema_add_source (schema, system, g_bytes_get_data (text, NULL), size);
    }
  return !file_cursor->overrun;
}

gboolean
kvs_tracing_read_ftrace_formats (KvsFileCursor *file_cursor, KvsRecording *recording)
{
  return read_formats (file_cursor, "ftrace", recording->schema);
}

gboolean
kvs_tracing_read_event_formats (KvsFileCursor *file_cursor, KvsRecording *recording)
{
  guint32 n_systems = kvs_file_cursor_u32 (file_cursor);

  file_cursor->overrun |= n_systems > KVS_MAX_EVENT_TYPES;
  recording->has_all_formats = n_systems > MAX_CHOSEN_SYSTEMS;
  for (guint32 i = 0; i < n_systems && !file_cursor->overrun; i++)
    {
      g_autofree char *system = kvs_file_cursor_string (file_cursor);

      read_formats (file_cursor, system, recording->schema);
    }
  return !file_cursor->overrun;
}

gboolean
kvs_tracing_read_task_names (KvsFileCursor *file_cursor, KvsRecording *recording)
{
  g_autoptr (GBytes) text = kvs_file_cursor_bytes (file_cursor, kvs_file_cursor_u64 (file_cursor));
  const char *line = text ? g_bytes_get_data (text, NULL) : NULL;

  while (line && *line && g_hash_table_size (recording->tasks) < KVS_MAX_THREADS)
    {
      const char *end = strchrnul (line, '\n');
      char *rest;
      long tid = g_ascii_isdigit (*line) ? strtol (line, &rest, 10) : 0;

      if (tid > 0 && tid <= KVS_MAX_THREAD_ID && *rest == ' ')
        {
          g_autofree char *name = g_strndup (rest + 1, end - rest - 1);

          kvs_recording_set_task (recording, (gint32) tid, KVS_UNKNOWN,
                                  g_str_equal (name, "<...>") ? NULL : name);
        }
      line = end + (*end != '\0');
    }
  return text != NULL;
}

gboolean
kvs_tracing_read_sequence (KvsFileCursor *file_cursor, KvsTracingData *data,
                           KvsRecording *recording)
{
  kvs_tracing_read_page_layout (file_cursor, data);
  kvs_tracing_read_ftrace_formats (file_cursor, recording);
  kvs_tracing_read_event_formats (file_cursor, recording);
  data->kallsyms = kvs_file_cursor_skip (file_cursor, kvs_file_cursor_u32 (file_cursor));
  data->printk = kvs_file_cursor_skip (file_cursor, kvs_file_cursor_u32 (file_cursor));
  return !file_cursor->overrun;
}
