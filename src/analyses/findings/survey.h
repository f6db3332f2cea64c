#pragma once

#include "analyses/findings/name-matcher.h"
#include "query/budgets.h"
#include "query/matcher.h"

/* The sums that the rules judge. They come from the totals of blocks, once for all rules. */

/* One vCPU's exits of one reason, detail and level. */
typedef struct
{
  const KvsClass *class; /* That of any one of them. */
  guint64 count;         /* Timed or not. */
  guint64 time;          /* Without the time preempted, which the host's rules charge. */
  guint64 asleep;
  guint64 n_vmm_visits;
  gboolean is_explained; /* A rule has fired on these exits. */
  gboolean is_stuck;     /* They make no progress, so their cost has no other explanation. */
} KvsTally;

typedef struct _KvsWaits KvsWaits;
typedef struct _KvsFaults KvsFaults;

typedef struct
{
  guint owner;
  const KvsTrack *exits;
  KvsRange range; /* The part of the query's range in which the vCPU has events. */

  /* Shares are of these three, so no filter changes them. */
  guint64 observed; /* The time that the trace accounts for. */
  guint64 busy;     /* The part of that in which the guest had work. */
  guint64 n_exits;  /* Those that are not idle. */

  KvsBudget budget;
  GArray *tallies; /* KvsTally, of the exits that are not idle. */

  /* These two take more work, and are NULL until a rule asks. */
  KvsWaits *waits;
  KvsFaults *faults;
} KvsVcpu;

typedef struct
{
  KvsQuery *query; /* Of exits, with the idle ones and without the doubtful ones. */
  const KvsTrace *trace;
  const KvsTraceInfo *info;
  KvsMatcher matcher;
  gboolean is_filtered; /* The query leaves out exits by more than their time and their vCPU. */
  double second;        /* In the trace's units, or 0 where that is unknown. */
  GArray *vcpus;        /* KvsVcpu */
  KvsJob *job;

  KvsNameMatcher *name_matcher;
  GHashTable *rivals;    /* The KvsRival of each thread id that has been looked at. */
  guint n_segments_left; /* How many more the rules may decode. */
  char *unread_events;   /* Why raw events that a rule wanted were not read, or NULL. */
} KvsSurvey;

KvsSurvey *kvs_survey_new (const KvsQuery *query, KvsJob *job, GError **error);
void kvs_survey_free (KvsSurvey *survey);

/* The survey's query for one vCPU. */
KvsQuery *kvs_survey_make_query (const KvsSurvey *survey, const KvsVcpu *vcpu);
/* Per second of the vCPU's observed time, or 0 where seconds are unknown. */
double kvs_survey_get_rate (const KvsSurvey *survey, const KvsVcpu *vcpu, guint64 count);
/* The time from the ends of halts to the entries, or 0 where the trace cannot tell. */
guint64 kvs_survey_get_resume_time (const KvsSurvey *survey, const KvsBudget *budget);
/* FALSE where seconds are unknown. */
gboolean kvs_survey_is_at_least (const KvsSurvey *survey, guint64 duration, double seconds);
/* Whether the two may be threads of one VM. */
gboolean kvs_survey_may_be_siblings (const KvsSurvey *survey, guint owner, guint other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSurvey, kvs_survey_free)
