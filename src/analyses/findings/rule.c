#include "analyses/findings/rule.h"

/* A vCPU that is nearly always idle loses little, whatever it does with the rest of its time. So a
 * loss must also be this much of the share above, measured against all of the vCPU's time. */
#define IDLE_DISCOUNT 0.2
/* This is long on any hardware, so even one such loss is no accident. */
#define LONG_SECONDS 0.1

enum
{
  NOT_TRIED,
  MATCHES,
  DIFFERS,
};

gboolean
kvs_trial_matches (const KvsTrial *trial, const KvsClass *class)
{
  guint8 *verdict = &trial->verdicts[class - trial->survey->matcher.classes];

  if (*verdict == NOT_TRIED)
    *verdict = class->reason && kvs_signatures_match (trial->rule->signatures, trial->survey, class)
                   ? MATCHES
                   : DIFFERS;
  return *verdict == MATCHES;
}

static gboolean
takes_share (const KvsVcpu *vcpu, double time, double share)
{
  return time > 0 && time >= share * (double) vcpu->busy &&
         time >= share * IDLE_DISCOUNT * (double) vcpu->observed;
}

KvsSeverity
kvs_trial_judge_loss (const KvsTrial *trial, double time, gboolean is_frequent)
{
  if (takes_share (trial->vcpu, time, KVS_PROBLEM_SHARE) &&
      (is_frequent || kvs_survey_is_at_least (trial->survey, time, LONG_SECONDS)))
    return KVS_SEVERITY_PROBLEM;
  return takes_share (trial->vcpu, time, KVS_HINT_SHARE) ? KVS_SEVERITY_HINT : KVS_SEVERITY_NONE;
}
