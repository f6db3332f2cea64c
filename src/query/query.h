#pragma once

#include "output/table.h"
#include "query/names.h"

/* Which spans a question is about. Every condition must hold. Fill one in, then leave it alone:
 * workers may be reading it. */
typedef struct
{
  KvsTrace *trace;
  KvsNames *names; /* may be NULL */
  guint report;

  gint64 from; /* spans that start in [from, to) */
  gint64 to;

  /* GArrays of gint32; NULL for all. */
  GArray *lanes; /* indexes into the trace's */
  GArray *vcpus;
  GArray *tids;
  GArray *pids;
  GArray *cpus;

  gboolean no_idle;
  /* NULL for all. A name, an alias or a label, in any case. "0x3f8" is both directions of that
   * port, and "" is the exits that have no detail. */
  char *reason;
  char *detail;
  char *device;
  char *search; /* part of any of the above */

  guint64 pc;           /* KVS_ABSENT for all */
  guint64 min_duration; /* inclusive */
  guint64 max_duration; /* inclusive */
} KvsQuery;

/* All exits that were loaded. */
KvsQuery *kvs_query_new (KvsTrace *trace);
KvsQuery *kvs_query_copy (const KvsQuery *query);
void kvs_query_free (KvsQuery *query);

/* Adds @value to one of the lists, which it makes if need be. */
void kvs_query_list_add (GArray **list, gint32 value);
gboolean kvs_query_list_allows (const GArray *list, gint32 value);
gboolean kvs_query_has_lane (const KvsQuery *query, guint lane);

/* Fails where the trace lacks the report, or the ids that the query filters on. */
gboolean kvs_query_check (const KvsQuery *query, GError **error);

typedef struct
{
  guint lane;
  guint32 index; /* in the lane's exits */
} KvsExitRef;

/* The data of a row in every table of report.h, vcpus.h and exits.h: the way to its exits. */
typedef struct
{
  const char *reason; /* NULL where the row is not about one */
  const char *detail;
  const char *device;
  guint64 pc;  /* or KVS_ABSENT */
  gint32 lane; /* these three may be KVS_UNKNOWN */
  gint32 pid;
  gint32 cpu;
  guint32 reason_id; /* for the row's colour; 0 for none */
  gboolean has_longest;
  KvsExitRef longest; /* or the exit that holds the longest span */
} KvsLink;

#define KVS_LINK_INIT                                                                              \
  ((KvsLink){ .pc = KVS_ABSENT, .lane = KVS_UNKNOWN, .pid = KVS_UNKNOWN, .cpu = KVS_UNKNOWN })

/* Restricts @query to the spans of one row. */
void kvs_query_narrow (KvsQuery *query, const KvsLink *link);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsQuery, kvs_query_free)
