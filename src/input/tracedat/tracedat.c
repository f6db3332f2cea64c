/* The direct reader: cuts each CPU's data into segments, and reads and decompresses them. */

#include "input/tracedat/tracedat.h"
#include "base/error.h"
#include "base/limits.h"
#include "input/tracedat/libtracecmd-reader.h"
#include "input/tracedat/tracedat-header.h"
#include "input/tracedat/tracedat-page.h"

#include <glib/gi18n.h>
#include <zlib.h>
#include <zstd.h>

#define CHUNK_HEADER_SIZE 8
#define MAGIC_SIZE 4
#define CHUNK_HEAD_SIZE (CHUNK_HEADER_SIZE + MAGIC_SIZE)

static guint64
end_of (const KvsCpuData *cpu)
{
  return cpu->extent.offset + cpu->extent.size;
}

/* @head is CHUNK_HEAD_SIZE bytes, of the @room that the CPU has left. */
static gboolean
begins_chunk (const KvsTracedat *self, const guint8 *head, guint64 room)
{
  guint32 compressed_size = kvs_load32 (head, self->base.recording->schema->big_endian);
  const guint8 *compressed = head + CHUNK_HEADER_SIZE;
  /* RFC 1950: the method is deflate, and the first two bytes are a multiple of 31. */
  gboolean is_zlib =
      (compressed[0] & 0x8f) == Z_DEFLATED && kvs_load16 (compressed, TRUE) % 31 == 0;

  return compressed_size >= MAGIC_SIZE && compressed_size <= KVS_MAX_CHUNK_SIZE &&
         CHUNK_HEADER_SIZE + compressed_size <= room &&
         (self->codec == KVS_CODEC_ZLIB ? is_zlib
                                        : kvs_load32 (compressed, FALSE) == ZSTD_MAGICNUMBER);
}

/* Passes over damage up to the next chunk, a segment at a time. */
static guint64
pass_damage (const KvsTracedat *self, guint64 offset, guint64 end, KvsBatch *batch)
{
  const gsize wanted = MIN (end - offset, KVS_SEGMENT_SIZE);
  guint8 *data = kvs_scratch_reserve (&batch->scratch->extra, wanted);
  gsize size = kvs_source_read (self->base.source, offset, data, wanted);

  for (gsize i = 1; i + CHUNK_HEAD_SIZE <= size; i++)
    if (begins_chunk (self, data + i, end - offset - i))
      return offset + i;
  return size < KVS_SEGMENT_SIZE ? MIN (end, offset + KVS_SEGMENT_SIZE)
                                 : offset + size - CHUNK_HEAD_SIZE;
}

/* Passes over whole chunks that decompress to about one segment, or else over damage. */
static guint64
pass_chunks (const KvsTracedat *self, const KvsCpuData *cpu, KvsBatch *batch)
{
  guint64 start = self->next_offset, offset = start, end = end_of (cpu);

  for (guint64 decompressed = 0;
       decompressed < KVS_SEGMENT_SIZE * 3 / 4 && offset - start < KVS_SEGMENT_SIZE;)
    {
      KvsFileCursor file_cursor = kvs_tracedat_cursor_at (self, offset);
      guint8 head[CHUNK_HEAD_SIZE];

      if (!kvs_file_cursor_read (&file_cursor, head, sizeof head) ||
          !begins_chunk (self, head, end - offset))
        break;
      decompressed += kvs_load32 (head + sizeof (guint32), file_cursor.big_endian);
      offset += CHUNK_HEADER_SIZE + kvs_load32 (head, file_cursor.big_endian);
    }
  return offset > start ? offset : pass_damage (self, start, end, batch);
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
  /* Skip the count of chunks, since the extent already tells where they end. */
  if (self->next_offset == 0)
    self->next_offset =
        MIN (cpu->extent.offset + (cpu->is_compressed ? sizeof (guint32) : 0), end_of (cpu));
  if (cpu->is_compressed)
    end = pass_chunks (self, cpu, batch);
  else
    end = MIN (self->next_offset + MAX (KVS_SEGMENT_SIZE / cpu->page_size, 1) * cpu->page_size,
               end_of (cpu));

  *segment = (KvsSegment){ .offset = self->next_offset,
                           .size = end - self->next_offset,
                           .stream = self->next_cpu,
                           .buffer = cpu->buffer };
  /* The same share of each CPU covers about the same time. */
  segment->is_cut = reader->source->preview_size && end < end_of (cpu) &&
                    (double) (end - cpu->extent.offset) / (double) cpu->extent.size >
                        (double) reader->source->preview_size / (double) reader->data_size;
  is_last = segment->is_cut || end == end_of (cpu);
  self->next_offset = is_last ? 0 : end;
  self->next_cpu += is_last;
  return TRUE;
}

typedef struct
{
  const guint8 *compressed;
  guint32 compressed_size;
  guint32 size;
} Chunk;

static gboolean
take_chunk (KvsCursor *cursor, Chunk *chunk)
{
  chunk->compressed_size = kvs_cursor_u32 (cursor);
  chunk->size = kvs_cursor_u32 (cursor);
  chunk->compressed = kvs_cursor_take (cursor, chunk->compressed_size);
  /* Bounding the ratio keeps a small file from asking for a great deal of work. */
  if (chunk->size > KVS_MAX_CHUNK_SIZE ||
      chunk->size >
          KVS_MAX_PAGE_SIZE + (guint64) chunk->compressed_size * KVS_MAX_COMPRESSION_RATIO)
    chunk->size = 0;
  return !cursor->overrun && chunk->compressed_size > 0;
}

static gboolean
decompress_chunk (const KvsTracedat *self, KvsBatchScratch *scratch, const Chunk *chunk,
                  guint8 *pages)
{
  if (self->codec == KVS_CODEC_ZSTD && !scratch->zstd)
    scratch->zstd = ZSTD_createDCtx ();
  return kvs_codec_decompress (self->codec, scratch->zstd, chunk->compressed,
                               chunk->compressed_size, pages, chunk->size);
}

static void
decode_chunks (const KvsTracedat *self, const KvsCpuData *cpu, const KvsSegment *segment,
               KvsBatch *batch)
{
  KvsBatchScratch *scratch = batch->scratch;
  guint8 *compressed = kvs_scratch_reserve (&scratch->extra, segment->size);
  KvsCursor all = { .at = compressed,
                    .left = kvs_source_read (self->base.source, segment->offset, compressed,
                                             segment->size),
                    .big_endian = self->base.recording->schema->big_endian };
  guint64 offset = segment->offset;
  gsize room = 0;
  guint8 *pages;
  Chunk chunk;

  for (KvsCursor cursor = all; room <= KVS_MAX_CHUNK_SIZE && take_chunk (&cursor, &chunk);)
    room += chunk.size;
  pages = kvs_scratch_reserve (&scratch->bytes, room);

  for (; take_chunk (&all, &chunk) && chunk.size <= room;
       offset += CHUNK_HEADER_SIZE + chunk.compressed_size)
    {
      if (chunk.size > 0 && decompress_chunk (self, scratch, &chunk, pages))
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
      kvs_batch_add_damage (batch, cpu->cpu, CHUNK_HEADER_SIZE + chunk.compressed_size);
    }
  /* Some writers include the count of chunks in the size, and then a word is left over. */
  if (segment->offset + segment->size - offset > sizeof (guint32))
    kvs_batch_add_damage (batch, cpu->cpu, segment->offset + segment->size - offset);
}

static gboolean
decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  const KvsTracedat *self = (KvsTracedat *) reader;
  const KvsCpuData *cpu = &g_array_index (self->cpus, KvsCpuData, segment->stream);

  if (cpu->is_compressed)
    decode_chunks (self, cpu, segment, batch);
  else
    {
      gsize size = segment->size;
      const guint8 *pages = kvs_batch_load (batch, reader->source, segment->offset, &size);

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
  static const KvsReaderClass tracedat_class = {
    .next_segment = next_segment,
    .decode = decode,
    .finish_scan = finish_scan,
    .load_section = load_section,
    .clear = clear,
  };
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
