/* Decodes the samples of a perf.data, as perf_event_open(2) lays them out. */

#include "base/compiler.h"
#include "input/perf/perf-private.h"

#define WORD sizeof (guint64)
#define COMMON_SIZE 8
#define BRANCH_ENTRY_SIZE (3 * WORD)
/* Newer than the headers of the oldest system that we build on. */
#define FORMAT_LOST (1U << 4)
#define BRANCH_COUNTERS (1U << 19)

const KvsPerfEvent *
kvs_perf_find_event (const KvsPerf *self, guint64 id)
{
  const KvsPerfId *ids = (gconstpointer) self->ids->data;

  /* perf gives no id to the records that it makes up itself. */
  if (id == 0 || self->ids->len == 0)
    return kvs_perf_get_event (self, 0);
  for (guint count = self->ids->len; count > 1; count -= count / 2)
    if (ids[count / 2].id <= id)
      ids += count / 2;
  return ids->id == id ? kvs_perf_get_event (self, ids->event) : NULL;
}

static inline guint64
load_sampled (const guint8 *record, guint offset, gboolean big_endian)
{
  return offset ? kvs_load64 (record + offset, big_endian) : 0;
}

KVS_HOT_INLINE const KvsPerfEvent *
find_event (KvsPerfDecoder *decoder, const guint8 *record, guint size, gboolean big_endian)
{
  const KvsPerf *self = decoder->perf;
  guint64 id;
  guint slot;

  if (G_UNLIKELY (decoder->id_at + WORD > size))
    return decoder->id_at ? NULL : kvs_perf_get_event (self, 0);
  id = load_sampled (record, decoder->id_at, big_endian);
  /* One CPU's ids lie a CPU count apart, which is often a power of two. */
  slot = (id * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 56;
  if (G_UNLIKELY (decoder->ids[slot].id != id || !decoder->ids[slot].event))
    {
      decoder->ids[slot].id = id;
      decoder->ids[slot].event = kvs_perf_find_event (self, id);
    }
  return decoder->ids[slot].event;
}

static void
skip_counter_values (KvsCursor *cursor, guint64 format)
{
  guint n_times = __builtin_popcountll (
      format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  guint value_size = WORD * (1 + __builtin_popcountll (format & (PERF_FORMAT_ID | FORMAT_LOST)));
  guint64 n_values = format & PERF_FORMAT_GROUP ? kvs_cursor_u64 (cursor) : 1;

  kvs_perf_skip_array (cursor, n_times, WORD);
  kvs_perf_skip_array (cursor, n_values, value_size);
}

static void
skip_registers (KvsCursor *cursor, guint64 mask)
{
  if (kvs_cursor_u64 (cursor) != PERF_SAMPLE_REGS_ABI_NONE)
    kvs_perf_skip_array (cursor, __builtin_popcountll (mask), WORD);
}

/* What follows the raw data. */
static void
read_sample_tail (const KvsPerfEvent *event, KvsCursor *cursor, KvsSample *sample)
{
  guint64 type = event->attr.sample_type;

  if (type & PERF_SAMPLE_BRANCH_STACK)
    {
      guint64 count = kvs_cursor_u64 (cursor);

      kvs_perf_skip_array (cursor, (event->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0,
                           WORD);
      kvs_perf_skip_array (cursor, count,
                           BRANCH_ENTRY_SIZE +
                               (event->branch_sample_type & BRANCH_COUNTERS ? WORD : 0));
    }
  if (type & PERF_SAMPLE_REGS_USER)
    skip_registers (cursor, event->user_registers);
  if (type & PERF_SAMPLE_STACK_USER)
    {
      guint64 size = kvs_cursor_u64 (cursor);

      kvs_cursor_take (cursor, size);
      kvs_perf_skip_array (cursor, size > 0, WORD);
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

static G_GNUC_NO_INLINE KvsCursor
skip_to_raw_data (const KvsPerfEvent *event, KvsCursor rest)
{
  if (event->attr.sample_type & PERF_SAMPLE_READ)
    skip_counter_values (&rest, event->read_format);
  if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
    kvs_perf_skip_array (&rest, kvs_cursor_u64 (&rest), WORD);
  return rest;
}

static G_GNUC_NO_INLINE gboolean
decode_counter_sample (KvsPerfDecoder *decoder, const KvsPerfEvent *event, const guint8 *record,
                       KvsCursor rest, KvsRecord *out)
{
  const gboolean big_endian = decoder->big_endian;
  KvsSample *sample = decoder->next_sample++;

  *sample = (KvsSample){
    .ip = load_sampled (record, event->ip_at, big_endian),
    .address = load_sampled (record, event->address_at, big_endian),
    .period = load_sampled (record, event->period_at, big_endian),
    .attr = event - kvs_perf_get_event (decoder->perf, 0),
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

/* Nearly every sample is a tracepoint with thread, time and CPU, and nothing of varying length
 * before its raw data. */
static void
note_if_usual (KvsPerfDecoder *decoder, const KvsPerfEvent *event, const guint8 *record)
{
  const guint64 type = event->attr.sample_type;
  const guint slot = event->attr.config % KVS_PERF_CACHE_SIZE;

  if (!decoder->id_at || !event->tid_at || !event->time_at || !event->cpu_at ||
      (type & (PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)) ||
      (decoder->usual_event && decoder->usual_event->attr.sample_type != type))
    return;
  decoder->usual_event = event;
  decoder->usual_types[slot].id = kvs_load64 (record + decoder->id_at, decoder->big_endian);
  decoder->usual_types[slot].type = event->attr.config + 1;
}

/* FALSE if it is damaged. */
KVS_HOT_INLINE gboolean
decode_sample (KvsPerfDecoder *decoder, const guint8 *record, guint size, gboolean big_endian,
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
                  !kvs_perf_is_task_id (pid) || !kvs_perf_is_task_id (tid)))
    return FALSE;

  rest = (KvsCursor){ .at = record + event->fixed_size,
                      .left = size - event->fixed_size,
                      .big_endian = big_endian };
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
    tid = (gint32) kvs_load32 (raw + KVS_PERF_COMMON_TID_OFFSET, big_endian);
  if (G_UNLIKELY (raw_size < COMMON_SIZE || raw_size > rest.left - sizeof raw_size ||
                  (type != event->attr.config && decoder->id_at) || !kvs_perf_is_task_id (tid)))
    return FALSE;
  *out = (KvsRecord){ .time = (gint64) time,
                      .data = raw,
                      .size = raw_size,
                      .type = type,
                      .cpu = cpu,
                      .tid = tid,
                      .pid = pid };
  note_if_usual (decoder, event, record);
  return TRUE;
}

/* The fast path of decode_sample () for samples of the usual layout. It stops at any other record.
 */
KVS_HOT_INLINE const guint8 *
decode_usual_samples (KvsPerfDecoder *decoder, const guint8 *record, const guint8 *end,
                      gboolean big_endian)
{
  const KvsPerfEvent *event = decoder->usual_event;
  const gsize id_at = decoder->id_at, tid_at = event->tid_at, cpu_at = event->cpu_at;
  const gsize raw_at = event->fixed_size + sizeof (guint32);
  KvsBatch *batch = decoder->batch;
  KvsRecord *out = batch->records + batch->n_records;

  for (const guint8 *last = end - raw_at - COMMON_SIZE; record <= last; out++)
    {
      const guint8 *raw = record + raw_at;
      const guint32 raw_size = kvs_load32 (raw - sizeof raw_size, big_endian);
      const guint32 type = kvs_load16 (raw, big_endian);
      const KvsPerfUsualType *usual = &decoder->usual_types[type % KVS_PERF_CACHE_SIZE];
      const guint8 *next = record + kvs_perf_load_header (record, big_endian).size;
      guint32 pid, tid, cpu;
      guint64 time;

      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE);
      if (G_UNLIKELY (kvs_load32 (record, big_endian) != PERF_RECORD_SAMPLE || next > end ||
                      raw_size < COMMON_SIZE || raw_size > next - raw || usual->type != type + 1 ||
                      usual->id != kvs_load64 (record + id_at, big_endian)))
        break;
      /* The time always follows the ids. */
      pid = kvs_load32 (record + tid_at, big_endian);
      tid = kvs_load32 (record + tid_at + sizeof pid, big_endian);
      time = kvs_load64 (record + tid_at + WORD, big_endian);
      cpu = kvs_load32 (record + cpu_at, big_endian);
      if (G_UNLIKELY (time >= KVS_MAX_TIME || cpu >= KVS_MAX_CPUS ||
                      (pid | tid) > KVS_MAX_THREAD_ID))
        break;
      *out = (KvsRecord){ .time = (gint64) time,
                          .data = raw,
                          .size = raw_size,
                          .type = type,
                          .cpu = (gint32) cpu,
                          .tid = (gint32) tid,
                          .pid = (gint32) pid };
      record = next;
    }
  batch->n_records = out - batch->records;
  return record;
}

static G_GNUC_NO_INLINE const guint8 *
take_usual_samples (KvsPerfDecoder *decoder, const guint8 *record, const guint8 *end)
{
  return decoder->big_endian ? decode_usual_samples (decoder, record, end, TRUE)
                             : decode_usual_samples (decoder, record, end, FALSE);
}

KVS_HOT_INLINE gsize
decode_samples (KvsPerfDecoder *decoder, const guint8 *data, const guint8 *end, gboolean big_endian)
{
  KvsBatch *batch = decoder->batch;
  const guint8 *record = data;

  while (end - record >= KVS_PERF_HEADER_SIZE)
    {
      KvsPerfHeader header = kvs_perf_load_header (record, big_endian);

      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE);
      if (header.type != PERF_RECORD_SAMPLE || header.size < KVS_PERF_HEADER_SIZE ||
          header.size > end - record ||
          !decode_sample (decoder, record, header.size, big_endian,
                          batch->records + batch->n_records))
        break;
      batch->n_records++;
      record += header.size;
      if (decoder->usual_event)
        record = take_usual_samples (decoder, record, end);
    }
  return record - data;
}

gsize
kvs_perf_decode_samples (KvsPerfDecoder *decoder, const guint8 *data, gsize size)
{
  return decoder->big_endian ? decode_samples (decoder, data, data + size, TRUE)
                             : decode_samples (decoder, data, data + size, FALSE);
}
