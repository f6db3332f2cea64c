/* Follows a thread within an exit: into the VMM, off its CPU, through a halt and through the host's
 * interrupt handlers. */

#include "load/pairer-private.h"

/* In a shorter halt, KVM's own work before and after it would spoil the clock's ratio. */
#define MIN_CALIBRATING_HALT_NS 1000000

#define STRETCH_KINDS (KVS_CONTENT_KIND (KVS_KIND_PARTS) | KVS_CONTENT_KIND (KVS_KIND_SLEEP))

static inline gboolean
is_off_cpu (KvsState state)
{
  return state > KVS_STATE_VMM;
}

/* The caller fills it in. */
static inline KvsStretch *
add_stretch (KvsPairer *self)
{
  if (G_UNLIKELY (self->n_stretches == self->max_stretches))
    {
      self->max_stretches = 2 * self->max_stretches + 1;
      self->stretches = g_renew (KvsStretch, self->stretches, self->max_stretches);
    }
  return &self->stretches[self->n_stretches++];
}

/* @cpu is where the thread is as the state ends. */
KVS_HOT_INLINE void
change_state (KvsPairer *self, gint64 time, gint32 cpu, KvsState state)
{
  if (self->state != KVS_STATE_TIMED && time > self->state_start &&
      (self->kept_kinds & STRETCH_KINDS))
    {
      KvsStretch *stretch = add_stretch (self);

      *stretch = (KvsStretch){
        .start = self->state_start,
        .end = time,
        .cpu = self->cpu,
        .state = self->state,
        .flags = cpu != self->cpu ? KVS_SPAN_MOVED : 0,
      };
    }
  self->state = state;
  self->state_start = time;
}

void
kvs_pairer_correct_state (KvsPairer *self, const KvsToken *token)
{
  if (self->setup->has_switches)
    self->flags |= KVS_EXIT_IS_CONTRADICTED;
  if (is_off_cpu (self->state))
    change_state (self, token->time, token->cpu, self->work);
  self->cpu = token->cpu;
}

KVS_HOT_INLINE void
change_work (KvsPairer *self, const KvsToken *token, KvsState work)
{
  kvs_pairer_notice_running (self, token);
  self->work = work;
  if (self->state != work)
    change_state (self, token->time, token->cpu, work);
}

/* What looked like the end of another ioctl was KVM_RUN on its way out, without an entry. */
static void
take_back_vmm_time (KvsPairer *self)
{
  guint n_kept = self->n_stretches;

  while (n_kept > 0 && self->stretches[n_kept - 1].end > self->vmm_again_time)
    n_kept--;
  for (guint i = n_kept; i < self->n_stretches; i++)
    if (self->stretches[i].state != KVS_STATE_VMM)
      self->stretches[n_kept++] = self->stretches[i];
  self->n_stretches = n_kept;
  self->work = KVS_STATE_TIMED;
  if (self->state == KVS_STATE_VMM)
    self->state = KVS_STATE_TIMED;
}

static void
end_handler (KvsPairer *self, gint64 time)
{
  if (!(self->flags & KVS_EXIT_HAS_HANDLER))
    return;
  self->flags &= ~KVS_EXIT_HAS_HANDLER;
  self->handler.end = time;
  self->counts.n_spans[KVS_KIND_HANDLERS]++;
  if (kvs_pairer_keeps (self, KVS_KIND_HANDLERS))
    *add_stretch (self) = self->handler;
}

static void
begin_handler (KvsPairer *self, const KvsToken *token)
{
  if (self->flags & KVS_EXIT_HAS_HANDLER)
    {
      self->handler_depth++;
      return;
    }
  self->flags |= KVS_EXIT_HAS_HANDLER;
  self->handler_depth = 1;
  self->handler = (KvsStretch){
    .start = token->time,
    .cpu = token->cpu,
    .handler = kvs_pack_handler (kvs_token_get_key (token)),
  };
}

/* The token's value is the halt's length in nanoseconds, whatever the trace's clock counts. */
static void
end_halt (KvsPairer *self, const KvsToken *token)
{
  const gboolean has_slept = token->role == KVS_ROLE_HALT_SLEPT;
  double *ratio = &self->counts.clock_ratio;

  kvs_pairer_notice_running (self, token);
  self->exit.halt = has_slept ? KVS_HALT_SLEPT : KVS_HALT_POLLED;
  self->halt_end =
      has_slept && (self->flags & KVS_EXIT_WAS_WOKEN) ? self->last_wakeup : token->time;
  self->counts.n_sleeps += has_slept;
  if (token->value >= MIN_CALIBRATING_HALT_NS && token->value <= KVS_MAX_DURATION)
    {
      const double seen = (double) (token->time - self->since) / (double) token->value;

      *ratio = *ratio > 0 ? MIN (*ratio, seen) : seen;
    }
}

static void
take_wakeup (KvsPairer *self, const KvsToken *token)
{
  if (token->role == self->setup->halt_wake_role)
    {
      self->flags |= KVS_EXIT_WAS_WOKEN;
      self->last_wakeup = token->time;
    }
  if (token->role == self->setup->wake_role && self->state == KVS_STATE_ASLEEP)
    change_state (self, token->time, self->cpu, KVS_STATE_WAKEUP);
}

void
kvs_pairer_follow_thread (KvsPairer *self, const KvsToken *token)
{
  switch (token->role)
    {
    case KVS_ROLE_TO_VMM:
      if (self->flags & KVS_EXIT_MAY_BE_IN_KVM)
        take_back_vmm_time (self);
      self->flags = (self->flags & ~KVS_EXIT_MAY_BE_IN_KVM) | KVS_EXIT_WENT_TO_VMM;
      change_work (self, token, KVS_STATE_VMM);
      break;
    case KVS_ROLE_FROM_VMM:
      self->flags &= ~KVS_EXIT_MAY_BE_IN_KVM;
      change_work (self, token, KVS_STATE_TIMED);
      break;
    case KVS_ROLE_VMM_AGAIN:
      if (!(self->flags & KVS_EXIT_WENT_TO_VMM) || self->work == KVS_STATE_VMM)
        break;
      self->flags |= KVS_EXIT_MAY_BE_IN_KVM;
      self->vmm_again_time = token->time;
      change_work (self, token, KVS_STATE_VMM);
      break;
    case KVS_TOKEN_PREEMPT:
    case KVS_TOKEN_SLEEP:
      self->counts.n_departures++;
      kvs_pairer_notice_running (self, token);
      /* A real-time kernel can preempt a softirq. */
      end_handler (self, token->time);
      change_state (self, token->time, token->cpu,
                    token->role == KVS_TOKEN_PREEMPT ? KVS_STATE_PREEMPTED : KVS_STATE_ASLEEP);
      break;
    case KVS_TOKEN_SWITCH_IN:
      self->counts.n_returns++;
      if (!is_off_cpu (self->state))
        self->flags |= KVS_EXIT_IS_CONTRADICTED;
      /* A woken thread waits for the CPU that it gets, and a preempted one for the one it lost. */
      if (self->state == KVS_STATE_WAKEUP)
        self->cpu = token->cpu;
      change_state (self, token->time, token->cpu, self->work);
      self->cpu = token->cpu;
      break;
    case KVS_ROLE_HALT_POLLED:
    case KVS_ROLE_HALT_SLEPT:
      end_halt (self, token);
      break;
    case KVS_ROLE_WAKEUP:
    case KVS_ROLE_WAKING:
      take_wakeup (self, token);
      break;
    case KVS_ROLE_HANDLER_ENTRY:
      if (!is_off_cpu (self->state))
        begin_handler (self, token);
      break;
    case KVS_ROLE_HANDLER_EXIT:
      if ((self->flags & KVS_EXIT_HAS_HANDLER) && --self->handler_depth == 0)
        end_handler (self, token->time);
      break;
    default:
      break;
    }
}

static gint64
get_halt_end (const KvsPairer *self)
{
  if (self->exit.halt != KVS_HALT_UNKNOWN)
    return self->halt_end;
  return self->flags & KVS_EXIT_WAS_WOKEN ? self->last_wakeup : self->since;
}

void
kvs_pairer_add_parts (KvsPairer *self, const KvsToken *entry, gboolean is_idle)
{
  const gint64 halt_end = is_idle ? get_halt_end (self) : self->since;

  if (self->state != KVS_STATE_TIMED)
    change_state (self, entry->time, entry->cpu, KVS_STATE_TIMED);
  for (guint i = 0; i < self->n_stretches; i++)
    {
      const KvsStretch *stretch = &self->stretches[i];
      KvsSpan span = {
        .start = stretch->start, .end = stretch->end, .cpu = stretch->cpu, .flags = stretch->flags
      };
      KvsClassKey class = self->exit;

      kvs_class_key_set_state (&class, stretch->state);
      class.handler = stretch->handler;
      kvs_pairer_add_span (self, stretch->handler ? KVS_KIND_HANDLERS : KVS_KIND_PARTS, span,
                           &class);
      span.end = MIN (span.end, halt_end);
      if (is_off_cpu (stretch->state) && span.start < span.end)
        kvs_pairer_add_span (self, KVS_KIND_SLEEP, span, &class);
    }
  if (!is_idle)
    return;
  self->counts.n_spans[KVS_KIND_RESUME]++;
  kvs_pairer_add_span (self, KVS_KIND_RESUME,
                       (KvsSpan){ .start = halt_end, .end = entry->time, .cpu = entry->cpu },
                       &self->exit);
}
