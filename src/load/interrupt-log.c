#include "load/interrupt-log.h"

/* KVM wakes the target within microseconds, even in an emulated host. A later wake-up has another
 * cause, and may well be of another VM's vCPU. */
#define MAX_WAKE_DELAY 50000

/* What a CPU's current task, or the handlers that interrupt it, logged last. */
typedef struct
{
  gboolean has_accept;
  gboolean awaits_wakeup;
  KvsInterruptEvent accept; /* A copy, since the log's own may have been spilled. */
  guint64 accept_index;
  gint32 route_tid;
  guint16 route_number;
  guint16 route;
} Context;

typedef struct
{
  Context task;
  Context handler;
  gint32 interrupted_tid;
  guint handler_depth;
} Cpu;

struct _KvsInterruptLog
{
  gboolean has_flags;
  KvsSpillArray *events;
  GArray *cpus; /* By the CPU's number plus 1. */
};

KvsInterruptLog *
kvs_interrupt_log_new (gboolean has_flags)
{
  KvsInterruptLog *log = g_new (KvsInterruptLog, 1);

  *log = (KvsInterruptLog){
    .has_flags = has_flags,
    .events = kvs_spill_array_new (sizeof (KvsInterruptEvent)),
    .cpus = g_array_new (FALSE, TRUE, sizeof (Cpu)),
  };
  return log;
}

void
kvs_interrupt_log_free (KvsInterruptLog *log)
{
  kvs_spill_array_free (log->events);
  g_array_unref (log->cpus);
  g_free (log);
}

KvsSpillArray *
kvs_interrupt_log_get_events (KvsInterruptLog *log)
{
  return log->events;
}

static Cpu *
get_cpu (KvsInterruptLog *log, gint32 cpu)
{
  if (G_UNLIKELY ((guint) (cpu + 1) >= log->cpus->len))
    g_array_set_size (log->cpus, cpu + 2);
  return &g_array_index (log->cpus, Cpu, cpu + 1);
}

/* Whether the task that logged @event also logged the latest accept in @context. */
static gboolean
follows_accept (const Context *context, const KvsInterruptEvent *event)
{
  return context->has_accept && context->accept.tid == event->tid;
}

static void
update_accept (KvsInterruptLog *log, const Context *context)
{
  kvs_spill_array_set (log->events, context->accept_index, &context->accept);
}

static inline void
add_event (KvsInterruptLog *log, const KvsInterruptEvent *event)
{
  *(KvsInterruptEvent *) kvs_spill_array_add (log->events) = *event;
}

static void
add_accept (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event)
{
  if (context->route_tid == event->tid && context->route_number == event->number)
    event->route = context->route;
  context->has_accept = context->awaits_wakeup = TRUE;
  context->accept = *event;
  context->accept_index = log->events->length;
  add_event (log, event);
}

static void
take_posting (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event)
{
  KvsInterruptEvent *accept = &context->accept;

  if (follows_accept (context, event) && accept->role == KVS_ROLE_IRQ_ACCEPT &&
      accept->vcpu == event->vcpu && accept->number == event->number)
    {
      accept->role = KVS_ROLE_IRQ_POST;
      update_accept (log, context);
    }
  else
    add_accept (log, context, event);
}

static void
take_wakeup (KvsInterruptLog *log, Context *context, const KvsInterruptEvent *event, gint32 woken)
{
  if (context->awaits_wakeup && follows_accept (context, event) &&
      event->time - context->accept.time <= MAX_WAKE_DELAY)
    {
      context->accept.woken_tid = woken;
      update_accept (log, context);
    }
  context->awaits_wakeup = FALSE;
}

static void
take_event (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event, guint64 value)
{
  switch (event->role)
    {
    case KVS_ROLE_IRQ_ACCEPT:
    case KVS_ROLE_IRQ_RAISE:
    case KVS_ROLE_IRQ_RESET:
      add_accept (log, context, event);
      break;
    case KVS_ROLE_IRQ_POST:
      take_posting (log, context, event);
      break;
    case KVS_ROLE_IRQ_ROUTE:
      *context = (Context){ .route_tid = event->tid,
                            .route_number = event->number,
                            .route = kvs_interrupt_get_operand (value) };
      break;
    case KVS_ROLE_IRQ_ROUTED:
      if (follows_accept (context, event) && context->accept.number == event->number)
        {
          context->accept.route = kvs_interrupt_get_operand (value);
          update_accept (log, context);
        }
      *context = (Context){ 0 };
      break;
    case KVS_ROLE_WAKING:
    case KVS_ROLE_WAKEUP:
      take_wakeup (log, context, event, (gint32) value);
      break;
    case KVS_ROLE_TIMER_EXPIRY:
      event->delay = kvs_timer_unpack_delay (value);
      G_GNUC_FALLTHROUGH;
    default:
      add_event (log, event);
      context->has_accept = FALSE;
    }
}

void
kvs_interrupt_log_add_tokens (KvsInterruptLog *log, KvsSlice *slice)
{
  for (KvsToken token; kvs_slice_next (slice, &token);)
    {
      const guint64 value = token.value & KVS_INTERRUPT_VALUE_MASK;
      const gint32 tid = (gint32) (token.value >> KVS_LOG_TID_SHIFT & KVS_LOG_NO_TID);
      Cpu *cpu = get_cpu (log, token.cpu);
      KvsInterruptEvent event = {
        .time = token.time,
        .tid = tid == KVS_LOG_NO_TID ? KVS_UNKNOWN : tid,
        .pid = token.pid,
        .vcpu = kvs_interrupt_get_operand (value),
        .number = kvs_interrupt_get_number (value),
        .cpu = (gint16) token.cpu,
        .role = token.role,
      };

      /* A handler whose end was lost must not last for ever. */
      if (tid != cpu->interrupted_tid || token.role == KVS_ROLE_IRQ_INJECT)
        cpu->handler_depth = 0;
      cpu->interrupted_tid = tid;
      if (kvs_role_is_handler (token.role))
        {
          if (token.role == KVS_ROLE_HANDLER_ENTRY)
            cpu->handler_depth++;
          else if (cpu->handler_depth > 0)
            cpu->handler_depth--;
          cpu->handler = (Context){ 0 };
          continue;
        }
      /* The idle task does nothing but in handlers. */
      event.in_handler = tid == 0 || (log->has_flags ? (token.value & KVS_LOG_IN_HANDLER) != 0
                                                     : cpu->handler_depth > 0);
      take_event (log, event.in_handler ? &cpu->handler : &cpu->task, &event, value);
    }
}
