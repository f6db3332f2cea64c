#include "load/interrupt-log.h"

/* KVM wakes the target within microseconds, even in an emulated host. A later wake-up has another
 * cause, and may well be of another VM's vCPU. */
#define MAX_WAKE_DELAY 50000

/* What a CPU's current task, or the handlers that interrupt it, logged last. */
typedef struct
{
  guint accept; /* An index into the events plus 1, or 0. */
  gboolean awaits_wakeup;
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
  GArray *events;
  guint n_events; /* While tokens are being added, @events has room for more. */
  GArray *cpus;   /* By the CPU's number plus 1. */
};

KvsInterruptLog *
kvs_interrupt_log_new (gboolean has_flags)
{
  KvsInterruptLog *log = g_new (KvsInterruptLog, 1);

  *log = (KvsInterruptLog){
    .has_flags = has_flags,
    .events = g_array_new (FALSE, FALSE, sizeof (KvsInterruptEvent)),
    .cpus = g_array_new (FALSE, TRUE, sizeof (Cpu)),
  };
  return log;
}

void
kvs_interrupt_log_free (KvsInterruptLog *log)
{
  g_array_unref (log->events);
  g_array_unref (log->cpus);
  g_free (log);
}

const GArray *
kvs_interrupt_log_get_events (const KvsInterruptLog *log)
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

/* The latest accept in @context, if the task that logged @event logged that too. */
static KvsInterruptEvent *
get_accept (KvsInterruptLog *log, const Context *context, const KvsInterruptEvent *event)
{
  KvsInterruptEvent *accept =
      context->accept ? &g_array_index (log->events, KvsInterruptEvent, context->accept - 1) : NULL;

  return accept && accept->tid == event->tid ? accept : NULL;
}

static inline void
add_event (KvsInterruptLog *log, const KvsInterruptEvent *event)
{
  g_array_index (log->events, KvsInterruptEvent, log->n_events++) = *event;
}

static void
add_accept (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event)
{
  if (context->route_tid == event->tid && context->route_number == event->number)
    event->route = context->route;
  add_event (log, event);
  context->accept = log->n_events;
  context->awaits_wakeup = TRUE;
}

static void
take_posting (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event)
{
  KvsInterruptEvent *accept = get_accept (log, context, event);

  if (accept && accept->role == KVS_ROLE_IRQ_ACCEPT && accept->vcpu == event->vcpu &&
      accept->number == event->number)
    accept->role = KVS_ROLE_IRQ_POST;
  else
    add_accept (log, context, event);
}

static void
take_wakeup (KvsInterruptLog *log, Context *context, const KvsInterruptEvent *event, gint32 woken)
{
  KvsInterruptEvent *accept = context->awaits_wakeup ? get_accept (log, context, event) : NULL;

  if (accept && event->time - accept->time <= MAX_WAKE_DELAY)
    accept->woken_tid = woken;
  context->awaits_wakeup = FALSE;
}

static void
take_event (KvsInterruptLog *log, Context *context, KvsInterruptEvent *event, guint64 value)
{
  KvsInterruptEvent *accept;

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
      accept = get_accept (log, context, event);
      if (accept && accept->number == event->number)
        accept->route = kvs_interrupt_get_operand (value);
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
      context->accept = 0;
    }
}

void
kvs_interrupt_log_add_tokens (KvsInterruptLog *log, const KvsToken *tokens, guint count)
{
  /* Appending to a GArray costs a division, which would take most of the time here. */
  g_array_set_size (log->events, log->n_events + count);
  for (const KvsToken *token = tokens; token < tokens + count; token++)
    {
      const guint64 value = token->value & KVS_INTERRUPT_VALUE_MASK;
      const gint32 tid = (gint32) (token->value >> KVS_LOG_TID_SHIFT & KVS_LOG_NO_TID);
      Cpu *cpu = get_cpu (log, token->cpu);
      KvsInterruptEvent event = {
        .time = token->time,
        .tid = tid == KVS_LOG_NO_TID ? KVS_UNKNOWN : tid,
        .pid = token->pid,
        .vcpu = kvs_interrupt_get_operand (value),
        .number = kvs_interrupt_get_number (value),
        .cpu = token->cpu,
        .role = token->role,
      };

      /* A handler whose end was lost must not last for ever. */
      if (tid != cpu->interrupted_tid || token->role == KVS_ROLE_IRQ_INJECT)
        cpu->handler_depth = 0;
      cpu->interrupted_tid = tid;
      if (kvs_role_is_handler (token->role))
        {
          if (token->role == KVS_ROLE_HANDLER_ENTRY)
            cpu->handler_depth++;
          else if (cpu->handler_depth > 0)
            cpu->handler_depth--;
          cpu->handler = (Context){ 0 };
          continue;
        }
      /* The idle task does nothing but in handlers. */
      event.in_handler = tid == 0 || (log->has_flags ? (token->value & KVS_LOG_IN_HANDLER) != 0
                                                     : cpu->handler_depth > 0);
      take_event (log, event.in_handler ? &cpu->handler : &cpu->task, &event, value);
    }
  g_array_set_size (log->events, log->n_events);
}
