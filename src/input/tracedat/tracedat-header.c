#include "input/tracedat/tracedat-header.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/tracedat/tracedat-options.h"
#include "input/tracedat/tracedat-salvage.h"

#include <glib/gi18n.h>

#define MAX_OPTION_SECTIONS 4096
#define V6_TAG_SIZE 10

static gboolean
fail_latency (GError **error)
{
  return kvs_fail (
      error, KVS_ERROR_UNREADABLE,
      _ ("It holds a latency tracer’s text and no events. Record without the -p option."));
}

static gboolean
has_tag (KvsFileCursor *file_cursor, const char *tag)
{
  KvsFileCursor ahead = *file_cursor;
  char text[V6_TAG_SIZE];

  if (!kvs_file_cursor_read (&ahead, text, sizeof text) || memcmp (text, tag, sizeof text) != 0)
    return FALSE;
  *file_cursor = ahead;
  return TRUE;
}

static gboolean
read_v6_options (KvsTracedat *self, KvsFileCursor *file_cursor, GError **error)
{
  for (guint16 id = kvs_file_cursor_u16 (file_cursor); id != KVS_OPTION_DONE;
       id = kvs_file_cursor_u16 (file_cursor))
    {
      g_autoptr (GBytes) bytes =
          kvs_file_cursor_bytes (file_cursor, kvs_file_cursor_u32 (file_cursor));
      KvsCursor option;

      if (!bytes)
        return kvs_tracedat_fail_header (error);
      option = kvs_cursor_for_bytes (bytes, file_cursor->big_endian);
      if (!kvs_tracedat_read_option (self, id, &option, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_v6_cpus (KvsTracedat *self, KvsFileCursor *file_cursor, guint buffer, GError **error)
{
  KvsRecording *recording = self->base.recording;
  KvsCpuData cpu = { .buffer = buffer, .page_size = self->tracing.page_size };
  gboolean is_first_with_data = self->cpus->len == 0;
  g_autoptr (GBytes) clock = NULL;
  guint64 clock_size;

  for (; cpu.cpu < (gint32) recording->n_cpus; cpu.cpu++)
    {
      cpu.extent.offset = kvs_file_cursor_u64 (file_cursor);
      cpu.extent.size = kvs_file_cursor_u64 (file_cursor);
      if (file_cursor->overrun)
        return kvs_tracedat_fail_header (error);
      if (!kvs_tracedat_add_cpu (self, cpu, error))
        return FALSE;
    }
  clock_size = self->has_clock_option && is_first_with_data ? kvs_file_cursor_u64 (file_cursor) : 0;
  if (clock_size > 0 && clock_size < self->tracing.page_size)
    clock = kvs_file_cursor_bytes (file_cursor, clock_size);
  if (clock)
    {
      g_free (recording->clock);
      recording->clock = kvs_clock_parse_name (g_bytes_get_data (clock, NULL));
    }
  return TRUE;
}

static gboolean
read_v6 (KvsTracedat *self, KvsFileCursor *file_cursor, GError **error)
{
  KvsRecording *recording = self->base.recording;

  kvs_tracing_read_sequence (file_cursor, &self->tracing, recording);
  kvs_tracing_read_task_names (file_cursor, recording);
  recording->n_cpus = kvs_file_cursor_u32 (file_cursor);
  if (file_cursor->overrun)
    return kvs_tracedat_fail_header (error);
  if (recording->n_cpus > KVS_MAX_CPUS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more CPUs than the limit of %d."),
                     KVS_MAX_CPUS);
  if (!kvs_tracedat_add_buffer (self, "", error) ||
      (has_tag (file_cursor, "options  ") && !read_v6_options (self, file_cursor, error)))
    return FALSE;
  if (has_tag (file_cursor, "latency  "))
    return fail_latency (error);
  if (!has_tag (file_cursor, "flyrecord"))
    return kvs_tracedat_fail_header (error);
  if (!read_v6_cpus (self, file_cursor, 0, error))
    return FALSE;

  for (guint i = 0; i < self->v6_buffers->len; i++)
    {
      KvsFileCursor instance =
          kvs_tracedat_cursor_at (self, g_array_index (self->v6_buffers, guint64, i));

      if (!has_tag (&instance, "flyrecord"))
        kvs_notes_add (recording->notes, KVS_NOTE_DAMAGE,
                       N_ ("The file is truncated or damaged: all of the buffer “%s” is missing."),
                       (const char *) recording->buffer_names->pdata[i + 1]);
      else if (!read_v6_cpus (self, &instance, i + 1, error))
        return FALSE;
    }
  return TRUE;
}

/* Follows the chain of option sections. @is_whole tells whether it came to its end. */
static gboolean
read_v7_options (KvsTracedat *self, guint64 offset, gboolean *is_whole, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  *is_whole = FALSE;
  while (g_hash_table_add (seen, g_memdup2 (&offset, sizeof offset)) &&
         g_hash_table_size (seen) < MAX_OPTION_SECTIONS)
    {
      g_autoptr (GBytes) section = kvs_tracedat_load_section (self, offset, KVS_OPTION_DONE);
      KvsCursor cursor, option;
      guint16 id;

      if (!section)
        break;
      cursor = kvs_cursor_for_bytes (section, self->base.recording->schema->big_endian);
      do
        {
          id = kvs_cursor_u16 (&cursor);
          option = (KvsCursor){ .left = kvs_cursor_u32 (&cursor), .big_endian = cursor.big_endian };
          option.at = kvs_cursor_take (&cursor, option.left);
          if (cursor.overrun)
            return TRUE;
          if (!kvs_tracedat_read_option (self, id, &option, error))
            return FALSE;
        }
      while (id != KVS_OPTION_DONE);

      offset = kvs_cursor_u64 (&option);
      if (offset == 0)
        {
          *is_whole = !option.overrun;
          break;
        }
    }
  return TRUE;
}

static gboolean
read_v7_section (KvsTracedat *self, KvsOption id)
{
  g_autoptr (GBytes) bytes = kvs_tracedat_load_section (self, self->sections[id], id);
  KvsSource source = { .fd = -1 };
  KvsRecording *recording = self->base.recording;
  KvsFileCursor file_cursor = { .source = &source,
                                .offset = 0,
                                .big_endian = recording->schema->big_endian };

  if (!bytes)
    return self->sections[id] == 0;
  source.memory = g_bytes_get_data (bytes, NULL);
  source.size = g_bytes_get_size (bytes);
  if (id == KVS_OPTION_HEADER_INFO)
    return kvs_tracing_read_page_layout (&file_cursor, &self->tracing);
  if (id == KVS_OPTION_FTRACE_EVENTS)
    return kvs_tracing_read_ftrace_formats (&file_cursor, recording);
  if (id == KVS_OPTION_EVENT_FORMATS)
    return kvs_tracing_read_event_formats (&file_cursor, recording);
  return kvs_tracing_read_task_names (&file_cursor, recording);
}

static gboolean
read_codec (KvsTracedat *self, KvsFileCursor *file_cursor, GError **error)
{
  g_autofree char *name = kvs_file_cursor_string (file_cursor);

  g_free (kvs_file_cursor_string (file_cursor)); /* its version */
  if (file_cursor->overrun)
    return kvs_tracedat_fail_header (error);
  if (g_str_equal (name, "zstd"))
    self->codec = KVS_CODEC_ZSTD;
  else if (g_str_equal (name, "zlib"))
    self->codec = KVS_CODEC_ZLIB;
  else if (*name && !g_str_equal (name, "none"))
    return kvs_fail (error, KVS_ERROR_DECLINED,
                     _ ("The trace.dat uses the unknown compression “%s”."), name);
  return TRUE;
}

static gboolean
read_v7 (KvsTracedat *self, KvsFileCursor *file_cursor, GError **error)
{
  KvsRecording *recording = self->base.recording;
  gboolean is_whole, has_formats, has_rest;

  self->is_v7 = TRUE;
  if (!read_codec (self, file_cursor, error) ||
      !read_v7_options (self, kvs_file_cursor_u64 (file_cursor), &is_whole, error))
    return FALSE;
  if (is_whole && self->sections[KVS_OPTION_BUFFER_TEXT] && self->cpus->len == 0)
    return fail_latency (error);
  if ((!is_whole || recording->buffer_names->len == 0) &&
      !kvs_tracedat_salvage (self, file_cursor->offset, error))
    return FALSE;
  if (!is_whole && self->cpus->len == 0)
    return kvs_tracedat_fail_header (error);

  has_formats = read_v7_section (self, KVS_OPTION_EVENT_FORMATS);
  if (!has_formats && recording->schema->formats->len == 0)
    return kvs_tracedat_fail_header (error);
  has_rest = read_v7_section (self, KVS_OPTION_HEADER_INFO);
  has_rest &= read_v7_section (self, KVS_OPTION_FTRACE_EVENTS);
  has_rest &= read_v7_section (self, KVS_OPTION_CMDLINES);
  if (!has_formats || !has_rest)
    kvs_notes_add (
        recording->notes, KVS_NOTE_DAMAGE,
        N_ ("Part of the header is damaged: some event formats or task names are missing."));
  return TRUE;
}

gboolean
kvs_tracedat_read_header (KvsTracedat *self, GError **error)
{
  static const char *const codec_names[] = {
    [KVS_CODEC_NONE] = "plain",
    [KVS_CODEC_ZSTD] = "zstd",
    [KVS_CODEC_ZLIB] = "zlib",
  };
  KvsRecording *recording = self->base.recording;
  KvsFileCursor file_cursor = { .source = self->base.source };
  const char *version = self->tracing.version;

  if (!kvs_tracing_read_start (&file_cursor, &self->tracing, recording))
    return kvs_tracedat_fail_header (error);
  if (!g_str_equal (version, "6") && !g_str_equal (version, "7"))
    return kvs_fail (error, KVS_ERROR_DECLINED, _ ("The trace.dat has the unknown version “%s”."),
                     version);
  if (!(g_str_equal (version, "6") ? read_v6 (self, &file_cursor, error)
                                   : read_v7 (self, &file_cursor, error)))
    return FALSE;

  recording->variant = g_strdup_printf ("v%s, %s", version, codec_names[self->codec]);
  recording->conversion = self->clock.conversion;
  recording->in_ticks =
      kvs_clock_counts_ticks (recording->clock) && !recording->conversion.multiplier;
  if (recording->conversion.multiplier)
    recording->tsc_khz = (G_GUINT64_CONSTANT (1000000) << recording->conversion.shift) /
                         recording->conversion.multiplier;
  recording->schema->long_size = self->tracing.commit_size;
  return TRUE;
}
