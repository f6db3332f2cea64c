#include "input/reader-private.h"

KvsBatch *
kvs_batch_new (void)
{
  KvsBatch *batch = g_new0 (KvsBatch, 1);

  batch->scratch = g_new0 (KvsBatchScratch, 1);
  return batch;
}

void
kvs_batch_free (KvsBatch *batch)
{
  g_free (batch->scratch->bytes.data);
  g_free (batch->scratch->extra.data);
  ZSTD_freeDCtx (batch->scratch->zstd);
  g_free (batch->scratch);
  g_free (batch->records);
  g_free (batch);
}

guint8 *
kvs_scratch_reserve (KvsScratchBuffer *buffer, gsize size)
{
  if (size + KVS_RECORD_SLACK > buffer->capacity)
    {
      buffer->capacity = size + size / 4 + KVS_RECORD_SLACK;
      buffer->data = g_realloc (buffer->data, buffer->capacity);
    }
  return buffer->data;
}

const guint8 *
kvs_batch_load (KvsBatch *batch, const KvsSource *source, guint64 offset, gsize *size)
{
  KvsScratchBuffer *bytes = &batch->scratch->bytes;
  KvsLoadedBytes *loaded = &batch->scratch->loaded;

  if (loaded->source != source || offset < loaded->offset ||
      offset + *size > loaded->offset + loaded->size)
    {
      *size = kvs_source_read (source, offset, kvs_scratch_reserve (bytes, *size), *size);
      *loaded = (KvsLoadedBytes){ .source = source, .offset = offset, .size = *size };
    }
  return bytes->data + (offset - loaded->offset);
}

KvsRecord *
kvs_batch_reserve (KvsBatch *batch, gsize count)
{
  gsize needed = batch->n_records + count;

  if (needed >= batch->scratch->record_capacity)
    {
      batch->scratch->record_capacity = needed + needed / 2 + 1;
      batch->records = g_renew (KvsRecord, batch->records, batch->scratch->record_capacity);
    }
  return batch->records + batch->n_records;
}

void
kvs_batch_add_loss (KvsBatch *batch, gint32 cpu, guint64 count)
{
  *kvs_batch_reserve (batch, 1) = (KvsRecord){ .type = KVS_RECORD_LOST,
                                               .size = MIN (count, G_MAXUINT32),
                                               .cpu = cpu,
                                               .tid = KVS_UNKNOWN,
                                               .pid = KVS_UNKNOWN };
  batch->n_records++;
}

void
kvs_batch_add_damage (KvsBatch *batch, gint32 cpu, guint64 n_bytes)
{
  batch->scratch->damaged_bytes += n_bytes;
  kvs_batch_add_loss (batch, cpu, 0);
}
