#include "input/tracing-data.h"

#include "base/limits.h"

#include <stdlib.h>

#define MAX_STRING 256
/* Recorders store the formats of what they recorded, or else those of the whole kernel. */
#define MAX_CHOSEN_SYSTEMS 24

gboolean
kvs_walk_read (KvsWalk *walk, void *buffer, gsize size)
{
  if (walk->overrun || kvs_source_read (walk->source, walk->offset, buffer, size) < size)
    {
      memset (buffer, 0, size);
      walk->overrun = TRUE;
      return FALSE;
    }
  walk->offset += size;
  return TRUE;
}

guint16
kvs_walk_u16 (KvsWalk *walk)
{
  guint8 bytes[2];

  kvs_walk_read (walk, bytes, sizeof bytes);
  return kvs_load16 (bytes, walk->big_endian);
}

guint32
kvs_walk_u32 (KvsWalk *walk)
{
  guint8 bytes[4];

  kvs_walk_read (walk, bytes, sizeof bytes);
  return kvs_load32 (bytes, walk->big_endian);
}

guint64
kvs_walk_u64 (KvsWalk *walk)
{
  guint8 bytes[8];

  kvs_walk_read (walk, bytes, sizeof bytes);
  return kvs_load64 (bytes, walk->big_endian);
}

char *
kvs_walk_string (KvsWalk *walk)
{
  char text[MAX_STRING];
  gsize size = kvs_source_read (walk->source, walk->offset, text, sizeof text);
  gsize length = strnlen (text, size);

  walk->overrun |= length == size;
  walk->offset += length + 1;
  return g_strndup (text, walk->overrun ? 0 : length);
}

KvsExtent
kvs_walk_skip (KvsWalk *walk, guint64 size)
{
  KvsExtent extent = { walk->offset, size };

  walk->overrun |= walk->offset > walk->source->size || size > walk->source->size - walk->offset;
  if (walk->overrun)
    return (KvsExtent){ 0 };
  walk->offset += size;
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
kvs_walk_bytes (KvsWalk *walk, guint64 size)
{
  KvsExtent extent = kvs_walk_skip (walk, size);
  GBytes *bytes = walk->overrun ? NULL : kvs_extent_load (walk->source, extent);

  walk->overrun = !bytes;
  return bytes;
}

gboolean
kvs_tracing_read_start (KvsWalk *walk, KvsTracingData *data, KvsRecording *recording)
{
  char magic[KVS_TRACING_MAGIC_SIZE];
  g_autofree char *version = NULL;
  guint8 order_and_long[2];

  kvs_walk_read (walk, magic, sizeof magic);
  version = kvs_walk_string (walk);
  g_strlcpy (data->version, version, sizeof data->version);
  kvs_walk_read (walk, order_and_long, sizeof order_and_long);
  walk->big_endian = recording->schema->big_endian = order_and_long[0] != 0;
  data->commit_size = recording->schema->long_size = order_and_long[1];
  data->page_size = kvs_walk_u32 (walk);

  return !walk->overrun && memcmp (magic, KVS_TRACING_MAGIC, sizeof magic) == 0 &&
         order_and_long[0] <= 1 && (order_and_long[1] == 4 || order_and_long[1] == 8);
}

static GBytes *
read_named_text (KvsWalk *walk, const char *expected_name)
{
  g_autofree char *name = kvs_walk_string (walk);

  walk->overrun |= !g_str_equal (name, expected_name);
  return kvs_walk_bytes (walk, kvs_walk_u64 (walk));
}

gboolean
kvs_tracing_read_page_layout (KvsWalk *walk, KvsTracingData *data)
{
  g_autoptr (GBytes) page = read_named_text (walk, "header_page");
  g_autoptr (GBytes) event = read_named_text (walk, "header_event");
  const char *text = page ? g_bytes_get_data (page, NULL) : NULL;
  const char *commit = text ? strstr (text, " commit;") : NULL;
  const char *size = commit ? strstr (commit, "size:") : NULL;
  long commit_size = size ? strtol (size + strlen ("size:"), NULL, 10) : 0;

  if (commit_size == 4 || commit_size == 8)
    data->commit_size = commit_size;
  return event != NULL;
}

static gboolean
read_formats (KvsWalk *walk, const char *system, KvsSchema *schema)
{
  guint32 count = kvs_walk_u32 (walk);

  walk->overrun |= count > KVS_MAX_EVENT_TYPES;
  for (guint32 i = 0; i < count && !walk->overrun; i++)
    {
      guint64 size = kvs_walk_u64 (walk);
      g_autoptr (GBytes) text = NULL;

      walk->overrun |= size > KVS_MAX_FORMAT_SIZE;
      text = kvs_walk_bytes (walk, size);
      /* A format that is not understood shows once one of its events is met. */
      if (text)
        kvs_schema_add_source (schema, system, g_bytes_get_data (text, NULL), size);
    }
  return !walk->overrun;
}

gboolean
kvs_tracing_read_ftrace_formats (KvsWalk *walk, KvsRecording *recording)
{
  return read_formats (walk, "ftrace", recording->schema);
}

gboolean
kvs_tracing_read_event_formats (KvsWalk *walk, KvsRecording *recording)
{
  guint32 n_systems = kvs_walk_u32 (walk);

  walk->overrun |= n_systems > KVS_MAX_EVENT_TYPES;
  recording->has_all_formats = n_systems > MAX_CHOSEN_SYSTEMS;
  for (guint32 i = 0; i < n_systems && !walk->overrun; i++)
    {
      g_autofree char *system = kvs_walk_string (walk);

      read_formats (walk, system, recording->schema);
    }
  return !walk->overrun;
}

gboolean
kvs_tracing_read_task_names (KvsWalk *walk, KvsRecording *recording)
{
  g_autoptr (GBytes) text = kvs_walk_bytes (walk, kvs_walk_u64 (walk));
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
kvs_tracing_read_sequence (KvsWalk *walk, KvsTracingData *data, KvsRecording *recording)
{
  kvs_tracing_read_page_layout (walk, data);
  kvs_tracing_read_ftrace_formats (walk, recording);
  kvs_tracing_read_event_formats (walk, recording);
  data->kallsyms = kvs_walk_skip (walk, kvs_walk_u32 (walk));
  data->printk = kvs_walk_skip (walk, kvs_walk_u32 (walk));
  return !walk->overrun;
}
