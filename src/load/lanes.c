/* The life of a pairer: its lanes, and which of a thread's tokens it takes. */

#include "load/pairer-private.h"

/* A thread that keeps changing its vCPU is no reason to search for ever. */
#define MAX_LANES_TO_RESUME 64

KvsTrackBuilder *
kvs_lane_get_track (KvsLane *lane, guint kind)
{
  if (G_UNLIKELY (!lane->tracks[kind]))
    lane->tracks[kind] =
        kvs_track_builder_new (kind < KVS_N_BUILTIN_KINDS ? kvs_builtin_kinds[kind].flags : 0);
  return lane->tracks[kind];
}

KvsPairer *
kvs_pairer_new (KvsPairingSetup *setup, gint32 tid, gboolean keeps_spans)
{
  KvsPairer *self = g_malloc0 (sizeof *self + setup->n_kinds * sizeof (KvsOpenSpan));
  const guint64 pair_kinds = G_MAXUINT64 << KVS_N_BUILTIN_KINDS;

  self->setup = setup;
  self->tid = tid;
  self->pid = KVS_UNKNOWN;
  self->keeps_spans = keeps_spans;
  self->kept_kinds = keeps_spans ? setup->contents | pair_kinds : 0;
  self->lanes = g_ptr_array_new_with_free_func (g_free);
  if (setup->range.from > -KVS_MAX_TIME)
    self->early_tokens = g_array_new (FALSE, FALSE, sizeof (KvsToken));
  return self;
}

static void
free_tracks (KvsPairer *self)
{
  for (guint i = 0; i < self->lanes->len; i++)
    for (guint kind = 0; kind < self->setup->n_kinds; kind++)
      g_clear_pointer (&((KvsLane *) self->lanes->pdata[i])->tracks[kind], kvs_track_builder_free);
}

void
kvs_pairer_free (KvsPairer *self)
{
  free_tracks (self);
  g_ptr_array_unref (self->lanes);
  g_free (self->stretches);
  g_clear_pointer (&self->early_tokens, g_array_unref);
  g_free (self);
}

static void
use_lane (KvsPairer *self, KvsLane *lane)
{
  const KvsKindFlags left_out = self->setup->contents & KVS_CONTENT_PCS ? 0 : KVS_KIND_HAS_PCS;

  if (kvs_pairer_keeps (self, KVS_KIND_EXITS) && !lane->tracks[KVS_KIND_EXITS])
    lane->tracks[KVS_KIND_EXITS] =
        kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_EXITS].flags & ~left_out);
  self->lane = lane;
  self->exits = lane->tracks[KVS_KIND_EXITS];
}

void
kvs_pairer_add_lane (KvsPairer *self, gint32 vcpu, gint64 time)
{
  KvsLane *lane = g_malloc0 (sizeof *lane + self->setup->n_kinds * sizeof (KvsTrackBuilder *));

  lane->pid = self->pid;
  lane->tid = self->tid;
  lane->vcpu = vcpu;
  lane->last_cpu = lane->last_exit_cpu = KVS_UNKNOWN;
  lane->first_time = time;
  g_ptr_array_add (self->lanes, lane);
  self->counts.n_lanes++;
  self->setup->n_lanes += self->keeps_spans;
  use_lane (self, lane);
}

void
kvs_pairer_enter_lane (KvsPairer *self, gint32 vcpu, gint64 time)
{
  const guint end = MIN (self->lanes->len, self->first_live_lane + MAX_LANES_TO_RESUME);

  for (guint i = self->first_live_lane; i < end; i++)
    if (((KvsLane *) self->lanes->pdata[i])->vcpu == vcpu)
      {
        use_lane (self, self->lanes->pdata[i]);
        return;
      }
  kvs_pairer_add_lane (self, vcpu, time);
}

static gboolean
is_exit_or_entry (const KvsToken *token)
{
  return token->role == KVS_ROLE_EXIT || token->role == KVS_ROLE_ENTRY;
}

/* Before the range, tokens are complete only since the last exit or entry. This holds those back,
 * and takes them once the thread turns out to live into the range. */
static void
take_early_tokens (KvsPairer *self, KvsSlice *slice)
{
  const gint64 last_time = slice->last_time;
  GArray *early = self->early_tokens;
  KvsToken token;
  KvsSlice rest;

  slice->last_time = MIN (last_time, self->setup->range.from - 1);
  while (kvs_slice_next (slice, &token))
    {
      if (is_exit_or_entry (&token) || token.role == KVS_ROLE_THREAD_END)
        g_array_set_size (early, 0);
      if (is_exit_or_entry (&token) || early->len > 0)
        g_array_append_val (early, token);
    }
  slice->last_time = last_time;
  rest = *slice;
  if (!kvs_slice_next (&rest, &token))
    return;
  for (guint i = 0; i < early->len; i++)
    kvs_pairer_take_token (self, &g_array_index (early, KvsToken, i));
  g_clear_pointer (&self->early_tokens, g_array_unref);
}

/* The first exit or entry behind the range ends what was open, and begins nothing. */
static void
take_late_token (KvsPairer *self, const KvsToken *token)
{
  if (!is_exit_or_entry (token) || self->mode != KVS_MODE_UNKNOWN)
    kvs_pairer_take_token (self, token);
  if (!is_exit_or_entry (token))
    return;
  self->mode = KVS_MODE_UNKNOWN;
  self->is_past_range = TRUE;
}

void
kvs_pairer_add_tokens (KvsPairer *self, KvsClassCache *classes, KvsSlice *slice)
{
  self->classes = classes;
  if (self->early_tokens)
    take_early_tokens (self, slice);
  kvs_pairer_take_tokens (self, slice, self->setup->range.to);
  for (KvsToken token; kvs_slice_next (slice, &token);)
    if (!self->is_past_range)
      take_late_token (self, &token);
}

void
kvs_pairer_finish (KvsPairer *self, KvsClassCache *classes)
{
  self->classes = classes;
  kvs_pairer_leave_lane (self);
}

gboolean
kvs_pairer_seal (KvsPairer *self, const guint32 *new_class_ids)
{
  for (guint i = 0; i < self->lanes->len; i++)
    for (guint kind = 0; kind < self->setup->n_kinds; kind++)
      {
        KvsTrackBuilder *track = ((KvsLane *) self->lanes->pdata[i])->tracks[kind];

        if (track && !kvs_track_builder_seal (track, new_class_ids))
          return FALSE;
      }
  return TRUE;
}

gboolean
kvs_pairer_is_alive (const KvsPairer *self, gint64 time)
{
  return self->lane &&
         (self->mode == KVS_MODE_UNKNOWN ? self->open_kinds != 0
                                         : time - self->since <= (gint64) KVS_MAX_DURATION);
}

void
kvs_pairer_drop_spans (KvsPairer *self, KvsClassCache *classes)
{
  KvsClassKey entry = KVS_CLASS_KEY_INIT;

  free_tracks (self);
  for (guint i = self->lanes->len; i-- > 0;)
    if (self->lanes->pdata[i] != self->lane)
      g_ptr_array_remove_index (self->lanes, i);
  self->first_live_lane = 0;
  self->lane->n_joined_parts = 0;
  self->counts = (KvsPairingCounts){ .n_lanes = 1 };
  self->skipped_kinds = 0;
  self->setup->n_lanes += self->keeps_spans;
  use_lane (self, self->lane);
  if (self->mode != KVS_MODE_GUEST)
    return;

  /* The guest's time is the gap behind a span, so the entry takes the place of its exit. */
  entry.state = KVS_STATE_ENTRY;
  self->classes = classes;
  kvs_pairer_add_span (
      self, KVS_KIND_EXITS,
      (KvsSpan){
          .start = self->since, .end = self->since, .pc = KVS_ABSENT, .cpu = self->since_cpu },
      &entry);
}

const KvsLane *
kvs_pairer_get_state (const KvsPairer *self, KvsClassTable *classes, const KvsLosses *losses,
                      KvsVcpuState *state)
{
  if (self->mode == KVS_MODE_UNKNOWN || !self->setup->alternates ||
      (losses && kvs_losses_touch_any_cpu (losses, self->since, self->setup->watermark)))
    return NULL;
  state->since = self->since;
  state->is_in_exit = self->mode == KVS_MODE_EXIT;
  if (state->is_in_exit)
    state->class_id = kvs_class_table_intern (classes, &self->exit).id;
  return self->lane;
}

gboolean
kvs_pairer_is_out_of_memory (const KvsPairer *self)
{
  return self->is_out_of_memory;
}

gboolean
kvs_pairer_keeps_spans (const KvsPairer *self)
{
  return self->keeps_spans;
}

const GPtrArray *
kvs_pairer_get_lanes (const KvsPairer *self)
{
  return self->lanes;
}

const KvsPairingCounts *
kvs_pairer_get_counts (const KvsPairer *self)
{
  return &self->counts;
}

void
kvs_pairing_counts_add (KvsPairingCounts *sum, const KvsPairingCounts *counts)
{
  for (guint kind = 0; kind < KVS_MAX_KINDS; kind++)
    sum->n_spans[kind] += counts->n_spans[kind];
  sum->n_timed += counts->n_timed;
  sum->n_coarse += counts->n_coarse;
  sum->n_broken += counts->n_broken;
  sum->n_jumps += counts->n_jumps;
  sum->n_contradicted += counts->n_contradicted;
  sum->n_dropped += counts->n_dropped;
  sum->n_too_long += counts->n_too_long;
  sum->n_departures += counts->n_departures;
  sum->n_returns += counts->n_returns;
  sum->n_sleeps += counts->n_sleeps;
  sum->n_lanes += counts->n_lanes;
  if (counts->clock_ratio > 0 && (sum->clock_ratio == 0 || counts->clock_ratio < sum->clock_ratio))
    sum->clock_ratio = counts->clock_ratio;
}
