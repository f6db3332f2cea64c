#include "input/stream.h"

#include "input/perf/perf-private.h"
#include "input/text/text.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* The kernel merges its CPUs' text by time, but an event can be logged a moment after its stamp. */
#define TEXT_DISORDER_NS 10000000
#define MAX_LOSSES 4096

typedef struct
{
  gint64 last_time;
  gboolean is_seen;
  gboolean is_losing; /* Its latest loss has no end yet. */
} Cpu;

struct _KvsStreamDecoder
{
  KvsReader *reader;
  KvsBatch *batch;
  gboolean is_text;
  GArray *cpus; /* Cpu, by number + 1 */
  gint64 watermark;
  gint64 round_end; /* The latest time up to the end of the last round. */
};

KvsStreamDecoder *
kvs_stream_decoder_new (GBytes *header, const KvsPiece *first, const KvsTextGrammar *grammar,
                        KvsReader **reader, GError **error)
{
  KvsStreamDecoder *self;

  *reader = header ? kvs_perf_open_stream (header, first, error) : kvs_text_open_stream (grammar);
  if (!*reader)
    return NULL;
  self = g_new (KvsStreamDecoder, 1);
  *self = (KvsStreamDecoder){ .reader = *reader,
                              .batch = kvs_batch_new (),
                              .is_text = !header,
                              .cpus = g_array_new (FALSE, TRUE, sizeof (Cpu)),
                              .watermark = -KVS_MAX_TIME,
                              .round_end = -KVS_MAX_TIME };
  self->batch->scratch->is_first_pass = TRUE;
  return self;
}

void
kvs_stream_decoder_free (KvsStreamDecoder *self)
{
  kvs_batch_free (self->batch);
  g_array_unref (self->cpus);
  g_free (self);
}

static inline Cpu *
get_cpu (KvsStreamDecoder *self, gint32 cpu)
{
  if (G_UNLIKELY ((guint) (cpu + 1) >= self->cpus->len))
    g_array_set_size (self->cpus, cpu + 2);
  return &g_array_index (self->cpus, Cpu, cpu + 1);
}

static void
begin_loss (KvsStreamDecoder *self, gint32 number)
{
  Cpu *cpu = get_cpu (self, number);
  const KvsLoss loss = { .start = cpu->is_seen ? cpu->last_time : -KVS_MAX_TIME,
                         .end = KVS_MAX_TIME,
                         .cpu = number };

  if (!cpu->is_losing)
    g_array_append_val (self->reader->recording->losses, loss);
  cpu->is_losing = TRUE;
}

static void
end_loss (KvsStreamDecoder *self, const KvsRecord *record)
{
  GArray *losses = self->reader->recording->losses;

  for (guint i = losses->len; i-- > 0;)
    {
      KvsLoss *loss = &g_array_index (losses, KvsLoss, i);

      if (loss->cpu == record->cpu && loss->end == KVS_MAX_TIME)
        {
          loss->start = MIN (loss->start, record->time);
          loss->end = record->time;
          return;
        }
    }
}

/* An exit that has been open for long may still touch an old loss. So the older half is not
 * forgotten, but becomes one loss for each CPU. */
static void
merge_old_losses (GArray *losses)
{
  const guint n_old = losses->len / 2;
  KvsLoss *all = (gpointer) losses->data;
  guint n_merged = 0;

  for (guint i = 0; i < n_old; i++)
    {
      guint slot = 0;

      while (slot < n_merged && all[slot].cpu != all[i].cpu)
        slot++;
      if (slot == n_merged)
        all[n_merged++] = all[i];
      all[slot].start = MIN (all[slot].start, all[i].start);
      all[slot].end = MAX (all[slot].end, all[i].end);
    }
  g_array_remove_range (losses, n_merged, n_old - n_merged);
}

static void
count_loss (KvsStreamDecoder *self, const KvsRecord *marker)
{
  self->reader->recording->n_lost += marker->size;
  if (marker->cpu != KVS_UNKNOWN)
    begin_loss (self, marker->cpu);
  for (guint i = 0; marker->cpu == KVS_UNKNOWN && i < self->cpus->len; i++)
    if (g_array_index (self->cpus, Cpu, i).is_seen)
      begin_loss (self, (gint32) i - 1);
}

static void
count_records (KvsStreamDecoder *self, const KvsBatch *batch)
{
  KvsRecording *recording = self->reader->recording;

  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    if (G_LIKELY (kvs_record_is_event (record)))
      {
        Cpu *cpu = get_cpu (self, record->cpu);

        if (G_UNLIKELY (cpu->is_losing))
          end_loss (self, record);
        *cpu = (Cpu){ .last_time = record->time, .is_seen = TRUE };
        if (G_UNLIKELY (recording->n_events++ == 0))
          recording->first_time = recording->last_time = record->time;
        recording->first_time = MIN (recording->first_time, record->time);
        recording->last_time = MAX (recording->last_time, record->time);
        recording->event_counts[record->type]++;
      }
    else if (record->type == KVS_RECORD_LOST)
      count_loss (self, record);
  if (recording->losses->len > MAX_LOSSES + 2 * self->cpus->len)
    merge_old_losses (recording->losses);
}

const KvsBatch *
kvs_stream_decoder_decode (KvsStreamDecoder *self, const KvsPiece *piece, GError **error)
{
  const KvsRecording *recording = self->reader->recording;
  const KvsSource bytes = { .fd = -1, .memory = piece->data, .size = piece->size };
  KvsBatch *batch = self->batch;

  batch->segment++;
  batch->n_records = 0;
  kvs_batch_reserve (batch, 0);
  if (!(self->is_text ? kvs_text_decode_piece : kvs_perf_decode_piece) (self->reader, &bytes, batch,
                                                                        error))
    return NULL;
  count_records (self, batch);
  if (recording->n_events > 0 && self->is_text)
    self->watermark = recording->last_time - TEXT_DISORDER_NS;
  /* A CPU that was read early in a round may have logged more while the later ones were read. */
  if (recording->n_events > 0 && piece->ends_round)
    {
      self->watermark = self->round_end;
      self->round_end = recording->last_time;
    }
  return batch;
}

gint64
kvs_stream_decoder_get_watermark (const KvsStreamDecoder *self)
{
  return self->watermark;
}

gboolean
kvs_stream_decoder_finish (KvsStreamDecoder *self, gsize n_cut_bytes, GError **error)
{
  KvsNotes *notes = self->reader->recording->notes;

  if (self->batch->scratch->damaged_bytes > 0)
    kvs_notes_add (notes, KVS_NOTE_DAMAGE,
                   N_ ("The stream is damaged: %" PRIu64 " bytes of events could not be read."),
                   self->batch->scratch->damaged_bytes);
  if (n_cut_bytes > 0)
    kvs_notes_add (notes, KVS_NOTE_DAMAGE,
                   N_ ("The stream ends in the middle of an event, which is left out."));
  return !self->is_text || kvs_text_end_stream (self->reader, error);
}
