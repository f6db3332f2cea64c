#pragma once

#include "model/requirements.h"
#include "query/names.h"

/* Stands for a term that the trace does not have, so nothing matches it. */
#define KVS_NO_SUCH_TERM G_MAXUINT32

/* What the spans of one row have in common. A value that the trace does not know is a key like any
 * other: the term 0, KVS_UNKNOWN or KVS_ABSENT. */
typedef struct
{
  guint by; /* It has the bit 1 << KvsBy for each of the members that count. The rest are 0. */
  guint32 reason; /* These seven are ids of terms. */
  guint32 detail;
  guint32 device; /* Any one detail or route that the device serves. */
  guint32 ending;
  guint32 handler;
  guint32 sender;
  guint32 guest_task;
  GQuark function;
  guint32 mode; /* A KvsMode. */
  guint64 pc;
  gint32 owner;
  gint32 pid;
  gint32 cpu;
  gint32 level; /* A KvsLevel, or KVS_UNKNOWN. */
} KvsGroupKey;

/* The bits of the keys that follow from the guest's address. */
#define KVS_KEYS_OF_PC (1U << KVS_BY_PC | 1U << KVS_BY_FUNCTION | 1U << KVS_BY_MODE)

static inline gboolean
kvs_group_key_has (const KvsGroupKey *key, KvsBy by)
{
  return (key->by >> by) & 1;
}

/* The same key for another trace. Terms are matched by name, and a vCPU or a VM is dropped. */
KvsGroupKey kvs_group_key_translate (const KvsGroupKey *key, const KvsTrace *from,
                                     const KvsTrace *to);

/* Which spans a question is about. Every condition must hold. Fill one in, and then leave it alone:
 * workers may be reading it. */
typedef struct
{
  KvsTrace *trace;
  KvsNames *names; /* It may be NULL. */
  guint kind;

  gint64 from; /* The spans start at or after @from, and before @to. */
  gint64 to;

  /* Each is an array of gint32, or NULL for all. */
  GArray *owners;
  GArray *vcpus;
  GArray *tids;
  GArray *pids;
  GArray *cpus;

  gboolean no_idle;
  gboolean no_doubtful;
  guint levels; /* It has the bit 1 << KvsLevel for each level to keep, or is 0 for all. */

  /* Each is a name, an alias or a label in any case, or NULL for all. "0x3f8" is both directions of
   * that port, and "" is the spans that have none. An ending may also be "any" or "fatal". */
  char *reason;
  char *detail;
  char *device;
  char *ending;
  char *guest_task; /* A name or a thread id in the guest. */
  char *search; /* This is a part of a reason, a detail, a device or an ending, or of the name of a
                   handler or a sender. */

  guint64 pc;           /* KVS_ABSENT for all. */
  guint64 min_duration; /* Both limits are inclusive. */
  guint64 max_duration;

  KvsGroupKey key; /* The row that the query was narrowed to. */
} KvsQuery;

/* All exits that were loaded. */
KvsQuery *kvs_query_new (KvsTrace *trace);
KvsQuery *kvs_query_copy (const KvsQuery *query);
void kvs_query_free (KvsQuery *query);

/* Adds @value to one of the lists, which it makes if need be. */
void kvs_query_list_add (GArray **list, gint32 value);
gboolean kvs_query_list_allows (const GArray *list, gint32 value);
gboolean kvs_query_has_owner (const KvsQuery *query, guint owner);

/* Fails where the trace lacks the kind, or the ids that the query filters on. */
gboolean kvs_query_check (const KvsQuery *query, GError **error);

/* Restricts @query to the spans of one row. */
void kvs_query_narrow (KvsQuery *query, const KvsGroupKey *key);

/* The kind whose spans stand for the query's in lists of single spans. */
guint kvs_query_get_listed_kind (const KvsQuery *query);
/* The spans of a track that start in the query's range. There are none if it leaves the owner out.
 */
KvsIndexRange kvs_query_find_spans (const KvsQuery *query, guint owner, guint kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsQuery, kvs_query_free)
