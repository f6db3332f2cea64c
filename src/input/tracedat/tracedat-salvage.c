/* A v7 file keeps the table of its CPUs at the end, so truncation takes it. The sections still
 * follow one another, and so do the CPUs within one. */

#include "input/tracedat/tracedat-salvage.h"

#include "base/limits.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MAX_SECTIONS 4096

static guint64
align_to_page (guint64 offset, guint page_size)
{
  return (offset + page_size - 1) / page_size * page_size;
}

static guint64
find_end_of_chunks (const KvsTracedat *self, guint64 offset, guint64 limit)
{
  KvsFileCursor file_cursor = kvs_tracedat_cursor_at (self, offset);

  for (guint32 count = kvs_file_cursor_u32 (&file_cursor); count > 0 && !file_cursor.overrun;
       count--)
    {
      guint32 compressed_size = kvs_file_cursor_u32 (&file_cursor);

      kvs_file_cursor_skip (&file_cursor, sizeof (guint32) + (guint64) compressed_size);
    }
  return file_cursor.overrun ? limit : MIN (file_cursor.offset, limit);
}

/* The next CPU begins where time starts over. */
static guint64
find_end_of_pages (const KvsTracedat *self, guint64 offset, guint64 limit)
{
  for (guint64 previous_time = 0; offset < limit; offset += self->tracing.page_size)
    {
      KvsFileCursor file_cursor = kvs_tracedat_cursor_at (self, offset);
      guint64 time = kvs_file_cursor_u64 (&file_cursor);

      if (time < previous_time && !file_cursor.overrun)
        return offset;
      previous_time = time;
    }
  return limit;
}

static gboolean
salvage_buffer (KvsTracedat *self, const KvsSectionHeader *section, GError **error)
{
  guint64 file_size = self->base.source->size;
  guint64 room = file_size - section->content.offset;
  /* A recorder that was killed has not filled in the size. */
  gboolean is_cut = section->content.size == 0 || section->content.size > room;
  guint64 limit = is_cut ? file_size : section->content.offset + section->content.size;
  KvsCpuData cpu = { .buffer = self->base.recording->buffer_names->len,
                     .page_size = self->tracing.page_size,
                     .is_compressed = section->is_compressed && self->codec != KVS_CODEC_NONE };

  if (!kvs_tracedat_add_buffer (self, "", error))
    return FALSE;
  if (section->content.size > room)
    self->base.missing_bytes += section->content.size - room;

  for (guint64 offset = align_to_page (section->content.offset, cpu.page_size);
       offset < limit && cpu.cpu < KVS_MAX_CPUS; cpu.cpu++)
    {
      guint64 end = cpu.is_compressed ? find_end_of_chunks (self, offset, limit)
                                      : find_end_of_pages (self, offset, limit);

      cpu.extent = (KvsExtent){ .offset = offset, .size = end - offset };
      cpu.is_cut = is_cut && end == limit;
      if (!kvs_tracedat_add_cpu (self, cpu, error))
        return FALSE;
      offset = align_to_page (end, cpu.page_size);
    }
  return TRUE;
}

static gboolean
is_known_buffer (const KvsTracedat *self, const KvsSectionHeader *section)
{
  for (guint i = 0; i < self->cpus->len; i++)
    if (g_array_index (self->cpus, KvsCpuData, i).extent.offset - section->content.offset <
        section->content.size)
      return TRUE;
  return FALSE;
}

gboolean
kvs_tracedat_salvage (KvsTracedat *self, guint64 first_section, GError **error)
{
  KvsNotes *notes = self->base.recording->notes;
  guint n_known_cpus = self->cpus->len;
  guint64 offset = first_section;
  KvsSectionHeader section;

  for (guint i = 0;
       i < MAX_SECTIONS && self->tracing.page_size > 0 &&
       kvs_tracedat_read_section_header (self, offset, &section) && section.id < KVS_N_OPTIONS;
       i++)
    {
      if (section.id == KVS_OPTION_BUFFER && !is_known_buffer (self, &section) &&
          !salvage_buffer (self, &section, error))
        return FALSE;
      if (section.id >= KVS_OPTION_HEADER_INFO && !self->sections[section.id])
        self->sections[section.id] = offset;
      if (section.content.size == 0 || section.content.size > self->base.source->size)
        break;
      offset = section.content.offset + section.content.size;
    }

  if (self->cpus->len > n_known_cpus)
    kvs_notes_add (
        notes, KVS_NOTE_DAMAGE,
        N_ ("The file is truncated or damaged, and its table of CPUs is missing. %" PRIu64
            " bytes of events were found without it; their CPU numbers may be wrong."),
        self->base.data_size);
  else if (n_known_cpus > 0)
    kvs_notes_add (
        notes, KVS_NOTE_DAMAGE,
        N_ ("The file is truncated or damaged in its last options. A buffer may be missing."));
  return TRUE;
}
