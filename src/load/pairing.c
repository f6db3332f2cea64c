/* Pairs a thread's exits with its entries, and the begins of the other reports with their ends. */

#include "load/pairer-private.h"

/* An SMI, an INIT or a reset can follow any exit. Each goes on in real mode, below this address. */
#define REAL_MODE_END 0x10000

static const KvsKey no_key = { .kind = KVS_KEY_NONE };

static inline KvsLane *
get_lane (KvsPairer *self, gint64 time)
{
  if (G_UNLIKELY (!self->lane))
    kvs_pairer_add_lane (self, KVS_UNKNOWN, time);
  return self->lane;
}

/* Whether events were lost between a moment on @cpu and @end. */
KVS_HOT_INLINE gboolean
is_lost (const KvsPairer *self, gint64 start, gint32 cpu, const KvsToken *end)
{
  const KvsLosses *losses = self->setup->losses;

  return G_UNLIKELY (losses) && (kvs_losses_touch_cpu (losses, cpu, start, end->time) ||
                                 kvs_losses_touch_cpu (losses, end->cpu, start, end->time));
}

static inline KvsKey
get_open_reason (const KvsPairer *self)
{
  return self->mode == KVS_MODE_EXIT
             ? (KvsKey){ .value = self->exit.reason, .kind = self->exit.reason_kind }
             : no_key;
}

/* Spans of the other reports */

KVS_HOT_INLINE void
begin_span (KvsPairer *self, guint kind, const KvsToken *token, gboolean ends_at_entry)
{
  if (self->skipped_kinds & KVS_KIND_BIT (kind))
    return;
  self->open_spans[kind] = (KvsOpenSpan){
    .start = token->time,
    .cpu = token->cpu,
    .key = kvs_token_get_key (token),
    .reason = get_open_reason (self),
  };
  if (kind == KVS_KIND_MMIO)
    self->flags &= ~KVS_EXIT_MAY_BE_READ;
  self->open_kinds |= KVS_KIND_BIT (kind);
  self->kinds_until_entry =
      (self->kinds_until_entry & ~KVS_KIND_BIT (kind)) | (guint64) ends_at_entry << kind;
}

/* @key names the span only if its begin did not. */
static void
end_span (KvsPairer *self, guint kind, const KvsToken *token, KvsKey key)
{
  KvsOpenSpan *open = &self->open_spans[kind];
  KvsClassKey class = KVS_CLASS_KEY_INIT;

  if (self->skipped_kinds & KVS_KIND_BIT (kind))
    return;
  if (kind == KVS_KIND_MMIO && self->mode == KVS_MODE_EXIT && (self->flags & KVS_EXIT_MAY_BE_READ))
    {
      *open = (KvsOpenSpan){ .start = self->since,
                             .cpu = self->since_cpu,
                             .reason = get_open_reason (self) };
      self->flags &= ~KVS_EXIT_MAY_BE_READ;
    }
  else if (!(self->open_kinds & KVS_KIND_BIT (kind)))
    return;
  self->open_kinds &= ~KVS_KIND_BIT (kind);
  if ((guint64) (token->time - open->start) > KVS_MAX_DURATION ||
      is_lost (self, open->start, open->cpu, token))
    return;
  get_lane (self, open->start);
  self->counts.n_spans[kind]++;
  if (!kvs_pairer_keeps (self, kind))
    {
      self->skipped_kinds |= KVS_KIND_BIT (kind);
      return;
    }

  if (open->key.kind != KVS_KEY_NONE && (open->key.value != KVS_ABSENT || key.kind == KVS_KEY_NONE))
    key = open->key;
  kvs_class_key_set_reason (&class, open->reason);
  kvs_class_key_set_detail (&class, key);
  if (self->mode == KVS_MODE_EXIT)
    class.level = self->exit.level;
  kvs_pairer_add_span (
      self, kind, (KvsSpan){ .start = open->start, .end = token->time, .cpu = open->cpu }, &class);
}

static void
take_read (KvsPairer *self, guint kind, const KvsToken *token)
{
  if (!self->setup->logs_reads_twice || self->mode != KVS_MODE_EXIT)
    {
      end_span (self, kind, KVS_TOKEN_COPY (token), kvs_token_get_key (token));
      return;
    }
  self->read = *token;
  self->flags |= KVS_EXIT_HAS_READ;
}

/* Call it as the open exit ends. */
static inline void
end_deferred_read (KvsPairer *self)
{
  if (G_LIKELY (!(self->flags & KVS_EXIT_HAS_READ)))
    return;
  self->flags &= ~KVS_EXIT_HAS_READ;
  end_span (self, KVS_KIND_MMIO, &self->read, kvs_token_get_key (&self->read));
}

/* Details */

static inline gboolean
is_once_per_exit (KvsKeyKind kind)
{
  return kind == KVS_KEY_MSR_READ || kind == KVS_KEY_MSR_WRITE || kind == KVS_KEY_HCALL;
}

KVS_HOT_INLINE void
add_detail (KvsPairer *self, const KvsToken *token)
{
  if (G_UNLIKELY (self->mode != KVS_MODE_EXIT))
    {
      /* On AMD, Linux 6.1 handles some MSR writes before it logs their exit. */
      if (self->mode == KVS_MODE_GUEST && token->kind == KVS_KEY_MSR_WRITE)
        self->early_write = kvs_token_get_key (token);
      return;
    }
  if (token->kind >= KVS_KEY_PAIR)
    return;
  kvs_pairer_notice_running (self, token);
  if (!(self->flags & KVS_EXIT_HAS_DETAIL))
    {
      if (kvs_pairer_keeps_detail (self, token->kind))
        kvs_class_key_set_detail (&self->exit, kvs_token_get_key (token));
      self->flags |= token->kind != KVS_KEY_NONE ? KVS_EXIT_HAS_DETAIL : 0;
    }
  else if (is_once_per_exit (self->exit.detail_kind) || is_once_per_exit (token->kind))
    self->flags |= KVS_EXIT_IS_CONTRADICTED;
}

/* Exits and entries */

KVS_HOT_INLINE void
add_exit_span (KvsPairer *self, KvsSpan span)
{
  KvsLane *lane = self->lane;

  if (G_UNLIKELY (span.cpu != lane->last_exit_cpu))
    {
      span.flags = lane->last_exit_cpu != KVS_UNKNOWN ? KVS_SPAN_MOVED : 0;
      lane->last_exit_cpu = span.cpu;
    }
  if (self->exits && G_UNLIKELY (!kvs_track_builder_append (self->exits, span)))
    self->is_out_of_memory = TRUE;
}

/* Says what lay between the last span among the exits and @token. */
KVS_HOT_INLINE void
add_gap (KvsPairer *self, KvsSpanFlags flags, const KvsToken *token)
{
  if (self->exits)
    kvs_track_builder_add_gap (self->exits, flags, token->time);
}

/* Makes @token the thread's latest exit or entry. */
KVS_HOT_INLINE void
change_mode (KvsPairer *self, KvsVcpuMode mode, const KvsToken *token)
{
  KvsLane *lane = self->lane;

  if (G_UNLIKELY (token->cpu != lane->last_cpu) && token->cpu != KVS_UNKNOWN)
    {
      if (lane->last_cpu != KVS_UNKNOWN)
        kvs_pairer_add_span (
            self, KVS_KIND_MIGRATIONS,
            (KvsSpan){ .start = token->time, .end = token->time, .cpu = token->cpu },
            &KVS_CLASS_KEY_INIT);
      lane->last_cpu = token->cpu;
    }
  self->mode = mode;
  self->since = token->time;
  self->since_cpu = token->cpu;
  self->early_write.kind = KVS_KEY_NONE;
}

static void
leave_unpaired (KvsPairer *self)
{
  end_deferred_read (self);
  self->exit.state = KVS_STATE_UNPAIRED;
  self->counts.n_spans[KVS_KIND_EXITS]++;
  self->n_stretches = 0;
  add_exit_span (self, (KvsSpan){ .start = self->since,
                                  .end = self->since,
                                  .pc = self->pc,
                                  .class_id = kvs_class_cache_get (self->classes, &self->exit).id,
                                  .cpu = self->since_cpu });
}

/* @token is the second of two exits, or of two entries, in a row. */
static void
notice_gap (KvsPairer *self, const KvsToken *token)
{
  const KvsLosses *losses = self->setup->losses;

  if (losses && kvs_losses_touch_any_cpu (losses, self->since, token->time))
    add_gap (self, KVS_SPAN_THEN_LOST, token);
  /* An MSR write that is handled before its exit is logged may lose that exit altogether. */
  else if (self->early_write.kind == KVS_KEY_NONE)
    self->counts.n_broken += self->setup->alternates;
}

KVS_HOT_INLINE void
take_exit (KvsPairer *self, const KvsToken *token)
{
  KvsKey detail = no_key;

  if (G_LIKELY (self->mode == KVS_MODE_GUEST))
    {
      const gboolean follows_loss = is_lost (self, self->since, self->since_cpu, token);

      add_gap (self, follows_loss ? KVS_SPAN_THEN_LOST : KVS_SPAN_THEN_GUEST, token);
      if (G_UNLIKELY (self->early_write.kind != KVS_KEY_NONE) && !follows_loss)
        detail = self->early_write;
    }
  else if (self->mode == KVS_MODE_EXIT)
    {
      leave_unpaired (self);
      notice_gap (self, KVS_TOKEN_COPY (token));
      self->open_kinds = 0;
    }
  else
    get_lane (self, token->time);

  change_mode (self, KVS_MODE_EXIT, token);
  self->exit = KVS_CLASS_KEY_INIT;
  if (G_UNLIKELY (self->runs_l2))
    self->exit.level = KVS_LEVEL_L2_HANDLED;
  kvs_class_key_set_reason (&self->exit, kvs_token_get_key (token));
  if (G_UNLIKELY (detail.kind != KVS_KEY_NONE))
    kvs_class_key_set_detail (&self->exit, detail);
  self->pc = token->pc;
  self->flags = KVS_EXIT_MAY_BE_READ;
  self->work = self->state = KVS_STATE_TIMED;
  self->cpu = token->cpu;
  self->open_kinds &= ~KVS_KIND_BIT (KVS_KIND_MMIO);
}

/* A nested guest, the VMM or a reset can move the guest, whatever the exit's reason. */
KVS_HOT_INLINE gboolean
can_check_resume_address (const KvsPairer *self, const KvsToken *entry)
{
  return self->pc != KVS_ABSENT && entry->pc != KVS_ABSENT && entry->pc >= REAL_MODE_END &&
         self->exit.level == KVS_LEVEL_L1 && !self->runs_l2 &&
         !(self->flags & KVS_EXIT_WENT_TO_VMM);
}

KVS_HOT_INLINE void
close_exit (KvsPairer *self, const KvsToken *entry)
{
  KvsClassFacts facts = kvs_class_cache_get (self->classes, &self->exit);

  kvs_pairer_notice_running (self, entry);
  if (G_UNLIKELY (entry->pc - self->pc > KVS_MAX_RESUME_DISTANCE) && facts.resumes_in_place &&
      can_check_resume_address (self, entry))
    {
      self->counts.n_jumps++;
      self->flags |= KVS_EXIT_IS_CONTRADICTED;
    }
  /* A halt that ends in an exit which is no halt shows that an entry and an exit are missing. */
  if (G_UNLIKELY ((self->flags & KVS_EXIT_IS_CONTRADICTED) ||
                  (self->exit.halt != KVS_HALT_UNKNOWN && !facts.is_idle)))
    {
      self->counts.n_contradicted++;
      self->exit.is_contradicted = TRUE;
      facts = kvs_class_cache_get (self->classes, &self->exit);
    }

  if (facts.is_idle || self->state != KVS_STATE_TIMED || self->n_stretches > 0)
    {
      kvs_pairer_add_parts (self, KVS_TOKEN_COPY (entry), facts.is_idle);
      self->n_stretches = 0;
    }
  self->counts.n_spans[KVS_KIND_EXITS]++;
  self->counts.n_timed++;
  self->counts.n_coarse += (guint64) (entry->time - self->since) < self->setup->coarse_duration;
  add_exit_span (self, (KvsSpan){ .start = self->since,
                                  .end = entry->time,
                                  .pc = self->pc,
                                  .class_id = facts.id,
                                  .cpu = self->since_cpu });
}

/* The entry has no exit before it that can be timed. */
static void
add_lone_entry (KvsPairer *self, const KvsToken *entry)
{
  KvsClassKey class = KVS_CLASS_KEY_INIT;

  if (self->mode == KVS_MODE_EXIT)
    {
      leave_unpaired (self);
      if ((guint64) (entry->time - self->since) > KVS_MAX_DURATION)
        self->counts.n_too_long++;
      else
        {
          self->counts.n_dropped++;
          add_gap (self, KVS_SPAN_THEN_LOST, entry);
        }
    }
  else if (self->mode == KVS_MODE_GUEST)
    notice_gap (self, entry);
  class.state = KVS_STATE_ENTRY;
  add_exit_span (self, (KvsSpan){ .start = entry->time,
                                  .end = entry->time,
                                  .pc = KVS_ABSENT,
                                  .class_id = kvs_class_cache_get (self->classes, &class).id,
                                  .cpu = entry->cpu });
}

void
kvs_pairer_leave_lane (KvsPairer *self)
{
  if (self->mode == KVS_MODE_EXIT)
    leave_unpaired (self);
  self->mode = KVS_MODE_UNKNOWN;
  self->open_kinds = self->skipped_kinds = 0;
  self->runs_l2 = FALSE;
  self->lane = NULL;
  self->exits = NULL;
}

static void
end_thread (KvsPairer *self)
{
  kvs_pairer_leave_lane (self);
  self->first_live_lane = self->lanes->len;
}

/* One thread can run several vCPUs in turn, and a reused thread id may show in nothing else. */
static void
change_vcpu (KvsPairer *self, gint32 vcpu, gint64 time)
{
  if (self->lane->vcpu == KVS_UNKNOWN)
    {
      self->lane->vcpu = vcpu;
      return;
    }
  kvs_pairer_leave_lane (self);
  kvs_pairer_enter_lane (self, vcpu, time);
}

KVS_HOT_INLINE void
take_entry (KvsPairer *self, const KvsToken *token)
{
  const guint64 vcpu = token->value - 1;

  if (G_UNLIKELY ((gint64) vcpu != get_lane (self, token->time)->vcpu) && vcpu <= G_MAXINT32)
    change_vcpu (self, (gint32) vcpu, token->time);

  end_deferred_read (self);
  for (guint64 kinds = self->open_kinds & self->kinds_until_entry; kinds; kinds &= kinds - 1)
    end_span (self, __builtin_ctzll (kinds), KVS_TOKEN_COPY (token), no_key);
  self->open_kinds &= ~KVS_KIND_BIT (KVS_KIND_MMIO);

  if (G_LIKELY (self->mode == KVS_MODE_EXIT &&
                (guint64) (token->time - self->since) <= KVS_MAX_DURATION &&
                !is_lost (self, self->since, self->since_cpu, token)))
    close_exit (self, token);
  else
    add_lone_entry (self, KVS_TOKEN_COPY (token));
  change_mode (self, KVS_MODE_GUEST, token);
}

/* Takes a token whose process is not the thread's so far. */
static G_GNUC_NO_INLINE void
follow_process (KvsPairer *self, guint role, gint32 pid)
{
  if (pid == KVS_UNKNOWN || !kvs_role_has_pid (role))
    return;
  if (self->pid != KVS_UNKNOWN)
    end_thread (self);
  else if (self->lane)
    self->lane->pid = pid;
  self->pid = pid;
}

/* The open exit's fields are reset by the next exit, so they may be set when there is none. */
KVS_HOT_INLINE void
take_other_token (KvsPairer *self, const KvsToken *token)
{
  const guint kind = kvs_key_get_track_kind (token->kind);

  switch (token->role)
    {
    case KVS_ROLE_REFINE:
      kvs_class_key_set_reason (&self->exit, kvs_token_get_key (token));
      break;
    case KVS_ROLE_ACCESS:
    case KVS_ROLE_BEGIN:
      add_detail (self, token);
      if (kind != KVS_KIND_EXITS)
        begin_span (self, kind, token, token->role == KVS_ROLE_ACCESS);
      break;
    case KVS_ROLE_READ_DONE:
      add_detail (self, token);
      take_read (self, kind, KVS_TOKEN_COPY (token));
      break;
    case KVS_ROLE_END:
      end_span (self, kind, KVS_TOKEN_COPY (token), kvs_token_get_key (token));
      break;
    case KVS_ROLE_DETAIL:
      add_detail (self, token);
      break;
    case KVS_ROLE_OPERAND:
      if (!(self->flags & KVS_EXIT_HAS_DETAIL))
        kvs_class_key_set_detail (&self->exit, kvs_token_get_key (token));
      break;
    case KVS_ROLE_ENDING:
      self->exit.ending = MAX (self->exit.ending, kvs_pack_ending (token->value));
      break;
    case KVS_ROLE_NESTED_EXIT:
      self->exit.level = MAX (self->exit.level, KVS_LEVEL_L2_HANDLED);
      self->runs_l2 = TRUE;
      break;
    case KVS_ROLE_NESTED_REFLECT:
      /* An exit of L1 that starts L2 and returns at once is still L1's. */
      if (self->exit.level != KVS_LEVEL_L1)
        self->exit.level = KVS_LEVEL_L2_REFLECTED;
      self->runs_l2 = FALSE;
      break;
    case KVS_ROLE_NESTED_ENTER:
      self->runs_l2 = TRUE;
      break;
    case KVS_ROLE_THREAD_END:
      end_thread (self);
      break;
    default:
      if (self->mode == KVS_MODE_EXIT)
        kvs_pairer_follow_thread (self, KVS_TOKEN_COPY (token));
    }
}

KVS_HOT_INLINE void
take_token (KvsPairer *self, const KvsToken *token)
{
  if (G_UNLIKELY (token->pid != self->pid))
    follow_process (self, token->role, token->pid);

  if (token->role == KVS_ROLE_EXIT)
    take_exit (self, token);
  else if (token->role == KVS_ROLE_ENTRY)
    take_entry (self, token);
  else
    take_other_token (self, token);
}

void
kvs_pairer_take_token (KvsPairer *self, const KvsToken *token)
{
  take_token (self, token);
}

void
kvs_pairer_take_tokens (KvsPairer *self, KvsSlice *slice, gint64 end)
{
  const gint64 last_time = slice->last_time;
  /* With its operands, hardly an exit is plain. */
  const gboolean tries_short_cut = !self->setup->losses &&
                                   kvs_pairer_keeps (self, KVS_KIND_EXITS) &&
                                   !(self->setup->contents & KVS_CONTENT_OPERANDS);
  /* No store to the pairer can change a copy, so it stays in registers. */
  KvsSlice own = *slice;

  own.last_time = MIN (last_time, end - 1);
  for (KvsToken token; kvs_slice_next (&own, &token);)
    {
      take_token (self, &token);
      if (token.role != KVS_ROLE_ENTRY || !tries_short_cut)
        continue;
      *slice = own;
      kvs_pairer_take_plain_exits (self, slice);
      own.word = slice->word;
      own.time = slice->time;
      own.exit_pc = slice->exit_pc;
    }
  own.last_time = last_time;
  *slice = own;
}
