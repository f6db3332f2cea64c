/* The join that turns the interrupt log into tracks. Which vCPU an event is about depends on all
 * the others in the trace, so each snapshot goes through the whole log. */

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "load/deliveries.h"
#include "load/interrupt-classes.h"
#include "load/interrupt-targets.h"
#include "load/loader-private.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* The vCPUs of so many pages of the log are found in parallel. */
#define BATCH_PAGES 32

/* The vCPU whose thread logged an event, and the one that it is about. Each may be KVS_NO_OWNER. */
typedef struct
{
  guint logger;
  guint target;
} Parties;

typedef struct
{
  const KvsInterruptEvent *events;
  guint n_events;
  Parties parties[KVS_PAGE_ELEMENTS];
} OpenPage;

typedef struct
{
  KvsTrace *trace;
  KvsSpillArray *events;
  gboolean keeps_events; /* For a later snapshot. */
  const KvsLosses *losses;
  KvsTargets *targets;
  KvsInterruptClasses *classes;
  guint32 first_timer_class;
  GHashTable *raised_lines;
  KvsDeliveries *vcpus;
  OpenPage *batch;
  guint first_page; /* Of the batch. */
  guint64 n_accepts;
  guint64 n_unassigned;
} Join;

/* The kernel logs a line's level whether it has changed or not. A shared line is its sender's,
 * since only its rising edge wakes a vCPU and so tells the target. */
static gboolean
is_rising_edge (Join *join, const KvsInterruptEvent *event, guint target)
{
  const guint64 holder = event->vcpu != KVS_ANY_VCPU ? target : (guint32) event->pid;
  const guint64 line = holder << 32 | (event->vcpu * KVS_N_INTERRUPT_NUMBERS + event->number);

  if (event->role == KVS_ROLE_IRQ_LOWER)
    g_hash_table_remove (join->raised_lines, &line);
  else if (!g_hash_table_contains (join->raised_lines, &line))
    return g_hash_table_add (join->raised_lines, g_memdup2 (&line, sizeof line));
  return FALSE;
}

/* The other events are logged by the vCPU that they are about. */
static gboolean
is_sent (const KvsInterruptEvent *event)
{
  return event->role != KVS_ROLE_IRQ_INJECT && event->role != KVS_ROLE_TIMER_EXPIRY;
}

static gboolean
find_parties (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Join *join = user_data;
  OpenPage *page = &join->batch[item];

  page->events = kvs_spill_array_open_page (join->events, join->first_page + item, &page->n_events);
  for (guint i = 0; i < page->n_events; i++)
    {
      const KvsInterruptEvent *event = &page->events[i];
      const guint logger = kvs_targets_find_logger (join->targets, event);

      page->parties[i] = (Parties){
        .logger = logger,
        .target = is_sent (event) ? kvs_targets_find (join->targets, event, logger) : logger,
      };
    }
  return TRUE;
}

static void
route_event (Join *join, const KvsInterruptEvent *event, guint logger, guint target)
{
  const gboolean is_accept = is_sent (event) && event->role != KVS_ROLE_IRQ_RESET;
  KvsDeliveries *vcpu;
  KvsArrival *arrival;

  if ((event->role == KVS_ROLE_IRQ_RAISE || event->role == KVS_ROLE_IRQ_LOWER) &&
      !is_rising_edge (join, event, target))
    return;
  join->n_accepts += is_accept;
  if (target == KVS_NO_OWNER)
    {
      join->n_unassigned += is_accept;
      return;
    }
  vcpu = &join->vcpus[target];
  if (!vcpu->arrivals)
    vcpu->arrivals = kvs_spill_array_new (sizeof (KvsArrival));
  arrival = kvs_spill_array_add (vcpu->arrivals);
  *arrival = (KvsArrival){
    .time = event->time, .number = event->number, .cpu = event->cpu, .role = event->role
  };
  if (is_accept)
    {
      arrival->class_id = kvs_interrupt_classes_get (join->classes, event, logger, target);
      arrival->is_own = logger == target;
    }
  else if (event->role == KVS_ROLE_TIMER_EXPIRY)
    arrival->delay = event->delay;
}

static void
route_page (Join *join, guint item)
{
  const OpenPage *page = &join->batch[item];

  for (guint i = 0; i < page->n_events; i++)
    route_event (join, &page->events[i], page->parties[i].logger, page->parties[i].target);
  if (join->keeps_events)
    kvs_spill_array_close_page (join->events, join->first_page + item);
  else
    kvs_spill_array_drop_page (join->events, join->first_page + item);
}

/* Routing numbers the classes and follows the lines' levels, so it goes in the order of time. */
static gboolean
route_events (Join *join, GError **error)
{
  const guint n_pages = kvs_spill_array_count_pages (join->events);
  g_autofree OpenPage *batch = g_new (OpenPage, MIN (n_pages, BATCH_PAGES));

  join->batch = batch;
  for (; join->first_page < n_pages; join->first_page += BATCH_PAGES)
    {
      const guint count = MIN (n_pages - join->first_page, BATCH_PAGES);

      kvs_parallel_for (count, find_parties, join, NULL, NULL);
      for (guint i = 0; i < count; i++)
        route_page (join, i);
      if (kvs_trace_count_classes (join->trace) > KVS_MAX_KEYS)
        return kvs_fail (error, KVS_ERROR_LIMIT,
                         _ ("It has more distinct interrupts and senders than the limit of %d."),
                         KVS_MAX_KEYS);
      if (!kvs_check_memory (error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
pair_vcpu (guint worker, gsize owner, gpointer user_data, GError **error)
{
  const Join *join = user_data;
  KvsDeliveries *vcpu = &join->vcpus[owner];

  return !vcpu->arrivals || kvs_deliveries_pair (vcpu, join->trace, owner, join->first_timer_class,
                                                 join->losses, error);
}

static void
add_notes (const Join *join, const KvsBindings *bindings, const KvsDeliveries *sum)
{
  KvsNotes *notes = kvs_trace_edit_notes (join->trace);
  const gboolean has_postings = kvs_bindings_count_events (bindings, KVS_ROLE_IRQ_POST) > 0;

  if (join->n_unassigned > 0)
    kvs_notes_add_plural (notes, KVS_NOTE_INFO, join->n_unassigned,
                          "%" PRIu64 " interrupt is left out, because the trace does not tell "
                          "which vCPU it was for.",
                          "%" PRIu64 " interrupts are left out, because the trace does not tell "
                          "which vCPU they were for.",
                          join->n_unassigned);
  if (sum->n_posted_in_guest > 0)
    kvs_notes_add_plural (notes, KVS_NOTE_INFO, sum->n_posted_in_guest,
                          "%" PRIu64 " interrupt was posted to a running vCPU. Its latency is "
                          "unknown, so it is counted as unpaired.",
                          "%" PRIu64 " interrupts were posted to a running vCPU. Their latency is "
                          "unknown, so they are counted as unpaired.",
                          sum->n_posted_in_guest);
  if (has_postings)
    kvs_notes_add (notes, KVS_NOTE_INFO,
                   N_ ("The host accelerates interrupts (APICv or AVIC). Those that the hardware "
                       "passes between vCPUs, or from an assigned device, are not in the trace."));
  else if (sum->n_timed == 0 && join->n_accepts > join->n_unassigned &&
           kvs_bindings_lacks_role (bindings, KVS_ROLE_IRQ_POST))
    kvs_notes_add (notes, KVS_NOTE_INFO,
                   N_ ("No interrupt was seen to be injected. If the host uses APICv or AVIC, "
                       "record kvm_apicv_accept_irq as well."));
}

static void
hand_over_tracks (const Join *join, guint owner, KvsDeliveries *sum)
{
  KvsDeliveries *vcpu = &join->vcpus[owner];
  KvsTrack *const tracks[] = { [KVS_KIND_INTERRUPTS] = vcpu->interrupts,
                               [KVS_KIND_MERGED] = vcpu->merged,
                               [KVS_KIND_TIMERS] = vcpu->timers };

  for (guint kind = 0; kind < G_N_ELEMENTS (tracks); kind++)
    if (tracks[kind])
      kvs_trace_take_track (join->trace, owner, kind, tracks[kind]);
  sum->n_timed += vcpu->n_timed;
  sum->n_posted_in_guest += vcpu->n_posted_in_guest;
  g_clear_pointer (&vcpu->arrivals, kvs_spill_array_free);
}

gboolean
kvs_loader_join_interrupts (const KvsLoader *loader, KvsTrace *trace, GError **error)
{
  const KvsBindings *bindings = loader->bindings;
  const guint n_vcpus = kvs_trace_count_vcpus (trace);
  g_autoptr (KvsLosses) losses = kvs_loader_collect_losses (loader);
  g_autoptr (KvsTargets) targets = kvs_targets_new (trace);
  g_autoptr (KvsInterruptClasses) classes = kvs_interrupt_classes_new (
      trace, kvs_bindings_count_events (bindings, KVS_ROLE_IRQ_ROUTE) > 0 &&
                 !kvs_bindings_lacks_role (bindings, KVS_ROLE_IRQ_ROUTE));
  g_autoptr (GHashTable) lines = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autofree KvsDeliveries *vcpus = g_new0 (KvsDeliveries, n_vcpus + 1);
  Join join = {
    .trace = trace,
    .events = kvs_interrupt_log_get_events (loader->interrupt_log),
    .keeps_events = !loader->is_finished,
    .losses = losses,
    .targets = targets,
    .classes = classes,
    .first_timer_class = kvs_trace_add_class (trace, (KvsClass){ .state = KVS_STATE_TIMED }),
    .raised_lines = lines,
    .vcpus = vcpus,
  };
  KvsDeliveries sum = { 0 };
  gboolean is_done;

  kvs_trace_add_class (trace, (KvsClass){ .state = KVS_STATE_UNPAIRED });
  is_done =
      route_events (&join, error) && kvs_parallel_for (n_vcpus, pair_vcpu, &join, NULL, error);
  for (guint owner = 0; owner < n_vcpus; owner++)
    hand_over_tracks (&join, owner, &sum);
  add_notes (&join, bindings, &sum);
  return is_done;
}
