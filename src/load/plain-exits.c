/* A short cut through pairing. Most exits are plain: one token for the exit, at most one for its
 * detail, and one for an entry just behind its address, all on one CPU. Nothing of such an exit
 * outlasts it, so it needs none of the pairer's state. The result is that of pairing.c. */

#include "load/pairer-private.h"

/* An exit and its address, a wide detail, and an entry. */
#define MAX_PLAIN_WORDS 5

/* Whether the token gives its exit a detail, and neither begins nor ends a span. */
KVS_HOT_INLINE gboolean
is_bare_detail (const KvsPairer *self, KvsTokenType type)
{
  if (type.kind >= KVS_KEY_PAIR)
    return FALSE;
  return type.role == KVS_ROLE_DETAIL ||
         ((type.role == KVS_ROLE_ACCESS || type.role == KVS_ROLE_READ_DONE) &&
          (self->skipped_kinds & KVS_KIND_BIT (kvs_key_get_track_kind (type.kind))));
}

void
kvs_pairer_take_plain_exits (KvsPairer *self, KvsSlice *slice)
{
  KvsTrackBuilder *exits = self->exits;
  const KvsWord *word = slice->word;
  gint64 time = slice->time;
  guint64 n_exits = 0, pc = slice->exit_pc;

  if (self->runs_l2 || slice->cpu != self->lane->last_exit_cpu)
    return;
  for (; slice->end - word >= MAX_PLAIN_WORDS; n_exits++)
    {
      const KvsWord *entry = word + 2;
      const gint64 start = time + word->delta;
      KvsClassKey class = KVS_CLASS_KEY_INIT;
      KvsClassFacts facts;
      gint64 end = start;
      KvsSpan span;

      if (word->type.role != KVS_ROLE_EXIT || word->value == KVS_TOKEN_WIDE)
        break;
      kvs_class_key_set_reason (&class, (KvsKey){ .value = word->value, .kind = word->type.kind });
      if (entry->type.role != KVS_ROLE_ENTRY)
        {
          const KvsWord *detail = entry++;
          KvsKey key = { .value = detail->value, .kind = detail->type.kind };

          if (key.value == KVS_TOKEN_WIDE)
            key.value = entry++->whole;
          if (entry->type.role != KVS_ROLE_ENTRY || !is_bare_detail (self, detail->type))
            break;
          if (kvs_pairer_keeps_detail (self, key.kind))
            kvs_class_key_set_detail (&class, key);
          end += detail->delta;
        }
      end += entry->delta;
      if (end > slice->last_time || entry->type.kind >= KVS_ENTRY_PC_FOLLOWS ||
          entry->value == KVS_TOKEN_WIDE || entry->value - 1 != self->lane->vcpu)
        break;
      facts = kvs_class_cache_get (self->classes, &class);
      if (facts.is_idle)
        break;

      pc = word[1].whole;
      kvs_track_builder_add_gap (exits, KVS_SPAN_THEN_GUEST, start);
      span = (KvsSpan){
        .start = start, .end = end, .pc = pc, .class_id = facts.id, .cpu = slice->cpu
      };
      if (G_UNLIKELY (!kvs_track_builder_append (exits, span)))
        self->is_out_of_memory = TRUE;
      self->counts.n_coarse += (guint64) (end - start) < self->setup->coarse_duration;
      time = end;
      word = entry + 1;
    }
  if (n_exits == 0)
    return;
  self->counts.n_spans[KVS_KIND_EXITS] += n_exits;
  self->counts.n_timed += n_exits;
  self->since = slice->time = time;
  slice->exit_pc = pc;
  slice->word = word;
}
