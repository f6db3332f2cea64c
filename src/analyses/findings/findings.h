#pragma once

#include "base/job.h"
#include "query/query.h"

/* What is wrong with a VM, and what to change. docs/findings.md lists the rules.
 *
 * Text is in the language of the thread's locale. What is not static may quote the trace, and so
 * may hold any bytes. */

typedef enum
{
  KVS_SEVERITY_NONE,
  KVS_SEVERITY_HINT,    /* It is worth knowing. */
  KVS_SEVERITY_PROBLEM, /* It costs real time. */
} KvsSeverity;

#define KVS_MAX_REMEDIES 6

typedef struct
{
  const char *place;   /* Where the setting goes, or the advice if there is none. Marked N_ (). */
  const char *setting; /* As it is typed. Words in capitals stand for the user's own values. */
} KvsRemedy;

/* What a rule says whenever it fires. All but @id is marked with N_ (). */
typedef struct
{
  const char *id;
  const char *title;
  const char *cause;
  KvsRemedy remedies[KVS_MAX_REMEDIES + 1]; /* The first without a place ends them. */
  const char *caveat;                       /* What the remedies give up. It may be NULL. */
} KvsAdvice;

/* The table that shows a finding's evidence. */
typedef enum
{
  KVS_VIEW_DETAILS, /* Most rules take this one. */
  KVS_VIEW_LEVELS,
  KVS_VIEW_CPUS,
  KVS_VIEW_VCPUS,
  KVS_VIEW_PREEMPTORS,
  KVS_VIEW_WAKEUPS,
  KVS_VIEW_EXITS,
} KvsView;

/* One rule that fired, on one or more vCPUs. */
typedef struct
{
  const KvsAdvice *advice;
  KvsSeverity severity;
  char *evidence;
  gboolean has_cost;
  guint64 cost; /* The sum over the vCPUs on which the rule fired. */

  /* The rest leads to the evidence on the vCPU that is worst off. */
  guint owner;
  KvsRange range;
  KvsGroupKey key; /* Give it to kvs_query_narrow (). */
  KvsView view;
  gboolean has_exit;
  KvsSpanRef exit; /* The one exit to look at first. */
} KvsFinding;

typedef struct
{
  KvsQuery *query;
  GPtrArray *list;      /* KvsFinding, the most serious first. */
  GPtrArray *unchecked; /* Sentences on what could not be checked, and what to record for it. */
} KvsFindings;

/* Judges the exits that @query keeps. Its kind and its no_idle are ignored. The trace should have
 * been loaded with all its threads, their parts, their operands and their migrations. */
KvsFindings *kvs_query_findings (const KvsQuery *query, KvsJob *job, GError **error);
void kvs_findings_free (KvsFindings *findings);

guint kvs_findings_count (const KvsFindings *findings, KvsSeverity severity);
/* The verdict, such as "1 problem found. 2 hints." */
char *kvs_findings_summarize (const KvsFindings *findings);

/* "problem" or "hint", and the same as a translated title. */
const char *kvs_severity_get_name (KvsSeverity severity);
const char *kvs_severity_get_title (KvsSeverity severity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsFindings, kvs_findings_free)
