#include "load/interrupt-classes.h"

#include "load/interrupt-targets.h"
#include "model/trace-builder.h"

/* All that decides an accept's classes. It is compared as bytes. */
typedef struct
{
  gint32 tid;
  guint32 sender;
  guint16 number;
  guint16 route;
  guint16 is_posted;
  guint16 is_own;
} Origin;

#define N_RECENT_ORIGINS 256

typedef struct
{
  Origin origin;
  guint32 first_class; /* It is 0 in an empty slot, since the timers' classes come earlier. */
} RecentOrigin;

struct _KvsInterruptClasses
{
  KvsTrace *trace;
  gboolean has_routes;
  GHashTable *ids_by_origin;
  GHashTable *terms; /* By a key's kind and value, in one number. */
  /* These spare most accepts the hash table, in a stage that has only one worker. */
  RecentOrigin recent[N_RECENT_ORIGINS];
};

static guint
hash_origin (gconstpointer data)
{
  const Origin *origin = data;

  return ((guint) origin->tid * 1031 + origin->number) * 31 + origin->route * 2 + origin->is_own;
}

static gboolean
origins_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Origin)) == 0;
}

KvsInterruptClasses *
kvs_interrupt_classes_new (KvsTrace *trace, gboolean has_routes)
{
  KvsInterruptClasses *classes = g_new (KvsInterruptClasses, 1);

  *classes = (KvsInterruptClasses){
    .trace = trace,
    .has_routes = has_routes,
    .ids_by_origin = g_hash_table_new_full (hash_origin, origins_equal, g_free, NULL),
    .terms = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
  };
  return classes;
}

void
kvs_interrupt_classes_free (KvsInterruptClasses *classes)
{
  g_hash_table_unref (classes->ids_by_origin);
  g_hash_table_unref (classes->terms);
  g_free (classes);
}

static KvsDescription
describe_sender (guint64 value)
{
  static const struct
  {
    const char *name;
    const char *label;
  } senders[KVS_SENDER_FIRST_VCPU] = {
    [KVS_SENDER_VMM] = { .name = "VMM", .label = "a device in a process of the host" },
    [KVS_SENDER_VHOST] = { .name = "vhost", .label = "a virtio device in the host's kernel" },
    [KVS_SENDER_TIMER] = { .name = "timer", .label = "a timer that KVM emulates" },
    [KVS_SENDER_HOST_INTERRUPT] = { .name = "host interrupt",
                                    .label = "an assigned device, or a host timer" },
    [KVS_SENDER_KERNEL] = { .name = "kernel worker", .label = "an irqfd that had to be deferred" },
    [KVS_SENDER_UNKNOWN] = { .name = "unknown", .label = "the trace has no thread ids" },
  };

  if (value < KVS_SENDER_FIRST_VCPU)
    return (KvsDescription){ .name = g_strdup (senders[value].name),
                             .label = g_strdup (senders[value].label) };
  return (KvsDescription){ .name = g_strdup_printf ("vCPU %u",
                                                    (guint) (value - KVS_SENDER_FIRST_VCPU)) };
}

static guint32
get_term (KvsInterruptClasses *classes, KvsKeyKind kind, guint64 value)
{
  const KvsKey key = { .value = value, .kind = kind };
  const KvsNaming naming = { .schema = kvs_trace_get_recording (classes->trace)->schema };
  const guint64 number = value * KVS_N_KEY_KINDS + kind;
  guint32 term = GPOINTER_TO_UINT (g_hash_table_lookup (classes->terms, &number));
  KvsDescription description = { 0 };

  if (term)
    return term;
  if (kind == KVS_KEY_SENDER)
    description = describe_sender (value);
  else if (kind == KVS_KEY_MSI)
    description.name = g_strdup ("MSI");
  else
    kvs_trace_get_info (classes->trace)->arch->describe (&naming, key, &description);
  term = kvs_trace_add_term (classes->trace, key, description);
  g_hash_table_insert (classes->terms, g_memdup2 (&number, sizeof number), GUINT_TO_POINTER (term));
  return term;
}

static KvsSender
identify_thread (const KvsTrace *trace, gint32 tid)
{
  static const struct
  {
    const char *prefix;
    KvsSender sender;
  } names[] = {
    { .prefix = "vhost-", .sender = KVS_SENDER_VHOST },
    { .prefix = "kvm-pit/", .sender = KVS_SENDER_TIMER },
    { .prefix = "kworker/", .sender = KVS_SENDER_KERNEL },
    { .prefix = "irq/", .sender = KVS_SENDER_HOST_INTERRUPT },
    { .prefix = "ksoftirqd/", .sender = KVS_SENDER_HOST_INTERRUPT },
  };
  const KvsTask *task = kvs_recording_get_task (kvs_trace_get_recording (trace), tid);

  for (guint i = 0; task && task->name && i < G_N_ELEMENTS (names); i++)
    if (g_str_has_prefix (task->name, names[i].prefix))
      return names[i].sender;
  return tid == KVS_UNKNOWN ? KVS_SENDER_UNKNOWN : KVS_SENDER_VMM;
}

/* A vCPU's thread also runs the VMM's devices, and takes its own timer's interrupts. */
static guint64
identify_sender (const KvsInterruptClasses *classes, const Origin *origin, guint32 interrupt)
{
  const KvsDescription *usual = &kvs_trace_get_term (classes->trace, interrupt)->description;
  gint32 vcpu;

  if (origin->tid == 0)
    return KVS_SENDER_HOST_INTERRUPT;
  if (origin->sender == KVS_NO_OWNER)
    return identify_thread (classes->trace, origin->tid);
  if (origin->route > KVS_ROUTE_IPI || usual->is_shared_line)
    return KVS_SENDER_VMM;
  if (origin->is_own && origin->route == KVS_ROUTE_UNKNOWN &&
      (usual->is_timer || (classes->has_routes && !usual->label)))
    return KVS_SENDER_TIMER;
  vcpu = kvs_trace_get_owner (classes->trace, origin->sender)->vcpu;
  return vcpu == KVS_UNKNOWN ? KVS_SENDER_UNKNOWN : KVS_SENDER_FIRST_VCPU + (guint64) vcpu;
}

static guint32
get_route_term (KvsInterruptClasses *classes, guint route)
{
  if (route >= KVS_ROUTE_FIRST_LINE)
    return get_term (classes, KVS_KEY_IRQ_LINE, route - KVS_ROUTE_FIRST_LINE);
  return route == KVS_ROUTE_MSI ? get_term (classes, KVS_KEY_MSI, 0) : 0;
}

static guint32
add_classes (KvsInterruptClasses *classes, const Origin *origin)
{
  const guint32 first = kvs_trace_count_classes (classes->trace);
  KvsClass class = {
    .detail = get_term (classes, KVS_KEY_INTERRUPT, origin->number),
    .sender_tid = origin->tid ? origin->tid : KVS_UNKNOWN,
    .is_posted = origin->is_posted,
  };

  class.route = get_route_term (classes, origin->route);
  class.sender =
      get_term (classes, KVS_KEY_SENDER, identify_sender (classes, origin, class.detail));
  for (KvsOutcome outcome = 0; outcome < KVS_N_OUTCOMES; outcome++)
    {
      class.state = outcome == KVS_OUTCOME_UNPAIRED ? KVS_STATE_UNPAIRED : KVS_STATE_TIMED;
      class.is_doubtful = outcome == KVS_OUTCOME_DOUBTFUL;
      kvs_trace_add_class (classes->trace, class);
    }
  return first;
}

guint32
kvs_interrupt_classes_get (KvsInterruptClasses *classes, const KvsInterruptEvent *accept,
                           guint sender, guint target)
{
  const Origin origin = {
    .tid = accept->in_handler ? 0 : accept->tid,
    .sender = sender,
    .number = accept->number,
    .route = accept->route,
    .is_posted = accept->role == KVS_ROLE_IRQ_POST,
    .is_own = sender == target,
  };
  RecentOrigin *recent = &classes->recent[hash_origin (&origin) % N_RECENT_ORIGINS];
  gpointer first;

  if (G_LIKELY (recent->first_class && origins_equal (&recent->origin, &origin)))
    return recent->first_class;
  if (!g_hash_table_lookup_extended (classes->ids_by_origin, &origin, NULL, &first))
    g_hash_table_insert (classes->ids_by_origin, g_memdup2 (&origin, sizeof origin),
                         first = GUINT_TO_POINTER (add_classes (classes, &origin)));
  *recent = (RecentOrigin){ .origin = origin, .first_class = GPOINTER_TO_UINT (first) };
  return recent->first_class;
}
