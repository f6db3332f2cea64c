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

/* The vCPUs of a batch of events are found in parallel, a slice at a time. */
#define SLICE_EVENTS 2048
#define BATCH_EVENTS (64 * SLICE_EVENTS)

/* The vCPU whose thread logged an event, and the one that it is about. Each may be KVS_NO_OWNER. */
typedef struct
{
  guint logger;
  guint target;
} Parties;

typedef struct
{
  KvsTrace *trace;
  const GArray *events;
  const KvsLosses *losses;
  KvsTargets *targets;
  KvsInterruptClasses *classes;
  guint32 first_timer_class;
  GHashTable *raised_lines;
  KvsDeliveries *vcpus;
  KvsIndexRange batch;
  Parties *parties; /* Those of the batch. */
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
find_parties (guint worker, gsize slice, gpointer user_data, GError **error)
{
  const Join *join = user_data;
  const gsize first = join->batch.first + slice * SLICE_EVENTS;

  for (gsize i = first; i < MIN (first + SLICE_EVENTS, join->batch.end); i++)
    {
      const KvsInterruptEvent *event = &g_array_index (join->events, KvsInterruptEvent, i);
      const guint logger = kvs_targets_find_logger (join->targets, event);

      join->parties[i - join->batch.first] = (Parties){
        .logger = logger,
        .target = is_sent (event) ? kvs_targets_find (join->targets, event, logger) : logger,
      };
    }
  return TRUE;
}

static inline void
add_arrival (KvsDeliveries *vcpu, KvsArrival arrival)
{
  if (G_UNLIKELY (vcpu->n_arrivals == vcpu->max_arrivals))
    {
      vcpu->max_arrivals = 2 * vcpu->max_arrivals + 1;
      vcpu->arrivals = g_renew (KvsArrival, vcpu->arrivals, vcpu->max_arrivals);
    }
  vcpu->arrivals[vcpu->n_arrivals++] = arrival;
}

static void
route_event (Join *join, guint32 index, guint logger, guint target)
{
  const KvsInterruptEvent *event = &g_array_index (join->events, KvsInterruptEvent, index);
  KvsArrival arrival = { .event = index,
                         .class_id = join->first_timer_class,
                         .is_own = logger == target };

  if ((event->role == KVS_ROLE_IRQ_RAISE || event->role == KVS_ROLE_IRQ_LOWER) &&
      !is_rising_edge (join, event, target))
    return;
  if (is_sent (event) && event->role != KVS_ROLE_IRQ_RESET)
    {
      join->n_accepts++;
      join->n_unassigned += target == KVS_NO_OWNER;
      if (target != KVS_NO_OWNER)
        arrival.class_id = kvs_interrupt_classes_get (join->classes, event, logger, target);
    }
  if (target != KVS_NO_OWNER)
    add_arrival (&join->vcpus[target], arrival);
}

/* Routing numbers the classes and follows the lines' levels, so it goes in the order of time. */
static gboolean
route_events (Join *join, GError **error)
{
  g_autofree Parties *parties = g_new (Parties, MIN (join->events->len, BATCH_EVENTS));

  join->parties = parties;
  for (guint32 first = 0, count; first < join->events->len; first += count)
    {
      count = MIN (join->events->len - first, BATCH_EVENTS);
      join->batch = (KvsIndexRange){ .first = first, .end = first + count };
      kvs_parallel_for ((count - 1) / SLICE_EVENTS + 1, find_parties, join, NULL, NULL);
      for (guint32 i = 0; i < count; i++)
        route_event (join, first + i, parties[i].logger, parties[i].target);
      if (kvs_trace_count_classes (join->trace) > KVS_MAX_KEYS)
        return kvs_fail (error, KVS_ERROR_LIMIT,
                         _ ("It has more distinct interrupts and senders than the limit of %d."),
                         KVS_MAX_KEYS);
    }
  return TRUE;
}

static gboolean
pair_vcpu (guint worker, gsize owner, gpointer user_data, GError **error)
{
  const Join *join = user_data;
  KvsDeliveries *vcpu = &join->vcpus[owner];

  if (vcpu->arrivals && !kvs_deliveries_pair (vcpu, join->trace, owner, join->events, join->losses))
    return kvs_fail_out_of_memory (error);
  return kvs_check_memory (error);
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
  const KvsDeliveries *vcpu = &join->vcpus[owner];
  KvsTrack *const tracks[] = { [KVS_KIND_INTERRUPTS] = vcpu->interrupts,
                               [KVS_KIND_MERGED] = vcpu->merged,
                               [KVS_KIND_TIMERS] = vcpu->timers };

  for (guint kind = 0; kind < G_N_ELEMENTS (tracks); kind++)
    if (tracks[kind])
      kvs_trace_take_track (join->trace, owner, kind, tracks[kind]);
  sum->n_timed += vcpu->n_timed;
  sum->n_posted_in_guest += vcpu->n_posted_in_guest;
  g_free (vcpu->arrivals);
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
