#include "query/senders.h"

#include "query/interrupts.h"

gboolean
kvs_class_get_other_sender (const KvsClass *class, const KvsTrace *trace, KvsOtherSender *sender)
{
  guint vcpu;
  const gboolean is_on_vcpu = class->sender && kvs_trace_find_sender (trace, class, 0, &vcpu);

  *sender = (KvsOtherSender){ .term = class->sender,
                              .tid = is_on_vcpu ? KVS_UNKNOWN : class->sender_tid };
  /* A vCPU's thread logs its own timer's interrupts, but does not send them. */
  return class->sender &&
         (!is_on_vcpu || kvs_trace_get_term (trace, class->sender)->key.value == KVS_SENDER_TIMER);
}

static int
compare_senders (gconstpointer a, gconstpointer b)
{
  const KvsOtherSender *left = a, *right = b;

  if (left->term != right->term)
    return left->term < right->term ? -1 : 1;
  return (left->tid > right->tid) - (left->tid < right->tid);
}

GArray *
kvs_trace_list_other_senders (const KvsTrace *trace)
{
  GArray *senders = g_array_new (FALSE, FALSE, sizeof (KvsOtherSender));
  KvsOtherSender sender;

  for (guint id = 0; id < kvs_trace_count_classes (trace); id++)
    if (kvs_class_get_other_sender (&kvs_trace_get_classes (trace)[id], trace, &sender) &&
        !g_array_binary_search (senders, &sender, compare_senders, NULL))
      g_array_sort (g_array_append_val (senders, sender), compare_senders);
  return senders;
}

static gboolean
is_sent_by (KvsOtherSender sender, const KvsTrace *trace, guint32 class_id)
{
  const KvsClass *class = &kvs_trace_get_classes (trace)[class_id];
  KvsOtherSender other;

  return class->sender == sender.term && kvs_class_get_other_sender (class, trace, &other) &&
         kvs_other_senders_equal (sender, other);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  const gint64 *left = a, *right = b;

  return (*left > *right) - (*left < *right);
}

GArray *
kvs_other_sender_list_times (KvsOtherSender sender, const KvsTrace *trace, KvsJob *job,
                             GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autofree guint8 *is_its = g_new (guint8, kvs_trace_count_classes (trace));

  for (guint id = 0; id < kvs_trace_count_classes (trace); id++)
    is_its[id] = is_sent_by (sender, trace, id);
  for (guint vcpu = 0; vcpu < kvs_trace_count_vcpus (trace); vcpu++)
    {
      const KvsTrack *track = kvs_trace_get_track (trace, vcpu, KVS_KIND_INTERRUPTS);
      KvsIndexRange rest = { .end = kvs_track_get_length (track) };

      if (!kvs_job_check (job, error))
        return NULL;
      for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &rest, &block);)
        for (guint32 i = 0; i < block.count; i++)
          if (is_its[block.classes[i]])
            g_array_append_vals (times, &block.starts[i], 1);
    }
  g_array_sort (times, compare_times);
  return g_steal_pointer (&times);
}

gboolean
kvs_other_sender_find_interrupt (KvsOtherSender sender, const KvsTrace *trace, gint64 time,
                                 KvsSpanRef *found)
{
  for (guint vcpu = 0; vcpu < kvs_trace_count_vcpus (trace); vcpu++)
    {
      const KvsTrack *track = kvs_trace_get_track (trace, vcpu, KVS_KIND_INTERRUPTS);
      const KvsIndexRange sent =
          kvs_track_find_starts (track, (KvsRange){ .from = time, .to = time + 1 });

      for (guint32 index = sent.first; index < sent.end; index++)
        if (is_sent_by (sender, trace, kvs_track_get_span (track, index).class_id))
          {
            *found = (KvsSpanRef){ .owner = vcpu, .kind = KVS_KIND_INTERRUPTS, .index = index };
            return TRUE;
          }
    }
  return FALSE;
}
