#include "input/spool.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/reader-private.h"

#include <glib/gi18n.h>

typedef struct
{
  gint64 time;
  guint32 size;
  guint32 type;
  gint32 cpu;
  gint32 tid;
  gint32 pid;
  guint32 data_size;
} RecordHeader;

/* With this bit, @data_size is instead the offset of an earlier record's data in the segment. */
#define SHARED_DATA (1U << 31)

/* A segment that is being filled. */
typedef struct
{
  GByteArray *bytes;
  guint64 number;  /* It counts from 1 over all buffers. */
  gsize full_size; /* This is the size if no data were shared, which bounds a batch. */
} Pending;

struct _KvsSpool
{
  KvsSource *file;
  GArray *segments;
  GArray *pending; /* by buffer */
  guint64 n_begun;
};

typedef struct
{
  KvsReader base;
  GArray *segments;
  guint next;
} SpoolReader;

static RecordHeader
make_header (const KvsRecord *record)
{
  return (RecordHeader){ .time = record->time,
                         .size = record->size,
                         .type = record->type,
                         .cpu = record->cpu,
                         .tid = record->tid,
                         .pid = record->pid,
                         .data_size = kvs_record_is_event (record) ? record->size : 0 };
}

void
kvs_record_serialize (const KvsRecord *record, GByteArray *bytes)
{
  const RecordHeader header = make_header (record);

  g_byte_array_append (bytes, (const guint8 *) &header, sizeof header);
  g_byte_array_append (bytes, record->data, header.data_size);
}

static gboolean
is_in_range (gint64 value, gint64 low, gint64 end)
{
  return value >= low && value < end;
}

/* Without the start of a @segment, no data can be shared. */
static inline gboolean
deserialize (KvsCursor *cursor, const guint8 *segment, KvsRecord *record)
{
  const guint8 *bytes = cursor->left ? kvs_cursor_take (cursor, sizeof (RecordHeader)) : NULL;
  const guint8 *data;
  RecordHeader header;

  if (!bytes)
    return FALSE;
  memcpy (&header, bytes, sizeof header);
  if (segment && header.data_size & SHARED_DATA)
    {
      const gsize offset = header.data_size & ~SHARED_DATA;

      if (offset + header.size > (gsize) (bytes - segment))
        return FALSE;
      data = segment + offset;
      header.data_size = header.size;
    }
  else
    data = kvs_cursor_take (cursor, header.data_size);
  *record = (KvsRecord){ .time = header.time,
                         .data = data,
                         .size = header.size,
                         .type = header.type,
                         .cpu = header.cpu,
                         .tid = header.tid,
                         .pid = header.pid };
  return !cursor->overrun && header.type < KVS_N_RECORD_TYPES &&
         (!kvs_record_is_event (record) || header.size == header.data_size);
}

gboolean
kvs_record_deserialize (KvsCursor *cursor, KvsRecord *record)
{
  return deserialize (cursor, NULL, record);
}

static void
pending_clear (gpointer data)
{
  g_byte_array_unref (((Pending *) data)->bytes);
}

KvsSpool *
kvs_spool_new_in_memory (void)
{
  KvsSpool *spool = g_new0 (KvsSpool, 1);

  spool->segments = g_array_new (FALSE, FALSE, sizeof (KvsSegment));
  spool->pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_array_set_clear_func (spool->pending, pending_clear);
  return spool;
}

KvsSpool *
kvs_spool_new (GError **error)
{
  KvsSource *file = kvs_source_new_temporary (error);
  KvsSpool *spool;

  if (!file)
    return NULL;
  spool = kvs_spool_new_in_memory ();
  spool->file = file;
  return spool;
}

void
kvs_spool_free (KvsSpool *spool)
{
  g_clear_pointer (&spool->file, kvs_source_unref);
  g_array_unref (spool->segments);
  g_array_unref (spool->pending);
  g_free (spool);
}

static gboolean
flush (KvsSpool *spool, guint buffer, GError **error)
{
  Pending *pending = &g_array_index (spool->pending, Pending, buffer);
  GByteArray *bytes = pending->bytes;
  KvsSegment segment = { .offset = spool->file->size, .size = bytes->len, .buffer = buffer };

  if (!kvs_source_append (spool->file, bytes->data, bytes->len, error))
    return FALSE;
  g_array_append_val (spool->segments, segment);
  *pending = (Pending){ .bytes = g_byte_array_set_size (bytes, 0), .number = ++spool->n_begun };
  return TRUE;
}

static void
store (Pending *pending, const KvsRecord *record, KvsSpoolPlace *place)
{
  RecordHeader header = make_header (record);

  pending->full_size += sizeof header + header.data_size;
  if (place && place->segment == pending->number)
    {
      header.data_size = SHARED_DATA | place->offset;
      g_byte_array_append (pending->bytes, (const guint8 *) &header, sizeof header);
      return;
    }
  if (place)
    *place = (KvsSpoolPlace){ .segment = pending->number,
                              .offset = pending->bytes->len + sizeof header };
  kvs_record_serialize (record, pending->bytes);
}

gboolean
kvs_spool_append (KvsSpool *spool, guint buffer, const KvsRecord *record, GError **error)
{
  return kvs_spool_append_shared (spool, buffer, record, NULL, error);
}

gboolean
kvs_spool_append_shared (KvsSpool *spool, guint buffer, const KvsRecord *record,
                         KvsSpoolPlace *place, GError **error)
{
  Pending *pending;

  if (buffer >= KVS_MAX_BUFFERS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more buffers than the limit of %d."),
                     KVS_MAX_BUFFERS);
  if (!is_in_range (record->cpu, KVS_UNKNOWN, KVS_MAX_CPUS))
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more CPUs than the limit of %d."),
                     KVS_MAX_CPUS);
  if (!is_in_range (record->time, -KVS_MAX_TIME, KVS_MAX_TIME))
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has a time beyond the limit of 146 years."));

  while (buffer >= spool->pending->len)
    g_array_append_vals (spool->pending,
                         &(Pending){ .bytes = g_byte_array_new (), .number = ++spool->n_begun }, 1);
  pending = &g_array_index (spool->pending, Pending, buffer);
  store (pending, record, place);
  return !spool->file || pending->full_size < KVS_SEGMENT_SIZE || flush (spool, buffer, error);
}

void
kvs_spool_take_batch (KvsSpool *spool, KvsBatch *batch)
{
  KvsCursor cursor = { .left = 0 };

  for (guint buffer = 0; buffer < spool->pending->len; buffer++)
    {
      const GByteArray *pending = g_array_index (spool->pending, Pending, buffer).bytes;
      guint8 *bytes = kvs_scratch_reserve (&batch->scratch->bytes, cursor.left + pending->len);

      if (pending->len > 0)
        memcpy (bytes + cursor.left, pending->data, pending->len);
      cursor = (KvsCursor){ .at = bytes, .left = cursor.left + pending->len };
    }
  g_array_set_size (spool->pending, 0);
  for (KvsRecord *record = kvs_batch_reserve (batch, cursor.left / sizeof (RecordHeader));
       kvs_record_deserialize (&cursor, record); record++)
    batch->n_records++;
}

static gboolean
next_segment (KvsReader *base, KvsSegment *segment, KvsBatch *batch)
{
  SpoolReader *reader = (SpoolReader *) base;

  if (reader->next == reader->segments->len)
    return FALSE;
  *segment = g_array_index (reader->segments, KvsSegment, reader->next++);
  return TRUE;
}

static gboolean
decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  guint8 *bytes = kvs_scratch_reserve (&batch->scratch->bytes, segment->size);
  KvsCursor cursor = {
    .at = bytes, .left = kvs_source_read (reader->source, segment->offset, bytes, segment->size)
  };

  if (cursor.left < segment->size)
    kvs_batch_add_damage (batch, KVS_UNKNOWN, segment->size - cursor.left);
  for (KvsRecord *record = kvs_batch_reserve (batch, segment->size / sizeof (RecordHeader));
       deserialize (&cursor, bytes, record); record++)
    batch->n_records++;
  return TRUE;
}

static void
clear (KvsReader *reader)
{
  g_array_unref (((SpoolReader *) reader)->segments);
}

KvsReader *
kvs_spool_finish (KvsSpool *spool, KvsRecording *recording, GError **error)
{
  static const KvsReaderClass spool_class = { .next_segment = next_segment,
                                              .decode = decode,
                                              .clear = clear };
  SpoolReader *reader;

  for (guint buffer = 0; buffer < spool->pending->len; buffer++)
    if (!flush (spool, buffer, error))
      {
        kvs_recording_free (recording);
        return NULL;
      }
  reader = kvs_reader_new (sizeof *reader, &spool_class, recording, g_steal_pointer (&spool->file));
  reader->base.data_size = reader->base.source->size;
  reader->segments = g_array_ref (spool->segments);
  return &reader->base;
}
