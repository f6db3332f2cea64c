#include "load/guest-join.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "model/trace-builder.h"
#include "model/track-builder.h"

#include <glib/gi18n.h>

typedef struct
{
  KvsTrace *host;
  const KvsWorkspaceGuest *guest;
  guint number;
  guint32 *class_ids; /* For each of the guest's classes, the host's. */
} Join;

/* A task's label is its guest's name, which tells apart those of several guests. */
static guint32
copy_class (const Join *join, const KvsClass *class)
{
  const KvsTerm *term =
      kvs_trace_get_term (join->guest->trace, class->handler ? class->handler : class->detail);
  const KvsKey task = { .value = (guint64) join->number << 32 | term->key.value,
                        .kind = KVS_KEY_GUEST_TASK };
  const guint32 id = kvs_trace_add_term (
      join->host, class->handler ? term->key : task,
      (KvsDescription){
          .name = g_strdup (term->description.name),
          .label = g_strdup (class->handler ? term->description.label : join->guest->name) });

  return kvs_trace_add_class (
      join->host, class->handler ? (KvsClass){ .handler = id }
                                 : (KvsClass){ .detail = id, .is_idle = class->is_idle });
}

static gboolean
take_track (KvsTrace *host, KvsTrackRef ref, KvsTrackBuilder *builder)
{
  KvsTrack *track = kvs_track_builder_finish (builder);

  if (track)
    kvs_trace_take_track (host, ref.owner, ref.kind, track);
  return track != NULL;
}

/* The spans are cut to the time in which the host's trace has the vCPU. */
static gboolean
copy_track (const Join *join, const KvsTrack *source, KvsTrackRef target)
{
  const KvsTrack *exits = kvs_trace_get_track (join->host, target.owner, KVS_KIND_EXITS);
  const KvsRange watched = {
    .from = kvs_track_get_extent (exits).from,
    .to = kvs_track_get_span (exits, kvs_track_get_length (exits) - 1).gap_end + 1
  };
  g_autoptr (KvsTrackBuilder) builder =
      kvs_track_builder_new (kvs_builtin_kinds[target.kind].flags);
  KvsIndexRange range = { .first = kvs_track_search_end (source, watched.from + 1),
                          .end = kvs_track_search (source, watched.to) };

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (source, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      if (!kvs_track_builder_append (
              builder, (KvsSpan){ .start = MAX (block.starts[i], watched.from),
                                  .end = MIN (kvs_block_get_end (&block, i), watched.to),
                                  .class_id = join->class_ids[block.classes[i]],
                                  .cpu = KVS_UNKNOWN }))
        return FALSE;
  return take_track (join->host, target, builder);
}

/* Where the guest logs its vectors apart, its timer and IPIs never reach a device's handler. */
static gboolean
may_be_from_device (const KvsTrace *host, const KvsClass *interrupt)
{
  const KvsDescription *number = &kvs_trace_get_term (host, interrupt->detail)->description;
  const KvsArch *arch = kvs_trace_get_info (host)->arch;
  gboolean has_vectors = FALSE;

  for (gsize i = 0; i < arch->n_probes; i++)
    has_vectors |= arch->probes[i].kind == KVS_KEY_HOST_VECTOR;
  return !has_vectors ||
         (!number->is_timer &&
          kvs_trace_get_term (host, interrupt->sender)->key.value < KVS_SENDER_FIRST_VCPU);
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const KvsSpan *left = a, *right = b;

  return (left->end > right->end) - (left->end < right->end);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  const KvsSpan *left = a, *right = b;

  return (left->start > right->start) - (left->start < right->start);
}

/* One that could not be timed may have been delivered when it was sent, so it ends there. */
static GArray *
list_by_delivery (const KvsTrack *interrupts)
{
  KvsIndexRange range = { .end = kvs_track_get_length (interrupts) };
  GArray *spans = g_array_sized_new (FALSE, FALSE, sizeof (KvsSpan), range.end);

  for (guint32 i = 0; i < range.end; i++)
    {
      const KvsSpan span = kvs_track_get_span (interrupts, i);

      g_array_append_val (spans, span);
    }
  g_array_sort (spans, compare_ends);
  return spans;
}

/* A handler of a vector names its interrupt. That of a device does not, so it counts only where its
 * entry delivered just one interrupt that can be a device's. */
static gboolean
is_handler_of (const KvsTrace *host, KvsKey handler, const KvsClass *interrupt,
               guint n_from_devices)
{
  if (handler.kind == KVS_KEY_HOST_VECTOR)
    return handler.value == kvs_trace_get_term (host, interrupt->detail)->key.value;
  return handler.kind == KVS_KEY_HOST_IRQ && n_from_devices == 1 &&
         may_be_from_device (host, interrupt);
}

/* @delivered all end at one entry, and the next delivery is at @limit. */
static void
follow_entry (const KvsTrace *host, guint owner, const KvsSpan *delivered, guint count,
              gint64 limit, GArray *handled)
{
  const KvsClass *classes = kvs_trace_get_classes (host);
  const KvsTrack *handlers = kvs_trace_get_track (host, owner, KVS_KIND_GUEST_HANDLERS);
  const KvsIndexRange range =
      kvs_track_find_starts (handlers, (KvsRange){ .from = delivered->end, .to = limit });
  guint n_from_devices = 0;

  for (guint i = 0; range.first < range.end && i < count; i++)
    n_from_devices += may_be_from_device (host, &classes[delivered[i].class_id]);
  for (guint i = 0; i < count; i++)
    for (guint32 index = range.first; index < range.end; index++)
      {
        const KvsSpan handler = kvs_track_get_span (handlers, index);
        const KvsClass *class = &classes[delivered[i].class_id];
        KvsSpan span = delivered[i];

        if (class->state != KVS_STATE_TIMED)
          break;
        if (!is_handler_of (host, kvs_trace_get_term (host, classes[handler.class_id].handler)->key,
                            class, n_from_devices))
          continue;
        span.end = MIN (handler.start, span.start + (gint64) KVS_MAX_DURATION);
        g_array_append_val (handled, span);
        break;
      }
}

static gboolean
follow_interrupts (KvsTrace *host, guint owner)
{
  g_autoptr (KvsTrackBuilder) builder = NULL;
  g_autoptr (GArray) delivered = NULL;
  g_autoptr (GArray) handled = NULL;
  const KvsSpan *spans;

  if (kvs_track_get_length (kvs_trace_get_track (host, owner, KVS_KIND_GUEST_HANDLERS)) == 0)
    return TRUE;
  delivered = list_by_delivery (kvs_trace_get_track (host, owner, KVS_KIND_INTERRUPTS));
  handled = g_array_new (FALSE, FALSE, sizeof (KvsSpan));
  spans = (gconstpointer) delivered->data;
  for (guint first = 0, end = 0; first < delivered->len; first = end)
    {
      while (end < delivered->len && spans[end].end == spans[first].end)
        end++;
      follow_entry (host, owner, &spans[first], end - first,
                    end < delivered->len ? spans[end].end : KVS_MAX_TIME, handled);
    }
  g_array_sort (handled, compare_starts);
  builder = kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_HANDLED].flags);
  for (guint i = 0; i < handled->len; i++)
    if (!kvs_track_builder_append (builder, g_array_index (handled, KvsSpan, i)))
      return FALSE;
  return take_track (host, (KvsTrackRef){ .owner = owner, .kind = KVS_KIND_HANDLED }, builder);
}

static gboolean
join_cpu (const Join *join, gint32 cpu, guint owner)
{
  const KvsTrace *guest = join->guest->trace;
  guint source;

  if (kvs_track_get_length (kvs_trace_get_track (join->host, owner, KVS_KIND_EXITS)) == 0 ||
      !kvs_trace_find_cpu (guest, cpu, &source))
    return TRUE;
  return copy_track (join, kvs_trace_get_track (guest, source, KVS_KIND_TASKS),
                     (KvsTrackRef){ .owner = owner, .kind = KVS_KIND_GUEST_TASKS }) &&
         copy_track (join, kvs_trace_get_track (guest, source, KVS_KIND_GUEST_HANDLERS),
                     (KvsTrackRef){ .owner = owner, .kind = KVS_KIND_GUEST_HANDLERS }) &&
         follow_interrupts (join->host, owner);
}

gboolean
kvs_join_guest (KvsTrace *host, const KvsWorkspaceGuest *guest, guint number, GError **error)
{
  const guint n_classes = kvs_trace_count_classes (guest->trace);
  const gboolean is_64_bit =
      kvs_trace_get_recording (guest->trace)->schema->long_size == sizeof (guint64);
  g_autofree guint32 *class_ids = g_new (guint32, n_classes + 1);
  const Join join = { .host = host, .guest = guest, .number = number, .class_ids = class_ids };

  if (kvs_trace_count_classes (host) + n_classes > KVS_MAX_KEYS)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("With the host’s reasons and addresses, its tasks exceed the limit of %d."),
                     KVS_MAX_KEYS);
  kvs_trace_edit_info (host)->has_guests = TRUE;
  for (guint32 id = 0; id < n_classes; id++)
    class_ids[id] = copy_class (&join, &kvs_trace_get_classes (guest->trace)[id]);
  for (gint32 cpu = 0; cpu < (gint32) guest->owners->len; cpu++)
    {
      const guint owner = kvs_guest_cpu_get_owner (guest->owners, cpu);

      if (owner == KVS_NO_OWNER)
        continue;
      if (kvs_trace_get_owner (host, owner)->guest)
        return kvs_fail (error, KVS_ERROR_UNREADABLE,
                         _ ("Its CPU %d is the host’s thread %d, which is another guest CPU "
                            "already. Give each guest once."),
                         cpu, kvs_trace_get_owner (host, owner)->tid);
      kvs_trace_set_guest (host, owner, number, is_64_bit);
      if (!join_cpu (&join, cpu, owner))
        return kvs_fail_out_of_memory (error);
    }
  kvs_trace_drop_tracks (guest->trace);
  kvs_trace_seal (host);
  return TRUE;
}
