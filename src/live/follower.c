/* The loader gets only the records of the current interval, so at its end nothing is left to pair
 * and the loader can start afresh. Later records wait here. */

#include "live/follower.h"

#include "base/limits.h"
#include "input/spool.h"
#include "load/loader.h"

/* A stream that never tells how far it is complete must not fill the memory. */
#define MAX_WAITING_BYTES (512 << 20)

/* The records of one batch that are too new for the loader. */
typedef struct
{
  GByteArray *bytes;
  guint segment;
  guint buffer;
  gint64 first_time;
  gint64 last_time;
} Waiting;

struct _KvsFollower
{
  KvsLoader *loader;
  KvsRecording *recording;
  gboolean schema_grows;
  guint n_formats; /* Those that the loader knows. */
  gint64 length;

  GPtrArray *waiting;
  gsize n_waiting_bytes;
  GArray *restored; /* KvsRecord; these two are only kept to be used again. */
  GArray *released;

  gint64 watermark;
  gint64 paired_until;
  gint64 released_until; /* Records before it go straight to the loader. */
  gint64 last_time;
  gboolean has_begun;
  gboolean has_ended;
  gboolean is_done;

  KvsRange range; /* These three are about the current interval. */
  gboolean has_records;
  guint64 n_lost;
};

void
kvs_interval_free (KvsInterval *interval)
{
  g_clear_pointer (&interval->trace, kvs_trace_unref);
  g_array_unref (interval->states);
  g_free (interval);
}

static void
waiting_free (gpointer data)
{
  Waiting *waiting = data;

  if (waiting)
    g_byte_array_unref (waiting->bytes);
  g_free (waiting);
}

KvsFollower *
kvs_follower_new (const char *path, KvsReader *reader, gboolean schema_grows, KvsContents contents,
                  gint64 length, GError **error)
{
  const KvsLoadOptions options = {
    .left_out = (KVS_CONTENT_ALL & ~contents) | KVS_CONTENT_INTERRUPTS,
    .allows_any_vcpu_count = TRUE,
  };
  KvsRecording *recording = kvs_reader_get_recording (reader);
  KvsLoader *loader = kvs_loader_new (path, reader, &options, error);
  KvsFollower *self;

  if (!loader)
    return NULL;
  self = g_new (KvsFollower, 1);
  *self = (KvsFollower){
    .loader = loader,
    .recording = recording,
    .schema_grows = schema_grows,
    .n_formats = recording->schema->formats->len,
    .length = length,
    .waiting = g_ptr_array_new_with_free_func (waiting_free),
    .restored = g_array_new (FALSE, FALSE, sizeof (KvsRecord)),
    .released = g_array_new (FALSE, FALSE, sizeof (KvsRecord)),
    .watermark = -KVS_MAX_TIME,
    .paired_until = -KVS_MAX_TIME,
    .released_until = -KVS_MAX_TIME,
    .last_time = -KVS_MAX_TIME,
  };
  return self;
}

void
kvs_follower_free (KvsFollower *self)
{
  kvs_loader_free (self->loader);
  g_ptr_array_unref (self->waiting);
  g_array_unref (self->restored);
  g_array_unref (self->released);
  g_free (self);
}

static void
add_waiting (KvsFollower *self, Waiting **waiting, const KvsBatch *batch, const KvsRecord *record)
{
  if (!*waiting)
    {
      *waiting = g_new (Waiting, 1);
      **waiting = (Waiting){ .bytes = g_byte_array_new (),
                             .segment = batch->segment,
                             .buffer = batch->buffer,
                             .first_time = record->time,
                             .last_time = record->time };
      g_ptr_array_add (self->waiting, *waiting);
    }
  (*waiting)->first_time = MIN ((*waiting)->first_time, record->time);
  (*waiting)->last_time = MAX ((*waiting)->last_time, record->time);
  kvs_record_serialize (record, (*waiting)->bytes);
}

/* An exit that spans the time of a late record must not be timed, since that may be its entry. */
static void
lose_late_record (KvsFollower *self, const KvsBatch *batch, const KvsRecord *record)
{
  GArray *losses = self->recording->losses;
  KvsLoss *last = losses->len ? &g_array_index (losses, KvsLoss, losses->len - 1) : NULL;
  const KvsLoss loss = {
    .start = record->time, .end = self->paired_until, .cpu = record->cpu, .buffer = batch->buffer
  };

  self->n_lost++;
  self->recording->n_lost++;
  if (last && last->cpu == loss.cpu && last->end == loss.end)
    last->start = MIN (last->start, loss.start);
  else
    g_array_append_val (losses, loss);
}

/* Gives the loader the records that are due, and has the others wait. */
static gboolean
route (KvsFollower *self, const KvsBatch *batch, GError **error)
{
  static const guint8 slack[KVS_RECORD_SLACK];
  KvsBatch due = { .segment = batch->segment, .buffer = batch->buffer };
  Waiting *waiting = NULL;

  if (self->released->len < batch->n_records)
    g_array_set_size (self->released, batch->n_records);
  due.records = (gpointer) self->released->data;
  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    {
      if (G_UNLIKELY (record->type == KVS_RECORD_LOST))
        {
          self->n_lost += MAX (record->size, 1);
          continue;
        }
      self->last_time = MAX (self->last_time, record->time);
      if (record->time >= self->released_until)
        add_waiting (self, &waiting, batch, record);
      else if (G_LIKELY (record->time >= self->paired_until))
        due.records[due.n_records++] = *record;
      else if (kvs_record_is_event (record))
        lose_late_record (self, batch, record);
      else
        {
          due.records[due.n_records] = *record;
          due.records[due.n_records++].time = self->paired_until;
        }
    }
  if (waiting)
    self->n_waiting_bytes += g_byte_array_append (waiting->bytes, slack, sizeof slack)->len;
  self->has_records |= due.n_records > 0;
  return due.n_records == 0 || kvs_loader_add_batch (0, &due, self->loader, error);
}

static gboolean
route_again (KvsFollower *self, const Waiting *waiting, GError **error)
{
  KvsCursor cursor = { .at = waiting->bytes->data, .left = waiting->bytes->len - KVS_RECORD_SLACK };
  KvsBatch batch = { .segment = waiting->segment, .buffer = waiting->buffer };

  self->n_waiting_bytes -= waiting->bytes->len;
  for (;; batch.n_records++)
    {
      if (batch.n_records == self->restored->len)
        g_array_set_size (self->restored, 2 * batch.n_records + 1);
      batch.records = (gpointer) self->restored->data;
      if (!kvs_record_deserialize (&cursor, &batch.records[batch.n_records]))
        return route (self, &batch, error);
    }
}

static gboolean
learn_formats (KvsFollower *self, GError **error)
{
  if (self->n_formats == self->recording->schema->formats->len)
    return TRUE;
  self->n_formats = self->recording->schema->formats->len;
  self->paired_until = self->released_until;
  return kvs_loader_advance (self->loader, self->paired_until, NULL, error) &&
         kvs_loader_rebind (self->loader, error);
}

/* To learn a format, the loader must pair all that it has. So while the schema can grow, it gets
 * nothing that lies beyond the watermark. */
static gboolean
release (KvsFollower *self, GError **error)
{
  const gint64 until = self->schema_grows ? MIN (self->watermark, self->range.to) : self->range.to;
  g_autoptr (GPtrArray) all = NULL;

  if (until <= self->released_until)
    return TRUE;
  if (!learn_formats (self, error))
    return FALSE;
  self->released_until = until;
  all = g_steal_pointer (&self->waiting);
  self->waiting = g_ptr_array_new_with_free_func (waiting_free);
  for (guint i = 0; i < all->len; i++)
    if (((const Waiting *) all->pdata[i])->first_time >= until)
      g_ptr_array_add (self->waiting, g_steal_pointer (&all->pdata[i]));
    else if (!route_again (self, all->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
kvs_follower_add (KvsFollower *self, const KvsBatch *batch, gint64 watermark, GError **error)
{
  if (!route (self, batch, error))
    return FALSE;
  self->watermark = MAX (self->watermark, watermark);
  if (self->n_waiting_bytes > MAX_WAITING_BYTES)
    self->watermark =
        MAX (self->watermark, ((const Waiting *) self->waiting->pdata[0])->last_time + 1);
  return TRUE;
}

void
kvs_follower_end (KvsFollower *self)
{
  self->has_ended = TRUE;
  self->watermark = self->last_time + 1;
}

static gint64
find_first_waiting (const KvsFollower *self)
{
  gint64 time = KVS_MAX_TIME;

  for (guint i = 0; i < self->waiting->len; i++)
    time = MIN (time, ((const Waiting *) self->waiting->pdata[i])->first_time);
  return time;
}

static void
begin_interval (KvsFollower *self, gint64 time)
{
  self->range = (KvsRange){ .from = time, .to = time + self->length };
  self->has_begun = TRUE;
  self->has_records = FALSE;
}

static KvsInterval *
end_interval (KvsFollower *self, GError **error)
{
  g_autoptr (KvsInterval) interval = g_new (KvsInterval, 1);

  if (!self->has_records)
    self->range.to +=
        (MAX (MIN (self->watermark, find_first_waiting (self)), self->range.to) - self->range.to) /
        self->length * self->length;
  self->is_done = self->has_ended && self->range.to > self->last_time;
  if (self->is_done)
    self->range.to = MAX (self->last_time, self->range.from) + 1;
  *interval = (KvsInterval){
    .range = self->range,
    .states = g_array_new (FALSE, FALSE, sizeof (KvsVcpuState)),
    .n_lost = self->n_lost,
  };
  self->n_lost = 0;
  self->paired_until = self->released_until = self->range.to;
  interval->trace = self->is_done ? kvs_loader_finish (self->loader, NULL, error)
                                  : kvs_loader_snapshot_with_states (self->loader, self->range.to,
                                                                     interval->states, error);
  if (!interval->trace || (!self->is_done && !kvs_loader_drop_history (self->loader, error)))
    return NULL;
  begin_interval (self, self->range.to);
  return g_steal_pointer (&interval);
}

gboolean
kvs_follower_next (KvsFollower *self, KvsInterval **interval, GError **error)
{
  *interval = NULL;
  if (!self->has_begun && find_first_waiting (self) < self->watermark)
    begin_interval (self, find_first_waiting (self));
  if (!self->has_begun || self->is_done)
    return TRUE;
  if (!release (self, error))
    return FALSE;
  if (self->watermark < self->range.to && !self->has_ended)
    return TRUE;
  *interval = end_interval (self, error);
  return *interval != NULL;
}
