#include "input/tracedat/tracedat-page.h"

#include "base/compiler.h"
#include "base/limits.h"

#define TYPE_BITS 5
#define DELTA_BITS 27
#define DELTA_MASK ((1U << DELTA_BITS) - 1)
#define STAMP_BITS (DELTA_BITS + 32)

/* Types 1 to 28 are the length of an event in words. */
enum
{
  TYPE_LONG_EVENT = 0,
  TYPE_PADDING = 29,
  TYPE_TIME_EXTEND = 30,
  TYPE_TIME_STAMP = 31
};

#define COMMIT_LENGTH_MASK ((1U << 27) - 1)
#define COMMIT_HAS_LOST_COUNT (1U << 30)
#define COMMIT_LOST_BEFORE (1U << 31)

/* Every event begins with its type, two bytes of flags and the thread id. */
#define COMMON_SIZE 8
#define COMMON_TID_OFFSET 4
#define WORD 4
/* A real clock never steps back by this many nanoseconds, which is about a minute. */
#define MAX_STEP_BACK (G_GUINT64_CONSTANT (1) << 36)

typedef struct
{
  const guint8 *at;
  const guint8 *end;
  guint64 time;
  KvsRecord *out;
  gboolean has_unknown_type;
  gboolean has_far_time; /* The page's deltas might carry the time past KVS_MAX_TIME. */
} PageDecoder;

static inline guint32
get_type (guint32 header, gboolean big_endian)
{
  return big_endian ? header >> DELTA_BITS : header & ((1 << TYPE_BITS) - 1);
}

static inline guint32
get_delta (guint32 header, gboolean big_endian)
{
  return big_endian ? header & DELTA_MASK : header >> TYPE_BITS;
}

/* Takes short events of known formats, which are nearly all, and stops at anything else. */
KVS_HOT_INLINE void
take_short_events (PageDecoder *decoder, const guint8 *is_format, gint32 cpu, gboolean big_endian)
{
  const guint8 *at = decoder->at, *end = decoder->end;
  guint64 time = decoder->time;
  KvsRecord *out = decoder->out;

  while (at + WORD + COMMON_SIZE <= end)
    {
      const guint8 *data = at + WORD;
      guint32 header = kvs_load32 (at, big_endian),
              tid = kvs_load32 (data + COMMON_TID_OFFSET, big_endian);
      gsize size = (gsize) get_type (header, big_endian) * WORD, id = kvs_load16 (data, big_endian);

      if (G_UNLIKELY (size - COMMON_SIZE >= TYPE_PADDING * WORD - COMMON_SIZE ||
                      data + size > end || tid > KVS_MAX_THREAD_ID || !is_format[id]))
        break;
      time += get_delta (header, big_endian);
      *out++ = (KvsRecord){ .time = (gint64) time,
                            .data = data,
                            .size = size,
                            .type = id,
                            .cpu = cpu,
                            .tid = (gint32) tid,
                            .pid = KVS_UNKNOWN };
      at = data + size;
    }
  decoder->at = at;
  decoder->time = time;
  decoder->out = out;
}

/* Takes one entry of any kind. FALSE where the bytes stop being entries. */
static gboolean
take_entry (PageDecoder *decoder, const guint8 *is_format, gint32 cpu, gboolean big_endian)
{
  const guint8 *data = decoder->at + WORD;
  const guint32 header = kvs_load32 (decoder->at, big_endian),
                argument = kvs_load32 (data, big_endian);
  const guint32 type = get_type (header, big_endian), delta = get_delta (header, big_endian);
  gsize size = (gsize) type * WORD;
  guint32 id, tid;

  /* Erased flash reads as this, and it would pass for a time stamp. */
  if ((header & argument) == G_MAXUINT32)
    return FALSE;
  if (type >= TYPE_TIME_EXTEND)
    {
      guint64 base =
          type == TYPE_TIME_EXTEND ? decoder->time : decoder->time >> STAMP_BITS << STAMP_BITS;

      decoder->time = base + ((guint64) argument << DELTA_BITS | delta);
      decoder->has_far_time |= decoder->time >= KVS_MAX_TIME / 2;
      decoder->at = data + WORD;
      return TRUE;
    }
  if (type == TYPE_PADDING && delta == 0)
    {
      decoder->at = decoder->end;
      return TRUE;
    }
  if (type == TYPE_PADDING || type == TYPE_LONG_EVENT)
    {
      if (argument < WORD || argument > (gsize) (decoder->end - data))
        return FALSE;
      if (type == TYPE_PADDING)
        {
          decoder->time += delta;
          decoder->at = data + argument;
          return TRUE;
        }
      data += WORD;
      size = (argument - 1) / WORD * WORD;
    }
  if (size < COMMON_SIZE || size > (gsize) (decoder->end - data))
    return FALSE;
  id = kvs_load16 (data, big_endian);
  tid = kvs_load32 (data + COMMON_TID_OFFSET, big_endian);
  if (tid > KVS_MAX_THREAD_ID || (id == 0 && !is_format[id]))
    return FALSE;
  decoder->has_unknown_type |= !is_format[id];
  decoder->time += delta;
  *decoder->out++ = (KvsRecord){ .time = (gint64) decoder->time,
                                 .data = data,
                                 .size = size,
                                 .type = id,
                                 .cpu = cpu,
                                 .tid = (gint32) tid,
                                 .pid = KVS_UNKNOWN };
  decoder->at = data + size;
  return TRUE;
}

static G_GNUC_NO_INLINE gboolean
decode_events (PageDecoder *decoder, const guint8 *is_format, gint32 cpu, gboolean big_endian)
{
  do
    if (big_endian)
      take_short_events (decoder, is_format, cpu, TRUE);
    else
      take_short_events (decoder, is_format, cpu, FALSE);
  while (decoder->end - decoder->at >= 2 * WORD &&
         take_entry (decoder, is_format, cpu, big_endian));

  /* A page can end in a bare padding header. */
  return decoder->at == decoder->end ||
         (decoder->end - decoder->at == WORD &&
          kvs_load32 (decoder->at, big_endian) ==
              (big_endian ? (guint32) TYPE_PADDING << DELTA_BITS : TYPE_PADDING));
}

static gboolean
correct_times (const KvsClock *clock, KvsRecord *first, const KvsRecord *end)
{
  gboolean in_range = TRUE;

  for (KvsRecord *record = first; record < end; record++)
    {
      record->time = kvs_clock_apply (clock, record->cpu, record->time);
      in_range &= record->time > -KVS_MAX_TIME && record->time < KVS_MAX_TIME;
    }
  return in_range;
}

static guint64
load_long (const guint8 *data, guint size, gboolean big_endian)
{
  return size == 8 ? kvs_load64 (data, big_endian) : kvs_load32 (data, big_endian);
}

/* Overwritten bytes can fall back into step, but their deltas then run past the next page. Real
 * clocks step back too, so it takes a second sign, or far more than they do. */
static gboolean
overshoots (const PageDecoder *decoder, guint64 page_time, guint64 next_page_time)
{
  return next_page_time >= page_time && decoder->time > next_page_time &&
         (decoder->has_unknown_type || decoder->time - next_page_time > MAX_STEP_BACK);
}

/* @size is less than a page where the file ends in it. */
static gboolean
decode_page (const KvsTracedat *self, const KvsCpuData *cpu, const guint8 *page, gsize size,
             KvsBatch *batch)
{
  const KvsSchema *schema = self->base.recording->schema;
  const guint long_size = self->tracing.commit_size;
  const gsize header_size = sizeof (guint64) + long_size;
  PageDecoder decoder = { .at = page + header_size };
  guint32 commit, length;
  gboolean is_valid;
  KvsRecord *first;

  if (size < header_size)
    return cpu->is_cut;
  decoder.time = kvs_load64 (page, schema->big_endian);
  decoder.has_far_time = decoder.time >= KVS_MAX_TIME / 2;
  /* The kernel sets the flags from an int, so the upper half means nothing. */
  commit = (guint32) load_long (page + sizeof (guint64), long_size, schema->big_endian);
  length = commit & COMMIT_LENGTH_MASK;
  if (length > cpu->page_size - header_size ||
      (commit & ~(COMMIT_LENGTH_MASK | COMMIT_HAS_LOST_COUNT | COMMIT_LOST_BEFORE)) ||
      (decoder.time == 0 && commit == 0))
    return FALSE;
  if (commit & COMMIT_LOST_BEFORE)
    {
      gboolean has_count =
          (commit & COMMIT_HAS_LOST_COUNT) && header_size + length + long_size <= size;

      kvs_batch_add_loss (batch, cpu->cpu,
                          has_count ? load_long (decoder.at + length, long_size, schema->big_endian)
                                    : 0);
    }

  decoder.end = decoder.at + MIN (length, size - header_size);
  first = decoder.out = kvs_batch_reserve (batch, length / (WORD + COMMON_SIZE) + 1);
  is_valid = decode_events (&decoder, schema->is_format, cpu->cpu, schema->big_endian);
  if (header_size + length > size)
    is_valid = cpu->is_cut;
  if (size >= cpu->page_size + sizeof (guint64))
    is_valid &= !overshoots (&decoder, kvs_load64 (page, schema->big_endian),
                             kvs_load64 (page + cpu->page_size, schema->big_endian));
  if (!is_valid || ((!kvs_clock_is_plain (&self->clock) || decoder.has_far_time) &&
                    !correct_times (&self->clock, first, decoder.out)))
    return FALSE;
  batch->n_records += decoder.out - first;
  return TRUE;
}

void
kvs_tracedat_decode_pages (const KvsTracedat *self, const KvsCpuData *cpu, const guint8 *pages,
                           gsize size, KvsBatch *batch)
{
  for (gsize offset = 0; offset < size; offset += cpu->page_size)
    if (!decode_page (self, cpu, pages + offset, size - offset, batch))
      kvs_batch_add_damage (batch, cpu->cpu, MIN (cpu->page_size, size - offset));
}
