/* The direct reader: cuts each CPU's data into segments, and reads and unpacks them. */

#include "base/error.h"
#include "base/limits.h"
#include "input/tracedat/tracedat-private.h"
#include "input/tracedat/tracedat.h"

#include <glib/gi18n.h>
#include <zlib.h>

#define CHUNK_HEADER_SIZE 8

gboolean
kvs_codec_unpack (KvsCodec codec, ZSTD_DCtx *context, const guint8 *packed, gsize packed_size,
                  guint8 *out, gsize size)
{
  uLongf unpacked_size = size;

  if (codec == KVS_CODEC_ZLIB)
    return uncompress (out, &unpacked_size, packed, packed_size) == Z_OK && unpacked_size == size;
  return size == (context ? ZSTD_decompressDCtx (context, out, size, packed, packed_size)
                          : ZSTD_decompress (out, size, packed, packed_size));
}

static guint64
end_of (const KvsCpuData *cpu)
{
  return cpu->extent.offset + cpu->extent.size;
}

/* Passes over whole chunks that unpack to about one segment. After a damaged chunk header nothing
 * more of this CPU can be found; the segment ends with that header, for decode () to report. */
static guint64
pass_chunks (KvsTracedat *self, const KvsCpuData *cpu, gboolean *is_last)
{
  guint64 offset = self->next_offset, end = end_of (cpu);

  for (guint64 unpacked = 0;
       unpacked < KVS_SEGMENT_SIZE * 3 / 4 && offset - self->next_offset < KVS_SEGMENT_SIZE &&
       self->chunks_left > 0 && offset < end;
       self->chunks_left--)
    {
      guint8 header[CHUNK_HEADER_SIZE];
      KvsWalk walk = kvs_tracedat_walk (self, offset);
      guint32 packed_size;

      kvs_walk_read (&walk, header, sizeof header);
      packed_size = kvs_load32 (header, walk.big_endian);
      unpacked += kvs_load32 (header + sizeof packed_size, walk.big_endian);
      if (packed_size == 0 || packed_size > KVS_MAX_CHUNK_SIZE || walk.offset + packed_size > end)
        {
          *is_last = TRUE;
          return MIN (offset + CHUNK_HEADER_SIZE, end);
        }
      offset = walk.offset + packed_size;
    }
  /* Bytes behind the counted chunks mean that the count is wrong. */
  if (self->chunks_left == 0 && end - offset > CHUNK_HEADER_SIZE)
    self->chunks_left = G_MAXUINT32;
  *is_last = self->chunks_left == 0 || offset >= end;
  return offset;
}

static gboolean
next_segment (KvsReader *reader, KvsSegment *segment, KvsBatch *batch)
{
  KvsTracedat *self = (KvsTracedat *) reader;
  const KvsCpuData *cpu;
  gboolean is_last;
  guint64 end;

  if (self->next_cpu == self->cpus->len)
    return FALSE;
  cpu = &g_array_index (self->cpus, KvsCpuData, self->next_cpu);
  if (self->next_offset == 0)
    {
      KvsWalk walk = kvs_tracedat_walk (self, cpu->extent.offset);

      self->chunks_left = cpu->is_packed ? kvs_walk_u32 (&walk) : 0;
      self->next_offset = MIN (walk.offset, end_of (cpu));
    }
  if (cpu->is_packed)
    end = pass_chunks (self, cpu, &is_last);
  else
    {
      end = MIN (self->next_offset + MAX (KVS_SEGMENT_SIZE / cpu->page_size, 1) * cpu->page_size,
                 end_of (cpu));
      is_last = end == end_of (cpu);
    }

  *segment = (KvsSegment){ .offset = self->next_offset,
                           .size = end - self->next_offset,
                           .stream = self->next_cpu,
                           .buffer = cpu->buffer };
  self->next_offset = is_last ? 0 : end;
  self->next_cpu += is_last;
  return TRUE;
}

typedef struct
{
  const guint8 *packed;
  guint32 packed_size;
  guint32 size;
} Chunk;

static gboolean
take_chunk (KvsCursor *cursor, Chunk *chunk)
{
  chunk->packed_size = kvs_cursor_u32 (cursor);
  chunk->size = kvs_cursor_u32 (cursor);
  chunk->packed = kvs_cursor_take (cursor, chunk->packed_size);
  /* Bounding the ratio keeps a small file from asking for a great deal of work. */
  if (chunk->size > KVS_MAX_CHUNK_SIZE ||
      chunk->size > KVS_MAX_PAGE_SIZE + (guint64) chunk->packed_size * KVS_MAX_PACKING_RATIO)
    chunk->size = 0;
  return !cursor->overrun && chunk->packed_size > 0;
}

static void
decode_chunks (const KvsTracedat *self, const KvsCpuData *cpu, const KvsSegment *segment,
               KvsBatch *batch)
{
  KvsBatchScratch *scratch = batch->scratch;
  guint8 *packed = kvs_scratch_reserve (&scratch->extra, segment->size);
  KvsCursor all = { packed,
                    kvs_source_read (self->base.source, segment->offset, packed, segment->size),
                    self->base.recording->schema->big_endian };
  guint64 offset = segment->offset;
  gsize room = 0;
  guint8 *pages;
  Chunk chunk;

  for (KvsCursor cursor = all; room <= KVS_MAX_CHUNK_SIZE && take_chunk (&cursor, &chunk);)
    room += chunk.size;
  pages = kvs_scratch_reserve (&scratch->bytes, room);
  if (!scratch->zstd && self->codec == KVS_CODEC_ZSTD)
    scratch->zstd = ZSTD_createDCtx ();

  for (; take_chunk (&all, &chunk) && chunk.size <= room;
       offset += CHUNK_HEADER_SIZE + chunk.packed_size)
    {
      if (chunk.size > 0 && kvs_codec_unpack (self->codec, scratch->zstd, chunk.packed,
                                              chunk.packed_size, pages, chunk.size))
        {
          guint64 damaged_before = scratch->damaged_bytes;
          guint n_before = batch->n_records;

          kvs_tracedat_decode_pages (self, cpu, pages, chunk.size, batch);
          if (scratch->damaged_bytes == damaged_before)
            {
              pages += chunk.size;
              room -= chunk.size;
              continue;
            }
          /* zstd chunks have no checksum, and one wrong byte spreads: none of this one is sound. */
          scratch->damaged_bytes = damaged_before;
          batch->n_records = n_before;
        }
      kvs_batch_add_damage (batch, cpu->cpu, CHUNK_HEADER_SIZE + chunk.packed_size);
    }
  if (offset < segment->offset + segment->size)
    kvs_batch_add_damage (batch, cpu->cpu, end_of (cpu) - offset);
}

static gboolean
decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  const KvsTracedat *self = (KvsTracedat *) reader;
  const KvsCpuData *cpu = &g_array_index (self->cpus, KvsCpuData, segment->stream);

  if (cpu->is_packed)
    decode_chunks (self, cpu, segment, batch);
  else
    {
      guint8 *pages = kvs_scratch_reserve (&batch->scratch->bytes, segment->size);
      gsize size = kvs_source_read (reader->source, segment->offset, pages, segment->size);

      kvs_tracedat_decode_pages (self, cpu, pages, size, batch);
      if (size < segment->size)
        kvs_batch_add_damage (batch, cpu->cpu, segment->size - size);
    }
  if (cpu->is_cut && segment->offset + segment->size == end_of (cpu))
    kvs_batch_add_loss (batch, cpu->cpu, 0);
  return TRUE;
}

static void
finish_scan (KvsReader *reader)
{
  /* Only the statistics count the events behind a marker that had no room for its count. */
  reader->recording->n_lost = MAX (reader->recording->n_lost, ((KvsTracedat *) reader)->n_overrun);
}

static GBytes *
load_section (KvsReader *reader, KvsSection section)
{
  const KvsTracedat *self = (KvsTracedat *) reader;
  KvsOption id = section == KVS_SECTION_KALLSYMS ? KVS_OPTION_KALLSYMS : KVS_OPTION_PRINTK;
  g_autoptr (GBytes) bytes = NULL;
  KvsCursor cursor;
  guint32 size;

  if (!self->is_v7)
    return kvs_extent_load (reader->source, section == KVS_SECTION_KALLSYMS ? self->tracing.kallsyms
                                                                            : self->tracing.printk);
  bytes = kvs_tracedat_load_section (self, self->sections[id], id);
  if (!bytes)
    return NULL;
  cursor = kvs_cursor_for_bytes (bytes, reader->recording->schema->big_endian);
  size = kvs_cursor_u32 (&cursor);
  return kvs_cursor_take (&cursor, size) ? g_bytes_new_from_bytes (bytes, sizeof size, size) : NULL;
}

static void
clear (KvsReader *reader)
{
  KvsTracedat *self = (KvsTracedat *) reader;

  kvs_clock_clear (&self->clock);
  g_array_unref (self->v6_buffers);
  g_array_unref (self->cpus);
}

KvsReader *
kvs_tracedat_open (KvsSource *source, gboolean use_libtracecmd, KvsJob *job, GError **error)
{
  static const KvsReaderClass tracedat_class = { next_segment, decode, finish_scan, load_section,
                                                 clear };
  KvsTracedat *self =
      kvs_reader_new (sizeof *self, &tracedat_class, kvs_recording_new ("trace.dat"), source);
  g_autoptr (KvsReader) direct = &self->base;
  g_autoptr (GError) refusal = NULL;
  KvsReader *reader;

  self->v6_buffers = g_array_new (FALSE, FALSE, sizeof (guint64));
  self->cpus = g_array_new (FALSE, FALSE, sizeof (KvsCpuData));
  if (kvs_tracedat_read_header (self, &refusal))
    return use_libtracecmd ? kvs_libtracecmd_open (source, direct, job, error)
                           : g_steal_pointer (&direct);
  if (!use_libtracecmd && !g_error_matches (refusal, KVS_ERROR, KVS_ERROR_DECLINED))
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return NULL;
    }
  reader = kvs_libtracecmd_open (source, NULL, job, error);
  if (!reader)
    g_prefix_error (error, "%s ", refusal->message);
  return reader;
}
