#include "query/guests.h"

#define FIRST_KERNEL_ADDRESS (G_GUINT64_CONSTANT (1) << 63)

guint32
kvs_trace_get_guest_task (const KvsTrace *trace, guint owner, gint64 time)
{
  const KvsTrack *tasks = kvs_trace_get_track (trace, owner, KVS_KIND_GUEST_TASKS);
  guint32 index;

  if (!kvs_track_find_span_at (tasks, time, &index))
    return 0;
  return kvs_trace_get_classes (trace)[kvs_track_get_span (tasks, index).class_id].detail;
}

KvsMode
kvs_query_get_mode (const KvsQuery *query, guint owner, gint64 time, guint64 pc)
{
  const KvsTrace *trace = query->trace;
  const KvsOwner *vcpu = kvs_trace_get_owner (trace, owner);

  if (pc == KVS_ABSENT)
    return KVS_MODE_UNKNOWN;
  if (pc >= FIRST_KERNEL_ADDRESS)
    return KVS_MODE_KERNEL;
  if (kvs_trace_get_info (trace)->arch->shares_addresses)
    return KVS_MODE_UNKNOWN;
  /* Below 4 GiB there are also firmware and 32-bit kernels, unless a 64-bit kernel runs a task. */
  return pc > G_MAXUINT32 ||
                 (vcpu->has_64_bit_guest && kvs_trace_get_guest_task (trace, owner, time))
             ? KVS_MODE_USER
             : KVS_MODE_UNKNOWN;
}

const char *
kvs_mode_get_name (KvsMode mode)
{
  static const char *const names[] = {
    [KVS_MODE_UNKNOWN] = "", [KVS_MODE_KERNEL] = "kernel", [KVS_MODE_USER] = "user"
  };

  return names[mode];
}

/* 0 unless all the query's vCPUs are of one guest. */
static guint
find_common_guest (const KvsQuery *query)
{
  guint guest = KVS_NO_OWNER;

  for (guint owner = 0; owner < kvs_trace_count_vcpus (query->trace); owner++)
    if (kvs_query_has_owner (query, owner))
      {
        if (guest != KVS_NO_OWNER && guest != kvs_trace_get_owner (query->trace, owner)->guest)
          return 0;
        guest = kvs_trace_get_owner (query->trace, owner)->guest;
      }
  return guest;
}

char *
kvs_query_get_symbol (const KvsQuery *query, guint owner, guint64 pc)
{
  guint guest = 0;

  if (pc == KVS_ABSENT || !query->names)
    return NULL;
  if (owner != KVS_NO_OWNER)
    guest = kvs_trace_get_owner (query->trace, owner)->guest;
  else if (kvs_trace_get_info (query->trace)->has_guests)
    guest = find_common_guest (query);
  return kvs_names_get_symbol (query->names, guest, pc);
}

gboolean
kvs_trace_find_guest_handler (const KvsTrace *trace, KvsSpanRef interrupt, KvsSpanRef *handler)
{
  const KvsTrack *handled = kvs_trace_get_track (trace, interrupt.owner, KVS_KIND_HANDLED);
  const KvsSpan sent = kvs_trace_get_span (trace, interrupt);
  const KvsIndexRange range =
      kvs_track_find_starts (handled, (KvsRange){ .from = sent.start, .to = sent.start + 1 });

  for (guint32 i = range.first; i < range.end; i++)
    {
      const KvsSpan span = kvs_track_get_span (handled, i);

      *handler = (KvsSpanRef){ .owner = interrupt.owner, .kind = KVS_KIND_GUEST_HANDLERS };
      if (span.class_id == sent.class_id)
        return kvs_track_find_span_at (kvs_trace_get_track (trace, handler->owner, handler->kind),
                                       span.end, &handler->index);
    }
  return FALSE;
}
