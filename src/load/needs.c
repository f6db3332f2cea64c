/* Finds what the recorded events can show, and which events are missing for the rest. */

#include "load/loader-private.h"

typedef struct
{
  const KvsBindings *bindings;
  /* The file has the formats of all events, and looks as if all of KVM's were being recorded. */
  gboolean may_have_all_of_kvm;
} Survey;

/* Stands for the kind of track where any key will do. */
#define ANY_KIND G_MAXUINT

static gboolean
is_probed (const KvsBindings *bindings, const char *event)
{
  for (guint i = 0; i < bindings->probes->len; i++)
    if (g_str_equal (((const KvsProbe *) bindings->probes->pdata[i])->event, event))
      return TRUE;
  return FALSE;
}

/* A file from "trace-cmd extract" does not tell which events were enabled. If it holds events of
 * KVM that no number here needs, the user most likely enabled them all. */
static gboolean
may_have_all_of_kvm (const KvsBindings *bindings)
{
  const KvsRecording *recording = bindings->recording;

  for (guint i = 0; recording->has_all_formats && i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];

      if (recording->event_counts[format->id] > 0 && g_strcmp0 (format->system, "kvm") == 0 &&
          !is_probed (bindings, format->name))
        return TRUE;
    }
  return FALSE;
}

/* KVS_ROLE_BEGIN stands for all the roles that begin a span of a report. */
static gboolean
serves (const KvsProbe *probe, guint role, guint kind)
{
  if (kind != ANY_KIND && kvs_key_get_track_kind (probe->kind) != kind)
    return FALSE;
  return probe->role == role || (role == KVS_ROLE_BEGIN && (probe->role == KVS_ROLE_ACCESS ||
                                                            probe->role == KVS_ROLE_READ_DONE));
}

/* Returns a probe for @role that was recorded, or else the first, or else NULL. */
static const KvsProbe *
find_probe (const Survey *survey, guint role, guint kind)
{
  const GPtrArray *probes = survey->bindings->probes;
  const KvsProbe *first = NULL;

  for (guint i = 0; i < probes->len; i++)
    {
      const KvsProbe *probe = probes->pdata[i];

      if (!serves (probe, role, kind))
        continue;
      if (kvs_bindings_is_recorded (survey->bindings, probe))
        return probe;
      first = first ? first : probe;
    }
  return first;
}

static gboolean
is_recorded (const Survey *survey, guint role)
{
  const KvsProbe *probe = find_probe (survey, role, ANY_KIND);

  return probe && kvs_bindings_is_recorded (survey->bindings, probe);
}

static void
require_probe (const Survey *survey, KvsNeeds *needs, const KvsProbe *probe)
{
  const KvsSchema *schema = survey->bindings->recording->schema;

  if (!probe)
    needs->is_unsupported = TRUE;
  else if (!kvs_bindings_is_recorded (survey->bindings, probe))
    kvs_needs_add (needs, probe,
                   survey->may_have_all_of_kvm && probe->role != KVS_ROLE_ENTRY &&
                       g_str_equal (probe->system, "kvm") &&
                       kvs_schema_find (schema, probe->system, probe->event));
}

static void
require (const Survey *survey, KvsNeeds *needs, guint role)
{
  require_probe (survey, needs, find_probe (survey, role, ANY_KIND));
}

/* Either of the scheduler's two events will do. @role is the one to advise. */
static void
require_wakeups (const Survey *survey, KvsNeeds *needs, guint role)
{
  if (!is_recorded (survey, KVS_ROLE_WAKEUP) && !is_recorded (survey, KVS_ROLE_WAKING))
    require (survey, needs, role);
}

static void
require_halt_ends (const Survey *survey, KvsNeeds *needs, const KvsPairingCounts *counts)
{
  require (survey, needs, KVS_ROLE_HALT_SLEPT);
  if (counts->n_sleeps > 0 || needs->n_missing > 0)
    require_wakeups (survey, needs, KVS_ROLE_WAKING);
}

/* Any one sort of handler gives a number. Without any, this advises those of every architecture. */
static void
require_handlers (const Survey *survey, KvsNeeds *needs)
{
  const GPtrArray *probes = survey->bindings->probes;

  if (is_recorded (survey, KVS_ROLE_HANDLER_ENTRY) && is_recorded (survey, KVS_ROLE_HANDLER_EXIT))
    return;
  for (guint i = 0; i < probes->len; i++)
    {
      const KvsProbe *probe = probes->pdata[i];

      if (kvs_role_is_handler (probe->role) && probe->kind != KVS_KEY_HOST_VECTOR)
        require_probe (survey, needs, probe);
    }
}

static void
require_interrupts (const Survey *survey, KvsNeeds *needs)
{
  if (find_probe (survey, KVS_ROLE_IRQ_RAISE, ANY_KIND))
    require (survey, needs, KVS_ROLE_IRQ_RAISE);
  else if (!is_recorded (survey, KVS_ROLE_IRQ_POST))
    {
      const KvsProbe *posting = find_probe (survey, KVS_ROLE_IRQ_POST, ANY_KIND);

      require (survey, needs, KVS_ROLE_IRQ_ACCEPT);
      require (survey, needs, KVS_ROLE_IRQ_INJECT);
      if (posting && needs->n_missing > 0)
        require_probe (survey, needs, posting);
    }
  require (survey, needs, KVS_ROLE_ENTRY);
}

/* A load without interrupts still tells whether the trace has any. */
static guint64
count_accepts (const KvsBindings *bindings)
{
  guint64 count = 0;

  for (guint i = 0; i < bindings->probes->len; i++)
    {
      const KvsProbe *probe = bindings->probes->pdata[i];
      const KvsFormat *format =
          kvs_schema_find (bindings->recording->schema, probe->system, probe->event);

      if (format && probe->role >= KVS_ROLE_IRQ_ACCEPT && probe->role <= KVS_ROLE_IRQ_RAISE)
        count += bindings->recording->event_counts[format->id];
    }
  return count;
}

static void
find_kind_needs (const Survey *survey, const KvsPairingCounts *counts, KvsTrace *trace)
{
  /* Exits alone still give counts. */
  require (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_EXITS), KVS_ROLE_EXIT);
  for (guint kind = KVS_KIND_MMIO; kind <= KVS_KIND_HCALL; kind++)
    {
      KvsNeeds *needs = kvs_trace_edit_kind_needs (trace, kind);
      const KvsProbe *begin = find_probe (survey, KVS_ROLE_BEGIN, kind);

      require_probe (survey, needs, begin);
      if (begin && begin->role == KVS_ROLE_BEGIN)
        require_probe (survey, needs, find_probe (survey, KVS_ROLE_END, kind));
      else if (begin)
        require (survey, needs, KVS_ROLE_ENTRY);
    }
  require_halt_ends (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_RESUME), counts);
  require (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_RESUME), KVS_ROLE_ENTRY);
  require_interrupts (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_INTERRUPTS));
  require (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_TIMERS), KVS_ROLE_TIMER_EXPIRY);
  require_handlers (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_HANDLERS));
  require (survey, kvs_trace_edit_kind_needs (trace, KVS_KIND_HANDLERS), KVS_ROLE_ENTRY);
}

static void
find_part_needs (const Survey *survey, const KvsPairingCounts *counts, KvsPart part,
                 KvsNeeds *needs)
{
  switch (part)
    {
    case KVS_PART_KVM:
      /* It is what the other parts leave, so one of them is enough. */
      if (!is_recorded (survey, KVS_ROLE_TO_VMM))
        require (survey, needs, KVS_ROLE_SWITCH);
      break;
    case KVS_PART_VMM:
      require (survey, needs, KVS_ROLE_TO_VMM);
      break;
    case KVS_PART_WAKEUP:
      require (survey, needs, KVS_ROLE_SWITCH);
      require_wakeups (survey, needs, KVS_ROLE_WAKEUP);
      break;
    case KVS_PART_POLL:
    case KVS_PART_SLEEP:
      require_halt_ends (survey, needs, counts);
      require (survey, needs, KVS_ROLE_SWITCH);
      break;
    case KVS_PART_RESUME:
      require_halt_ends (survey, needs, counts);
      break;
    case KVS_PART_IRQ:
      require_handlers (survey, needs);
      break;
    default:
      require (survey, needs, KVS_ROLE_SWITCH);
    }
  require (survey, needs, KVS_ROLE_ENTRY);
}

static KvsContents
get_part_contents (KvsPart part)
{
  static const KvsContents halts =
      KVS_CONTENT_KIND (KVS_KIND_SLEEP) | KVS_CONTENT_KIND (KVS_KIND_RESUME);
  static const KvsContents contents[KVS_N_PARTS] = {
    [KVS_PART_POLL] = halts,
    [KVS_PART_SLEEP] = halts,
    [KVS_PART_RESUME] = KVS_CONTENT_KIND (KVS_KIND_RESUME),
    [KVS_PART_IRQ] = KVS_CONTENT_KIND (KVS_KIND_HANDLERS),
    [KVS_PART_THROTTLED] = KVS_CONTENT_KIND (KVS_KIND_THROTTLED),
  };

  return part < KVS_N_EXIT_PARTS ? KVS_CONTENT_KIND (KVS_KIND_PARTS) : contents[part];
}

static gboolean
are_met (const KvsNeeds *needs)
{
  return !needs->is_unsupported && needs->n_missing == 0;
}

void
kvs_loader_find_needs (const KvsLoader *loader, const KvsPairingCounts *counts, KvsTrace *trace)
{
  const KvsBindings *bindings = loader->bindings;
  const Survey survey = { .bindings = bindings,
                          .may_have_all_of_kvm = may_have_all_of_kvm (bindings) };
  KvsTraceInfo *info = kvs_trace_edit_info (trace);
  KvsNeeds *levels = kvs_trace_edit_level_needs (trace);

  for (guint role = KVS_ROLE_NONE + 1; role <= KVS_ROLE_VCPU_HINT; role++)
    info->has_kvm_events |= kvs_bindings_count_events (bindings, role) > 0;
  info->has_entries = loader->recording->time_resolution > 0 && !loader->recording->is_sampled &&
                      is_recorded (&survey, KVS_ROLE_ENTRY);

  find_kind_needs (&survey, counts, trace);
  for (guint kind = 0; kind < loader->setup.n_kinds; kind++)
    if ((kvs_trace_get_kind (trace, kind)->flags & (KVS_KIND_IS_REPORT | KVS_KIND_NEEDS_GUEST)) ==
        KVS_KIND_IS_REPORT)
      kvs_trace_set_span_count (trace, kind,
                                kind != KVS_KIND_RESUME ||
                                        are_met (kvs_trace_edit_kind_needs (trace, kind))
                                    ? counts->n_spans[kind]
                                    : 0);
  if (!(bindings->contents & KVS_CONTENT_INTERRUPTS) && info->has_entries &&
      are_met (kvs_trace_edit_kind_needs (trace, KVS_KIND_INTERRUPTS)))
    kvs_trace_set_span_count (trace, KVS_KIND_INTERRUPTS, count_accepts (bindings));

  for (KvsPart part = 0; part < KVS_N_PARTS; part++)
    {
      KvsNeeds *needs = kvs_trace_edit_part_needs (trace, part);

      find_part_needs (&survey, counts, part, needs);
      info->has_part[part] =
          info->has_entries && are_met (needs) && !(get_part_contents (part) & ~bindings->contents);
    }
  info->has_part[KVS_PART_THROTTLED] &= info->has_cpus;

  /* A host without nested guests never logs their exits. */
  require (&survey, levels, KVS_ROLE_NESTED_EXIT);
  info->has_levels =
      !loader->recording->is_sampled && (are_met (levels) || levels->missing[0].may_be_recorded ||
                                         is_recorded (&survey, KVS_ROLE_NESTED_ENTER));
}
