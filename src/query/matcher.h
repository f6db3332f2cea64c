#pragma once

#include "query/query.h"

/* A query's conditions with its names resolved, ready to be tried on spans. It leaves the range and
 * the owners to the caller. */
typedef struct
{
  const KvsQuery *query;
  const KvsTrace *trace;
  const KvsClass *classes;
  guint kind;            /* That of the blocks which it is given. It begins as the query's. */
  guint8 *accepts;       /* By class. */
  guint8 *accepts_tasks; /* By the term of a guest task. It is NULL for all. */
  gboolean needs_spans;  /* A span's class does not decide alone, so a block's totals are no use. */
} KvsMatcher;

void kvs_matcher_init (KvsMatcher *matcher, const KvsQuery *query);
void kvs_matcher_clear (KvsMatcher *matcher);

static inline gboolean
kvs_matcher_accepts_guest_task (const KvsMatcher *matcher, guint32 task)
{
  return !matcher->accepts_tasks || matcher->accepts_tasks[task];
}

/* The conditions that no class decides. */
gboolean kvs_matcher_accepts_values (const KvsMatcher *matcher, guint owner, const KvsBlock *block,
                                     guint32 position);

static inline gboolean
kvs_matcher_accepts_span (const KvsMatcher *matcher, guint owner, const KvsBlock *block,
                          guint32 position)
{
  return matcher->accepts[block->classes[position]] &&
         (!matcher->needs_spans || kvs_matcher_accepts_values (matcher, owner, block, position));
}

/* Whether an exit holds one of the query's spans. */
gboolean kvs_matcher_accepts_holder (const KvsMatcher *matcher, guint owner, const KvsSpan *exit);

/* The block is of @kind, which is the query's own or KVS_KIND_EXITS. */
static inline gboolean
kvs_matcher_accepts (const KvsMatcher *matcher, KvsTrackRef track, const KvsBlock *block,
                     guint32 position)
{
  KvsSpan exit;

  if (track.kind == matcher->query->kind)
    return kvs_matcher_accepts_span (matcher, track.owner, block, position);
  exit = kvs_block_get_span (block, position);
  return kvs_matcher_accepts_holder (matcher, track.owner, &exit);
}

/* Finds the exit in which a span begins, or else the next one that it overlaps. */
gboolean kvs_trace_find_holder (const KvsTrace *trace, KvsSpanRef ref, KvsSpanRef *found);
/* The span's own guest address, or that of the exit which holds it, or KVS_ABSENT. */
guint64 kvs_trace_get_pc (const KvsTrace *trace, KvsSpanRef span);

/* A KvsLevel, or KVS_UNKNOWN where the trace cannot tell. */
static inline gint32
kvs_class_get_level (const KvsClass *class, const KvsTrace *trace)
{
  return kvs_trace_get_info (trace)->has_levels ? class->level : KVS_UNKNOWN;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsMatcher, kvs_matcher_clear)
