/* Decodes the records of a perf.data, as perf_event_open(2) lays them out. */

#include "base/compiler.h"
#include "base/limits.h"
#include "input/perf/perf-private.h"

#define WORD sizeof (guint64)
#define COMMON_SIZE 8
#define COMMON_TID_OFFSET 4
#define BRANCH_ENTRY_SIZE (3 * WORD)
#define BUILD_ID_FIELD_SIZE 24
#define ID_CACHE_SIZE 256
/* Newer than the headers of the oldest system that we build on. */
#define FORMAT_LOST (1U << 4)
#define BRANCH_COUNTERS (1U << 19)

typedef struct
{
  KvsPerf *perf;
  KvsBatch *batch;
  KvsSample *next_sample;
  gboolean big_endian;
  guint id_at; /* 0 where all samples are taken for the first event's */
  struct
  {
    guint64 id;
    const KvsPerfEvent *event;
  } ids[ID_CACHE_SIZE];
} Decoder;

static const KvsPerfEvent *
get_event (const KvsPerf *self, guint index)
{
  return &g_array_index (self->events, KvsPerfEvent, index);
}

static const KvsPerfEvent *
search_event (const KvsPerf *self, guint64 id)
{
  const KvsPerfId *ids = (gconstpointer) self->ids->data;

  /* perf gives no id to the records that it makes up itself. */
  if (id == 0 || self->ids->len == 0)
    return get_event (self, 0);
  for (guint count = self->ids->len; count > 1; count -= count / 2)
    if (ids[count / 2].id <= id)
      ids += count / 2;
  return ids->id == id ? get_event (self, ids->event) : NULL;
}

static inline guint64
load_sampled (const guint8 *record, guint offset, gboolean big_endian)
{
  return offset ? kvs_load64 (record + offset, big_endian) : 0;
}

KVS_HOT_INLINE const KvsPerfEvent *
find_event (Decoder *decoder, const guint8 *record, guint size, gboolean big_endian)
{
  const KvsPerf *self = decoder->perf;
  guint64 id;
  guint slot;

  if (G_UNLIKELY (decoder->id_at + WORD > size))
    return decoder->id_at ? NULL : get_event (self, 0);
  id = load_sampled (record, decoder->id_at, big_endian);
  /* One CPU's ids lie a CPU count apart, which is often a power of two. */
  slot = (id * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 56;
  if (G_UNLIKELY (decoder->ids[slot].id != id || !decoder->ids[slot].event))
    {
      decoder->ids[slot].id = id;
      decoder->ids[slot].event = search_event (self, id);
    }
  return decoder->ids[slot].event;
}

static void
skip_array (KvsCursor *cursor, guint64 count, gsize element_size)
{
  kvs_cursor_take (cursor, MIN (count, G_MAXUINT16) * element_size);
}

static void
skip_counter_values (KvsCursor *cursor, guint64 format)
{
  guint n_times = __builtin_popcountll (
      format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  guint value_size = WORD * (1 + __builtin_popcountll (format & (PERF_FORMAT_ID | FORMAT_LOST)));
  guint64 n_values = format & PERF_FORMAT_GROUP ? kvs_cursor_u64 (cursor) : 1;

  skip_array (cursor, n_times, WORD);
  skip_array (cursor, n_values, value_size);
}

static void
skip_registers (KvsCursor *cursor, guint64 mask)
{
  if (kvs_cursor_u64 (cursor) != PERF_SAMPLE_REGS_ABI_NONE)
    skip_array (cursor, __builtin_popcountll (mask), WORD);
}

/* What follows the raw data. */
static void
read_sample_tail (const KvsPerfEvent *event, KvsCursor *cursor, KvsSample *sample)
{
  guint64 type = event->attr.sample_type;

  if (type & PERF_SAMPLE_BRANCH_STACK)
    {
      guint64 count = kvs_cursor_u64 (cursor);

      skip_array (cursor, (event->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0, WORD);
      skip_array (cursor, count,
                  BRANCH_ENTRY_SIZE + (event->branch_sample_type & BRANCH_COUNTERS ? WORD : 0));
    }
  if (type & PERF_SAMPLE_REGS_USER)
    skip_registers (cursor, event->user_registers);
  if (type & PERF_SAMPLE_STACK_USER)
    {
      guint64 size = kvs_cursor_u64 (cursor);

      kvs_cursor_take (cursor, size);
      skip_array (cursor, size > 0, WORD);
    }
  if (type & PERF_SAMPLE_WEIGHT)
    sample->weight = kvs_cursor_u64 (cursor);
  else if (type & PERF_SAMPLE_WEIGHT_STRUCT)
    sample->weight = (guint32) kvs_cursor_u64 (cursor);
  if (type & PERF_SAMPLE_DATA_SRC)
    sample->data_source = kvs_cursor_u64 (cursor);
  if (type & PERF_SAMPLE_TRANSACTION)
    kvs_cursor_u64 (cursor);
  if (type & PERF_SAMPLE_REGS_INTR)
    skip_registers (cursor, event->interrupt_registers);
  if (type & PERF_SAMPLE_PHYS_ADDR)
    sample->physical_address = kvs_cursor_u64 (cursor);
}

static inline gboolean
is_task_id (gint32 id)
{
  return id >= KVS_UNKNOWN && id <= KVS_MAX_THREAD_ID;
}

static G_GNUC_NO_INLINE KvsCursor
skip_to_raw_data (const KvsPerfEvent *event, KvsCursor rest)
{
  if (event->attr.sample_type & PERF_SAMPLE_READ)
    skip_counter_values (&rest, event->read_format);
  if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
    skip_array (&rest, kvs_cursor_u64 (&rest), WORD);
  return rest;
}

static G_GNUC_NO_INLINE gboolean
decode_counter_sample (Decoder *decoder, const KvsPerfEvent *event, const guint8 *record,
                       KvsCursor rest, KvsRecord *out)
{
  const gboolean big_endian = decoder->big_endian;
  KvsSample *sample = decoder->next_sample++;

  *sample = (KvsSample){
    .ip = load_sampled (record, event->ip_at, big_endian),
    .address = load_sampled (record, event->address_at, big_endian),
    .period = load_sampled (record, event->period_at, big_endian),
    .attr = event - get_event (decoder->perf, 0),
    .cpu_mode = kvs_perf_load_header (record, big_endian).misc & PERF_RECORD_MISC_CPUMODE_MASK,
  };
  if (event->attr.sample_type & PERF_SAMPLE_RAW)
    kvs_cursor_take (&rest, kvs_cursor_u32 (&rest));
  read_sample_tail (event, &rest, sample);
  out->type = KVS_RECORD_SAMPLE;
  out->size = sizeof *sample;
  out->data = (const guint8 *) sample;
  return !rest.overrun;
}

/* FALSE if it is damaged. */
KVS_HOT_INLINE gboolean
decode_sample (Decoder *decoder, const guint8 *record, guint size, gboolean big_endian,
               KvsRecord *out)
{
  const KvsPerfEvent *event = find_event (decoder, record, size, big_endian);
  gint32 pid = KVS_UNKNOWN, tid = KVS_UNKNOWN, cpu = KVS_UNKNOWN;
  guint32 raw_size, type;
  const guint8 *raw;
  KvsCursor rest;
  guint64 time;

  if (G_UNLIKELY (!event || size < event->fixed_size))
    return FALSE;
  time = load_sampled (record, event->time_at, big_endian);
  if (G_LIKELY (event->tid_at))
    {
      pid = (gint32) kvs_load32 (record + event->tid_at, big_endian);
      tid = (gint32) kvs_load32 (record + event->tid_at + sizeof pid, big_endian);
    }
  if (G_LIKELY (event->cpu_at))
    cpu = (gint32) kvs_load32 (record + event->cpu_at, big_endian);
  if (G_UNLIKELY (time >= KVS_MAX_TIME || cpu < KVS_UNKNOWN || cpu >= KVS_MAX_CPUS ||
                  !is_task_id (pid) || !is_task_id (tid)))
    return FALSE;

  rest = (KvsCursor){ record + event->fixed_size, size - event->fixed_size, big_endian };
  if (G_UNLIKELY (event->attr.sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)))
    rest = skip_to_raw_data (event, rest);
  if (G_UNLIKELY (event->attr.type != PERF_TYPE_TRACEPOINT))
    {
      *out = (KvsRecord){ .time = (gint64) time, .cpu = cpu, .tid = tid, .pid = pid };
      return decode_counter_sample (decoder, event, record, rest, out);
    }

  if (G_UNLIKELY (rest.left < sizeof raw_size + COMMON_SIZE))
    return FALSE;
  raw_size = kvs_load32 (rest.at, big_endian);
  raw = rest.at + sizeof raw_size;
  type = kvs_load16 (raw, big_endian);
  if (G_UNLIKELY (!event->tid_at))
    tid = (gint32) kvs_load32 (raw + COMMON_TID_OFFSET, big_endian);
  if (G_UNLIKELY (raw_size < COMMON_SIZE || raw_size > rest.left - sizeof raw_size ||
                  (type != event->attr.config && decoder->id_at) || !is_task_id (tid)))
    return FALSE;
  *out = (KvsRecord){ (gint64) time, raw, raw_size, type, cpu, tid, pid };
  return TRUE;
}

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
  const KvsPerfEvent *event = get_event (self, 0);
  Trailer trailer = { 0, KVS_UNKNOWN };
  KvsCursor cursor;
  guint64 type;
  gsize size;

  if (!event->has_trailer)
    return trailer;
  if ((event->attr.sample_type & PERF_SAMPLE_IDENTIFIER) && body->left >= WORD)
    event = search_event (self, kvs_load64 (body->at + body->left - WORD, body->big_endian));
  type = event ? event->attr.sample_type : 0;
  size = __builtin_popcountll (type & members) * WORD;
  if (size > body->left)
    return trailer;

  body->left -= size;
  cursor = (KvsCursor){ body->at + body->left, size, body->big_endian };
  skip_array (&cursor, (type & PERF_SAMPLE_TID) != 0, WORD);
  if (type & PERF_SAMPLE_TIME)
    trailer.time = (gint64) (kvs_cursor_u64 (&cursor) % KVS_MAX_TIME);
  skip_array (&cursor, __builtin_popcountll (type & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)),
              WORD);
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
decode_task_change (Decoder *decoder, KvsPerfHeader header, KvsCursor body, guint64 offset)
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
  if (body.overrun || !is_task_id (change.pid) || !is_task_id (change.tid))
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
  if (decoder->batch->scratch->is_first_pass)
    {
      change.name = is_birth_or_death ? NULL
                                      : g_strndup ((const char *) body.at,
                                                   strnlen ((const char *) body.at, body.left));
      g_array_append_val (decoder->perf->task_changes, change);
    }
}

static G_GNUC_NO_INLINE void
decode_other (Decoder *decoder, KvsPerfHeader header, const guint8 *record, guint64 offset)
{
  KvsPerf *self = decoder->perf;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  KvsCursor body = { record + KVS_PERF_HEADER_SIZE, header.size - KVS_PERF_HEADER_SIZE,
                     decoder->big_endian };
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
      if (!self->is_unpacked)
        kvs_batch_add_damage (decoder->batch, KVS_UNKNOWN, header.size);
      break;
    default:
      break;
    }
}

KVS_HOT_INLINE void
decode_records (Decoder *decoder, const guint8 *data, gsize size, guint64 file_offset,
                gboolean big_endian)
{
  KvsBatch *batch = decoder->batch;
  KvsRecord *out = batch->records;

  for (gsize offset = 0; offset + KVS_PERF_HEADER_SIZE <= size;)
    {
      const guint8 *record = data + offset;
      KvsPerfHeader header = kvs_perf_load_header (record, big_endian);

      /* Only in a file that has changed since the scan. */
      if (G_UNLIKELY (header.size < KVS_PERF_HEADER_SIZE || header.size > size - offset))
        break;
      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE);
      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE + 64);
      offset += header.size;
      if (G_LIKELY (header.type == PERF_RECORD_SAMPLE &&
                    decode_sample (decoder, record, header.size, big_endian, out)))
        {
          out++;
          continue;
        }
      batch->n_records = out - batch->records;
      if (header.type == PERF_RECORD_SAMPLE)
        kvs_batch_add_damage (batch, KVS_UNKNOWN, header.size);
      else
        decode_other (decoder, header, record, file_offset + (record - data));
      out = batch->records + batch->n_records;
    }
  batch->n_records = out - batch->records;
}

gboolean
kvs_perf_decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  KvsPerf *self = (KvsPerf *) reader;
  Decoder decoder = { .perf = self,
                      .batch = batch,
                      .big_endian = self->big_endian,
                      .id_at = self->events->len > 1 ? self->id_at : 0 };
  gsize size = segment->size, most_records = size / KVS_PERF_HEADER_SIZE;
  guint8 *data;

  if (segment->stream == KVS_PERF_DAMAGE_STREAM)
    {
      kvs_batch_add_damage (batch, KVS_UNKNOWN, size);
      return TRUE;
    }
  data = kvs_scratch_reserve (&batch->scratch->bytes, size);
  if (!batch->scratch->is_loaded)
    size = kvs_source_read (g_array_index (self->streams, KvsPerfStream, segment->stream).source,
                            segment->offset, data, size);
  decoder.next_sample =
      (gpointer) kvs_scratch_reserve (&batch->scratch->extra, most_records * sizeof (KvsSample));
  kvs_batch_reserve (batch, most_records);

  if (self->big_endian)
    decode_records (&decoder, data, size, segment->offset, TRUE);
  else
    decode_records (&decoder, data, size, segment->offset, FALSE);
  return TRUE;
}
