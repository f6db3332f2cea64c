/* Decodes a segment of a perf.data, and the records in it that are not samples. */

#include "input/perf/perf-private.h"

#define WORD sizeof (guint64)
#define BUILD_ID_FIELD_SIZE 24

typedef struct
{
  gint64 time;
  gint32 cpu;
} Trailer;

/* Other records end in some of a sample's values. Takes them off @body. */
static Trailer
take_trailer (const KvsPerf *self, KvsCursor *body)
{
  const guint64 members = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                          PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
  const KvsPerfEvent *event = kvs_perf_get_event (self, 0);
  Trailer trailer = { .time = 0, .cpu = KVS_UNKNOWN };
  KvsCursor cursor;
  guint64 type;
  gsize size;

  if (!event->has_trailer)
    return trailer;
  if ((event->attr.sample_type & PERF_SAMPLE_IDENTIFIER) && body->left >= WORD)
    event = kvs_perf_find_event (self, kvs_load64 (body->at + body->left - WORD, body->big_endian));
  type = event ? event->attr.sample_type : 0;
  size = __builtin_popcountll (type & members) * WORD;
  if (size > body->left)
    return trailer;

  body->left -= size;
  cursor = (KvsCursor){ .at = body->at + body->left, .left = size, .big_endian = body->big_endian };
  kvs_perf_skip_array (&cursor, (type & PERF_SAMPLE_TID) != 0, WORD);
  if (type & PERF_SAMPLE_TIME)
    trailer.time = (gint64) (kvs_cursor_u64 (&cursor) % KVS_MAX_TIME);
  kvs_perf_skip_array (
      &cursor, __builtin_popcountll (type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)), WORD);
  if (type & PERF_SAMPLE_CPU)
    trailer.cpu = (gint32) kvs_cursor_u32 (&cursor);
  if (trailer.cpu < 0 || trailer.cpu >= KVS_MAX_CPUS)
    trailer.cpu = KVS_UNKNOWN;
  return trailer;
}

static void
read_map (KvsPerfHeader header, KvsCursor *body, KvsTaskChange *change)
{
  change->start = kvs_cursor_u64 (body);
  change->length = kvs_cursor_u64 (body);
  change->file_offset = kvs_cursor_u64 (body);
  if (header.type == PERF_RECORD_MMAP)
    return;
  if (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
    {
      const guint8 *field = kvs_cursor_take (body, BUILD_ID_FIELD_SIZE);

      change->build_id_size = field ? MIN (field[0], sizeof change->build_id) : 0;
      if (field)
        memcpy (change->build_id, field + BUILD_ID_FIELD_SIZE - sizeof change->build_id,
                sizeof change->build_id);
    }
  else
    {
      change->major = kvs_cursor_u32 (body);
      change->minor = kvs_cursor_u32 (body);
      change->inode = kvs_cursor_u64 (body);
      change->inode_generation = kvs_cursor_u64 (body);
    }
  change->protection = kvs_cursor_u32 (body);
  change->flags = kvs_cursor_u32 (body);
}

static void
translate_ids (const KvsPerfNamespace *pid_namespace, KvsTaskChange *change)
{
  change->pid = kvs_perf_namespace_to_host (pid_namespace, change->pid, change->time);
  change->tid = kvs_perf_namespace_to_host (pid_namespace, change->tid, change->time);
  change->parent_pid = kvs_perf_namespace_to_host (pid_namespace, change->parent_pid, change->time);
  change->parent_tid = kvs_perf_namespace_to_host (pid_namespace, change->parent_tid, change->time);
}

static void
decode_task_change (KvsPerfDecoder *decoder, KvsPerfHeader header, KvsCursor body, guint64 offset)
{
  KvsCursor whole = body;
  KvsTaskChange change = { .time = take_trailer (decoder->perf, &whole).time,
                           .offset = offset,
                           .misc = header.misc };
  gboolean is_birth_or_death = header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT;

  change.pid = (gint32) kvs_cursor_u32 (&body);
  change.parent_pid = is_birth_or_death ? (gint32) kvs_cursor_u32 (&body) : KVS_UNKNOWN;
  change.tid = (gint32) kvs_cursor_u32 (&body);
  change.parent_tid = is_birth_or_death ? (gint32) kvs_cursor_u32 (&body) : KVS_UNKNOWN;
  if (is_birth_or_death)
    {
      change.kind = header.type == PERF_RECORD_FORK ? KVS_TASK_FORK : KVS_TASK_EXIT;
      change.time = (gint64) (kvs_cursor_u64 (&body) % KVS_MAX_TIME);
    }
  else if (header.type == PERF_RECORD_COMM)
    change.kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? KVS_TASK_EXEC : KVS_TASK_NAME;
  else
    read_map (header, &body, &change);
  if (body.overrun || !kvs_perf_is_task_id (change.pid) || !kvs_perf_is_task_id (change.tid))
    return;

  if (change.kind == KVS_TASK_EXIT && change.time > 0)
    {
      *kvs_batch_reserve (decoder->batch, 1) = (KvsRecord){ .time = change.time,
                                                            .data = body.at,
                                                            .type = KVS_RECORD_THREAD_END,
                                                            .cpu = KVS_UNKNOWN,
                                                            .tid = change.tid,
                                                            .pid = change.pid };
      decoder->batch->n_records++;
    }
  /* The process id -1 stands for the kernel, which is the same in every namespace. */
  if (decoder->perf->pid_namespace && change.pid != KVS_UNKNOWN)
    {
      translate_ids (decoder->perf->pid_namespace, &change);
      if (change.tid == KVS_UNKNOWN || (change.kind == KVS_TASK_MAP && change.pid == KVS_UNKNOWN))
        return;
    }
  if (decoder->batch->scratch->is_first_pass)
    {
      change.name = is_birth_or_death ? NULL
                                      : g_strndup ((const char *) body.at,
                                                   strnlen ((const char *) body.at, body.left));
      g_array_append_val (decoder->perf->task_changes, change);
    }
}

static void
decode_other (KvsPerfDecoder *decoder, KvsPerfHeader header, const guint8 *record, guint64 offset)
{
  KvsPerf *self = decoder->perf;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  KvsCursor body = { .at = record + KVS_PERF_HEADER_SIZE,
                     .left = header.size - KVS_PERF_HEADER_SIZE,
                     .big_endian = decoder->big_endian };
  gboolean is_first_pass = decoder->batch->scratch->is_first_pass;
  gint32 cpu;

  switch (header.type)
    {
    case PERF_RECORD_LOST:
      cpu = take_trailer (self, &body).cpu;
      kvs_cursor_u64 (&body); /* the event's id */
      kvs_batch_add_loss (decoder->batch, cpu, kvs_cursor_u64 (&body));
      break;
    case PERF_RECORD_LOST_SAMPLES:
      if (is_first_pass)
        self->n_lost_samples += kvs_cursor_u64 (&body);
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      decode_task_change (decoder, header, body, offset);
      break;
    case KVS_PERF_BUILD_ID:
      if (is_first_pass && self->build_ids->len < KVS_MAX_SECTION_SIZE)
        g_byte_array_append (self->build_ids, record, header.size);
      break;
    case KVS_PERF_AUXTRACE_INFO:
      if (is_first_pass)
        self->aux_type = kvs_cursor_u32 (&body);
      break;
    case KVS_PERF_COMPRESSED:
    case KVS_PERF_COMPRESSED2:
      if (!self->is_decompressed)
        kvs_batch_add_damage (decoder->batch, KVS_UNKNOWN, header.size);
      break;
    default:
      break;
    }
}

static void
decode_records (KvsPerfDecoder *decoder, const guint8 *data, gsize size, guint64 file_offset)
{
  for (gsize offset = 0;;)
    {
      KvsPerfHeader header;

      offset += kvs_perf_decode_samples (decoder, data + offset, size - offset);
      if (offset + KVS_PERF_HEADER_SIZE > size)
        return;
      header = kvs_perf_load_header (data + offset, decoder->big_endian);
      /* Only in a file that has changed since the scan. */
      if (header.size < KVS_PERF_HEADER_SIZE || header.size > size - offset)
        return;
      if (header.type == PERF_RECORD_SAMPLE)
        kvs_batch_add_damage (decoder->batch, KVS_UNKNOWN, header.size);
      else
        decode_other (decoder, header, data + offset, file_offset + offset);
      offset += header.size;
    }
}

gboolean
kvs_perf_decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  KvsPerf *self = (KvsPerf *) reader;
  KvsPerfDecoder decoder = { .perf = self,
                             .batch = batch,
                             .big_endian = self->big_endian,
                             .id_at = self->events->len > 1 ? self->id_at : 0 };
  gsize size = segment->size, most_records = size / KVS_PERF_HEADER_SIZE;
  const guint8 *data;

  if (segment->stream == KVS_PERF_DAMAGE_STREAM)
    {
      kvs_batch_add_damage (batch, KVS_UNKNOWN, size);
      return TRUE;
    }
  data =
      kvs_batch_load (batch, g_array_index (self->streams, KvsPerfStream, segment->stream).source,
                      segment->offset, &size);
  decoder.next_sample =
      (gpointer) kvs_scratch_reserve (&batch->scratch->extra, most_records * sizeof (KvsSample));
  kvs_batch_reserve (batch, most_records);

  decode_records (&decoder, data, size, segment->offset);
  if (self->pid_namespace)
    kvs_perf_namespace_translate (self->pid_namespace, batch, self->big_endian);
  return TRUE;
}
