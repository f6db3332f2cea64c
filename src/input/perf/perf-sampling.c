/* Finds out whether perf kept only some of KVM's events, as it does with -F or -c. */

#include "input/perf/perf-private.h"

#include <glib/gi18n.h>

static gboolean
is_sampled_kvm_event (const KvsPerf *self, const KvsPerfEvent *event)
{
  const KvsFormat *format =
      kvs_schema_get (self->base.recording->schema, MIN (event->attr.config, G_MAXUINT));

  return event->attr.type == PERF_TYPE_TRACEPOINT && format && format->system &&
         g_str_has_prefix (format->system, "kvm") && (event->has_frequency || event->period > 1);
}

/* The period that the first sample of such an event states, or 0 if there is none. */
static guint64
find_first_period (const KvsPerf *self, KvsJob *job)
{
  for (guint i = 0; i < self->streams->len; i++)
    {
      g_autofree KvsPerfIter *iter =
          kvs_perf_iter_new (self, &g_array_index (self->streams, KvsPerfStream, i));

      while (kvs_job_check (job, NULL) && kvs_perf_iter_next (iter))
        {
          const KvsPerfEvent *event;

          if (iter->header.type != PERF_RECORD_SAMPLE ||
              iter->header.size < self->id_at + sizeof (guint64))
            continue;
          event = kvs_perf_find_event (
              self, self->id_at ? kvs_load64 (iter->data + self->id_at, self->big_endian) : 0);
          if (event && event->fixed_size <= iter->header.size && is_sampled_kvm_event (self, event))
            return kvs_load64 (iter->data + event->period_at, self->big_endian);
        }
    }
  return 0;
}

static gboolean
is_sampled (const KvsPerf *self, KvsJob *job)
{
  gboolean asks_for_period = FALSE;

  for (guint i = 0; i < self->events->len; i++)
    {
      const KvsPerfEvent *event = kvs_perf_get_event (self, i);

      if (!is_sampled_kvm_event (self, event))
        continue;
      if (event->has_frequency || !event->period_at)
        return TRUE;
      asks_for_period = TRUE;
    }
  /* Where samples hold their period, Linux ignores the one that -c asks for and records every event
   * with a period of 1 (see perf_swevent_event ()). So the samples decide. */
  return asks_for_period && find_first_period (self, job) > 1;
}

void
kvs_perf_detect_sampling (KvsPerf *self, KvsJob *job)
{
  KvsRecording *recording = self->base.recording;

  recording->is_sampled = is_sampled (self, job);
  if (recording->is_sampled)
    kvs_notes_add (
        recording->notes, KVS_NOTE_WARNING,
        N_ ("perf sampled KVM’s events (-c or -F) and kept only some of them, so an exit "
            "cannot be matched with its entry. Exits are counted and not timed, and the "
            "counts are too low. Record with “perf kvm stat record”."));
}
