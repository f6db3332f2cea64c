#include "input/tracedat/tracedat-file.h"

#include "base/error.h"
#include "base/limits.h"

#include <glib/gi18n.h>

#define MIN_PAGE_SIZE 64
#define SECTION_IS_COMPRESSED 1

gboolean
kvs_tracedat_fail_header (GError **error)
{
  return kvs_fail (
      error, KVS_ERROR_UNREADABLE,
      _ ("The trace.dat is truncated or damaged in its header, so no event can be read."));
}

KvsFileCursor
kvs_tracedat_cursor_at (const KvsTracedat *self, guint64 offset)
{
  return (KvsFileCursor){ .source = self->base.source,
                          .offset = offset,
                          .big_endian = self->base.recording->schema->big_endian };
}

gboolean
kvs_tracedat_add_buffer (KvsTracedat *self, const char *name, GError **error)
{
  GPtrArray *names = self->base.recording->buffer_names;

  if (names->len == KVS_MAX_BUFFERS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more buffers than the limit of %d."),
                     KVS_MAX_BUFFERS);
  g_ptr_array_add (names, g_strdup (name));
  return TRUE;
}

gboolean
kvs_tracedat_add_cpu (KvsTracedat *self, KvsCpuData cpu, GError **error)
{
  KvsReader *reader = &self->base;
  guint64 file_size = reader->source->size;
  guint64 room = file_size - MIN (cpu.extent.offset, file_size);

  if (cpu.extent.size == 0)
    return TRUE;
  if (cpu.cpu < 0 || cpu.cpu >= KVS_MAX_CPUS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more CPUs than the limit of %d."),
                     KVS_MAX_CPUS);
  if (cpu.page_size < MIN_PAGE_SIZE || cpu.page_size > KVS_MAX_PAGE_SIZE)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("Its page size of %u bytes is damaged, or beyond the limit of %d."),
                     cpu.page_size, KVS_MAX_PAGE_SIZE);
  if (cpu.extent.size > room)
    {
      reader->missing_bytes += cpu.extent.size - room;
      /* An offset far beyond the file would wrap around when it is added to. */
      cpu.extent = (KvsExtent){ .offset = file_size - room, .size = room };
      cpu.is_cut = TRUE;
    }
  reader->data_size += cpu.extent.size;
  /* CPUs that share pages would count events twice. */
  if (reader->data_size > file_size || cpu.extent.offset == 0 || self->cpus->len > file_size)
    return kvs_tracedat_fail_header (error);
  g_array_append_val (self->cpus, cpu);
  return TRUE;
}

gboolean
kvs_tracedat_read_section_header (const KvsTracedat *self, guint64 offset, KvsSectionHeader *header)
{
  KvsFileCursor file_cursor = kvs_tracedat_cursor_at (self, offset);

  header->id = kvs_file_cursor_u16 (&file_cursor);
  header->is_compressed = kvs_file_cursor_u16 (&file_cursor) & SECTION_IS_COMPRESSED;
  kvs_file_cursor_u32 (&file_cursor); /* its description */
  header->content.size = kvs_file_cursor_u64 (&file_cursor);
  header->content.offset = file_cursor.offset;
  return offset > 0 && !file_cursor.overrun;
}

GBytes *
kvs_tracedat_load_section (const KvsTracedat *self, guint64 offset, KvsOption id)
{
  g_autoptr (GBytes) compressed = NULL;
  g_autofree guint8 *data = NULL;
  KvsSectionHeader header;
  guint32 compressed_size, size;
  KvsFileCursor file_cursor;

  if (!kvs_tracedat_read_section_header (self, offset, &header) || header.id != id)
    return NULL;
  if (!header.is_compressed)
    return kvs_extent_load (self->base.source, header.content);

  file_cursor = kvs_tracedat_cursor_at (self, header.content.offset);
  compressed_size = kvs_file_cursor_u32 (&file_cursor);
  size = kvs_file_cursor_u32 (&file_cursor);
  compressed = kvs_file_cursor_bytes (&file_cursor, compressed_size);
  if (!compressed || size > KVS_MAX_SECTION_SIZE ||
      size / KVS_MAX_COMPRESSION_RATIO > compressed_size + KVS_MAX_LINE_LENGTH)
    return NULL;
  data = g_malloc (size + 1);
  if (!kvs_codec_decompress (self->codec, NULL, g_bytes_get_data (compressed, NULL),
                             compressed_size, data, size))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}
