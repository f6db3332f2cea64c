#include "load/guest-link.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define TSC_CLOCK "x86-tsc"

const KvsGuest *
kvs_recording_find_guest_by_id (const KvsRecording *host, guint64 trace_id)
{
  for (guint i = 0; trace_id != 0 && i < host->guests->len; i++)
    if (g_array_index (host->guests, KvsGuest, i).trace_id == trace_id)
      return &g_array_index (host->guests, KvsGuest, i);
  return NULL;
}

static gboolean
is_on_tsc (const KvsReader *host)
{
  const KvsRecording *recording = kvs_reader_get_recording (host);

  return recording->conversion.multiplier || g_strcmp0 (recording->clock, TSC_CLOCK) == 0;
}

/* Text may not name its clock, and then only its lack of a decimal point tells. */
static gboolean
can_use_tsc_offsets (const KvsReader *guest, const KvsReader *host)
{
  const char *clock = kvs_reader_get_recording (guest)->clock;

  return kvs_reader_get_recording (host)->tsc_offsets->len > 0 && is_on_tsc (host) &&
         kvs_reader_has_ticks (guest) && (!clock || g_str_equal (clock, TSC_CLOCK));
}

/* The guest's ticks can go through the host's conversion. */
static gboolean
have_same_unit (const KvsReader *guest, const KvsReader *host)
{
  if (kvs_reader_has_ticks (guest))
    return kvs_reader_has_ticks (host) || is_on_tsc (host);
  return !kvs_reader_has_ticks (host);
}

static gboolean
parse_offset (const char *text, const KvsReader *guest, gint64 *offset, GError **error)
{
  if (kvs_reader_has_ticks (guest))
    return g_ascii_string_to_signed (text, 10, -G_MAXINT64, G_MAXINT64, offset, NULL) ||
           kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid offset “%s”. This clock counts ticks, so give a whole number."),
                     text);
  return kvs_parse_time (text, offset) ||
         kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("Invalid offset “%s”. Give the seconds to add to the guest’s times, such as "
                      "-12.5."),
                   text);
}

gboolean
kvs_guest_link_check (const KvsGuestFile *file, const KvsReader *guest, const KvsReader *host,
                      GError **error)
{
  const KvsRecording *ours = kvs_reader_get_recording (guest),
                     *theirs = kvs_reader_get_recording (host);
  const gboolean is_listed = kvs_recording_find_guest_by_id (theirs, ours->trace_id) != NULL;
  gint64 offset;

  if (ours->trace_id != 0 && ours->trace_id == theirs->trace_id)
    return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("It is the host’s own trace."));
  if (kvs_recording_find_guest_by_id (ours, theirs->trace_id))
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("It is the host’s trace, and the other file is its guest’s. Swap them."));
  /* A perf.data or a text has no id, and may still be of the same run. */
  if (ours->host.is_synchronised && !is_listed && theirs->trace_id != 0 &&
      ours->host.trace_id != theirs->trace_id)
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("It is from another run: it was recorded together with the host’s trace of "
                        "id %" PRIx64 ", and the one that is open has the id %" PRIx64 "."),
                     ours->host.trace_id, theirs->trace_id);
  /* trace-cmd gives a host's file no id if it has recorded only instances. */
  if (!file->offset && !(ours->host.is_synchronised && (is_listed || theirs->trace_id != 0)) &&
      !can_use_tsc_offsets (guest, host))
    return kvs_fail (
        error, KVS_ERROR_UNALIGNED,
        theirs->tsc_offsets->len > 0 && is_on_tsc (host)
            ? _ ("Its clock is not x86-tsc, so it does not line up with the host’s. "
                 "Record the guest with “-C x86-tsc”, or give --guest-offset.")
            : _ ("Nothing tells how its clock relates to the host’s. Give "
                 "--guest-offset, or record both with “kvmscope-cli record --guest”."));
  if (!have_same_unit (guest, host))
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("Only one of its clock and the host’s counts ticks, so they cannot share a "
                        "time axis. Record both with the same clock."));
  return !file->offset || parse_offset (file->offset, guest, &offset, error);
}

static void
link_clear (gpointer data)
{
  KvsGuestLink *link = data;

  g_free (link->name);
  g_clear_pointer (&link->owners, g_array_unref);
  kvs_clock_map_clear (&link->clock_map);
}

static KvsGuestLink *
add_link (GArray *links)
{
  const KvsGuestLink link = { .owners = g_array_new (FALSE, FALSE, sizeof (guint)) };

  g_array_append_val (links, link);
  return &g_array_index (links, KvsGuestLink, links->len - 1);
}

static void
add_cpu_clock (KvsGuestLink *link, KvsGuestClock clock)
{
  if (!link->clock_map.cpus)
    link->clock_map.cpus = g_array_new (FALSE, FALSE, sizeof clock);
  g_array_append_val (link->clock_map.cpus, clock);
}

/* @wanted has a thread id, or else a process and a vCPU id. Of several lanes that have them, the
 * one with most exits counts. */
static void
add_vcpu (KvsGuestLink *link, const KvsTrace *host, KvsOwner wanted)
{
  guint best = KVS_NO_OWNER;
  guint32 most = 0;

  for (guint owner = 0; owner < kvs_trace_count_vcpus (host); owner++)
    {
      const KvsOwner *ids = kvs_trace_get_owner (host, owner);
      const guint32 n_exits =
          kvs_track_get_length (kvs_trace_get_track (host, owner, KVS_KIND_EXITS));

      if (n_exits > most &&
          (wanted.tid != KVS_UNKNOWN
               ? ids->tid == wanted.tid
               : wanted.vcpu != KVS_UNKNOWN && ids->pid == wanted.pid && ids->vcpu == wanted.vcpu))
        {
          best = owner;
          most = n_exits;
        }
    }
  g_array_append_val (link->owners, best);
}

static void
add_link_of_threads (GArray *links, const KvsTrace *host, const GArray *tids)
{
  KvsGuestLink *link = add_link (links);

  for (guint cpu = 0; cpu < MIN (tids->len, KVS_MAX_CPUS); cpu++)
    add_vcpu (link, host,
              (KvsOwner){ .tid = g_array_index (tids, gint32, cpu), .vcpu = KVS_UNKNOWN });
}

/* A guest numbers its CPUs in the order of their vCPU ids, which may have gaps. */
static void
add_links_of_tsc_offsets (GArray *links, const KvsTrace *host)
{
  const GArray *offsets = kvs_trace_get_recording (host)->tsc_offsets;
  KvsGuestLink *link = NULL;

  for (guint i = 0; i < offsets->len; i++)
    {
      const KvsTscOffset *tsc = &g_array_index (offsets, KvsTscOffset, i);

      if (i == 0 || tsc->pid != tsc[-1].pid)
        link = add_link (links);
      add_vcpu (link, host, (KvsOwner){ .pid = tsc->pid, .tid = KVS_UNKNOWN, .vcpu = tsc->vcpu });
      add_cpu_clock (
          link, (KvsGuestClock){ .offset = tsc->offset,
                                 .rate = ldexp ((double) tsc->ratio, -(int) tsc->fraction_bits) });
    }
}

/* Only a VM whose vCPUs count from 0 without a gap leaves no doubt about their order. */
static void
add_links_of_vms (GArray *links, const KvsTrace *host)
{
  const guint n_vcpus = kvs_trace_count_vcpus (host);

  for (guint first = 0, end; first < n_vcpus; first = end)
    {
      const gint32 pid = kvs_trace_get_owner (host, first)->pid;
      gboolean is_plain = TRUE;

      for (end = first; end < n_vcpus && kvs_trace_get_owner (host, end)->pid == pid; end++)
        is_plain &= kvs_trace_get_owner (host, end)->vcpu == (gint32) (end - first);
      if (is_plain)
        add_link (links);
      for (guint owner = first; is_plain && owner < end; owner++)
        g_array_append_val (g_array_index (links, KvsGuestLink, links->len - 1).owners, owner);
    }
}

static guint
find_first_owner (const KvsGuestLink *link)
{
  guint owner = KVS_NO_OWNER;

  for (guint cpu = 0; cpu < link->owners->len && owner == KVS_NO_OWNER; cpu++)
    owner = g_array_index (link->owners, guint, cpu);
  return owner;
}

/* The user's threads choose among the VMs of the offsets, and say their order. */
static void
restrict_to_threads (GArray *links, const KvsTrace *host, const GArray *tids)
{
  g_autoptr (GArray) vms = g_array_new (FALSE, FALSE, sizeof (KvsGuestLink));
  KvsGuestLink *link;

  g_array_set_clear_func (vms, link_clear);
  add_links_of_tsc_offsets (vms, host);
  add_link_of_threads (links, host, tids);
  link = &g_array_index (links, KvsGuestLink, 0);
  for (guint i = 0; i < vms->len; i++)
    {
      KvsGuestLink *vm = &g_array_index (vms, KvsGuestLink, i);

      for (guint cpu = 0; cpu < vm->owners->len && !link->clock_map.cpus; cpu++)
        if (g_array_index (vm->owners, guint, cpu) == find_first_owner (link))
          link->clock_map.cpus = g_steal_pointer (&vm->clock_map.cpus);
    }
  if (!link->clock_map.cpus)
    g_array_set_size (links, 0);
}

static void
complete_link (KvsGuestLink *link, const KvsGuestFile *file, const KvsReader *guest,
               const KvsTrace *host)
{
  const KvsRecording *ours = kvs_reader_get_recording (guest),
                     *theirs = kvs_trace_get_recording (host);
  const KvsGuest *listed = kvs_recording_find_guest_by_id (theirs, ours->trace_id);
  const guint owner = find_first_owner (link);
  gint64 offset = 0;

  if (owner != KVS_NO_OWNER)
    link->name =
        g_strdup (kvs_recording_get_process_name (theirs, kvs_trace_get_owner (host, owner)->pid));
  if (!link->name && listed && *listed->name)
    link->name = g_strdup (listed->name);
  if (link->clock_map.cpus)
    {
      /* The offsets are those of the raw counters, without what trace-cmd has added to either. */
      link->clock_map.host = theirs->conversion;
      for (guint cpu = 0; cpu < link->clock_map.cpus->len; cpu++)
        g_array_index (link->clock_map.cpus, KvsGuestClock, cpu).offset =
            (gint64) ((guint64) g_array_index (link->clock_map.cpus, KvsGuestClock, cpu).offset +
                      ours->conversion.offset);
      return;
    }
  if (file->offset)
    parse_offset (file->offset, guest, &offset, NULL);
  else
    /* A date or an offset in only one of the files would pull them apart. */
    offset = (gint64) (theirs->conversion.offset - ours->conversion.offset);
  if (kvs_reader_has_ticks (guest) && theirs->conversion.multiplier)
    link->clock_map.host = theirs->conversion;
  if (offset != 0 || link->clock_map.host.multiplier)
    add_cpu_clock (link, (KvsGuestClock){ .offset = (gint64) - (guint64) offset, .rate = 1 });
}

GArray *
kvs_guest_links_find (const KvsGuestFile *file, const KvsReader *guest, const KvsTrace *host,
                      GError **error)
{
  const KvsRecording *ours = kvs_reader_get_recording (guest);
  const KvsGuest *listed =
      kvs_recording_find_guest_by_id (kvs_trace_get_recording (host), ours->trace_id);
  const GArray *tids = !file->tids && listed && listed->tids->len > 0 ? listed->tids : file->tids;
  const gboolean uses_tsc_offsets = !file->offset && !ours->host.is_synchronised;
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (KvsGuestLink));

  g_array_set_clear_func (links, link_clear);
  if (uses_tsc_offsets && tids)
    restrict_to_threads (links, host, tids);
  else if (uses_tsc_offsets)
    add_links_of_tsc_offsets (links, host);
  else if (tids)
    add_link_of_threads (links, host, tids);
  else
    add_links_of_vms (links, host);
  if (links->len == 0 ||
      (file->tids && find_first_owner (&g_array_index (links, KvsGuestLink, 0)) == KVS_NO_OWNER))
    {
      kvs_set_error (error, KVS_ERROR_UNKNOWN_VCPUS,
                     file->tids ? _ ("The threads of --guest-tids are no vCPUs of one VM in the "
                                     "host’s trace. “kvmscope-cli vcpus” lists them.")
                                : _ ("Nothing tells which threads of the host are its CPUs. Give "
                                     "them with --guest-tids (“kvmscope-cli vcpus” lists them)."));
      return NULL;
    }
  for (guint i = 0; i < links->len; i++)
    complete_link (&g_array_index (links, KvsGuestLink, i), file, guest, host);
  return g_steal_pointer (&links);
}
