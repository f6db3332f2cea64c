/* Moves a view to a later snapshot of its recording. Owners and terms have other numbers there, so
 * they are found again by their names. */

#include "ui/state/view-state-private.h"

static gboolean
translate_owner (const KvsTrace *from, const KvsTrace *to, guint *owner)
{
  g_autofree char *key = kvs_make_owner_key (from, *owner);

  return kvs_find_owner_by_key (to, key, owner);
}

/* NULL if none of them is left. */
static GArray *
translate_owners (const GArray *owners, const KvsTrace *from, const KvsTrace *to)
{
  GArray *result = NULL;

  for (guint i = 0; owners && i < owners->len; i++)
    {
      guint owner = (guint) g_array_index (owners, gint32, i);

      if (translate_owner (from, to, &owner))
        kvs_query_list_add (&result, (gint32) owner);
    }
  return result;
}

static void
translate_query (KvsQuery **query, KvsTrace *to)
{
  g_autoptr (KvsQuery) before = *query;
  KvsQuery *after = *query = kvs_query_copy (before);
  guint owner = (guint) before->key.owner;

  kvs_trace_unref (after->trace);
  after->trace = kvs_trace_ref (to);
  g_clear_pointer (&after->owners, g_array_unref);
  after->owners = translate_owners (before->owners, before->trace, to);
  after->key = kvs_group_key_translate (&before->key, before->trace, to);
  after->key.by |= before->key.by & 1U << KVS_BY_VM;
  after->key.pid = before->key.pid;
  if (kvs_group_key_has (&before->key, KVS_BY_VCPU) && translate_owner (before->trace, to, &owner))
    {
      after->key.by |= 1U << KVS_BY_VCPU;
      after->key.owner = (gint32) owner;
    }
}

static gboolean
translate_span (const KvsTrace *from, const KvsTrace *to, KvsSpanRef *ref)
{
  const KvsSpan span = kvs_trace_get_span (from, *ref);
  KvsIndexRange candidates;

  if (!translate_owner (from, to, &ref->owner))
    return FALSE;
  candidates = kvs_track_find_starts (kvs_trace_get_track (to, ref->owner, ref->kind),
                                      (KvsRange){ .from = span.start, .to = span.start + 1 });
  for (ref->index = candidates.first; ref->index < candidates.end; ref->index++)
    if (kvs_trace_get_span (to, *ref).end == span.end)
      return TRUE;
  return FALSE;
}

void
kvs_view_state_renew (KvsViewState *self, KvsTrace *trace, KvsRange whole, KvsRange visible)
{
  g_autoptr (KvsTrace) before = self->trace;
  g_autoptr (GArray) lanes = self->lanes;
  gint64 length;

  whole.to = MAX (whole.to, whole.from + KVS_MIN_VISIBLE);
  length = CLAMP (visible.to - visible.from, KVS_MIN_VISIBLE, whole.to - whole.from);
  self->trace = kvs_trace_ref (trace);
  self->whole = whole;
  self->visible.from = CLAMP (visible.from, whole.from, whole.to - length);
  self->visible.to = self->visible.from + length;
  g_array_set_size (self->earlier_places, 0);
  g_array_set_size (self->later_places, 0);
  g_clear_pointer (&self->hits, kvs_hits_unref);

  translate_query (&self->filter, trace);
  if (self->highlight)
    translate_query (&self->highlight, trace);
  self->lanes = translate_owners (lanes, before, trace);
  self->has_span = self->has_span && translate_span (before, trace, &self->span);
  self->has_box = self->has_box && translate_owner (before, trace, &self->box.vcpu);
  kvs_view_state_emit (self, KVS_CHANGE_ALL | KVS_CHANGE_TRACE);
}
