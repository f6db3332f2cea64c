#include "analyses/findings/findings.h"

#include "analyses/findings/unchecked.h"
#include "analyses/findings/wording.h"

#include <glib/gi18n.h>

/* Failures come first, so that a stuck vCPU's exits get no second explanation. */
static const KvsRule *const rule_lists[] = {
  kvs_failure_rules, kvs_host_rules, kvs_device_rules, kvs_interrupt_rules,
  kvs_memory_rules,  kvs_cpu_rules,  kvs_last_rules,
};

static void
finding_free (gpointer data)
{
  KvsFinding *finding = data;

  g_free (finding->evidence);
  g_free (finding);
}

static KvsSeverity
run_trial (KvsTrial *trial)
{
  const KvsRule *rule = trial->rule;
  KvsSeverity severity = rule->gauge->measure (trial);

  if (severity != KVS_SEVERITY_NONE && rule->condition && !rule->gauge->asks_condition)
    {
      const KvsSeverity limit = rule->condition (trial);

      severity = MIN (severity, limit);
    }
  return rule->is_only_hint ? MIN (severity, KVS_SEVERITY_HINT) : severity;
}

static void
mark_explained (const KvsTrial *trial)
{
  for (guint i = 0; trial->rule->gauge->explains_exits && i < trial->vcpu->tallies->len; i++)
    {
      KvsTally *tally = &g_array_index (trial->vcpu->tallies, KvsTally, i);

      tally->is_explained |= kvs_trial_matches (trial, tally->class);
    }
}

static char *
describe (const KvsTrial *worst, guint n_others, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (worst);
  GString *evidence = g_string_new (NULL);

  worst->rule->gauge->describe (worst, evidence, finding);
  if (worst->remark)
    kvs_add_sentence (evidence, "%s", worst->remark);
  if (n_others > 0)
    kvs_add_sentence (evidence,
                      ngettext ("%u more vCPU shows this.", "%u more vCPUs show this.", n_others),
                      n_others);
  if (n_others > 0 && finding->has_cost)
    kvs_add_sentence (evidence, _ ("In all, that is %s."),
                      kvs_word_duration (&words, finding->cost));
  return g_string_free (evidence, FALSE);
}

/* Returns NULL if the rule fires on no vCPU. */
static KvsFinding *
try_rule (KvsSurvey *survey, const KvsRule *rule)
{
  g_autofree guint8 *verdicts = g_new0 (guint8, kvs_trace_count_classes (survey->trace) + 1);
  KvsFinding finding = { .advice = &rule->advice, .view = rule->view };
  KvsTrial worst = { .cost = 0 };
  guint n_vcpus = 0;

  for (guint i = 0; i < survey->vcpus->len && kvs_job_check (survey->job, NULL); i++)
    {
      KvsTrial trial = { .survey = survey,
                         .rule = rule,
                         .verdicts = verdicts,
                         .vcpu = &g_array_index (survey->vcpus, KvsVcpu, i) };
      const KvsSeverity severity = run_trial (&trial);

      if (severity == KVS_SEVERITY_NONE)
        continue;
      mark_explained (&trial);
      n_vcpus++;
      finding.has_cost |= trial.has_cost;
      finding.cost += trial.cost;
      if (severity > finding.severity ||
          (severity == finding.severity &&
           (trial.cost != worst.cost ? trial.cost > worst.cost : trial.count > worst.count)))
        {
          finding.severity = severity;
          worst = trial;
        }
    }
  if (n_vcpus == 0)
    return NULL;
  finding.owner = worst.vcpu->owner;
  finding.range = worst.vcpu->range;
  finding.evidence = describe (&worst, n_vcpus - 1, &finding);
  return g_memdup2 (&finding, sizeof finding);
}

/* No cost is as grave as a guest that has died, or else one that is stuck. */
static int
get_gravity (const KvsFinding *finding)
{
  const char *id = finding->advice->id;

  return (int) finding->severity * 3 +
         (g_str_equal (id, "guest-died") ? 2 : g_str_equal (id, "stuck"));
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  const KvsFinding *left = *(KvsFinding *const *) a, *right = *(KvsFinding *const *) b;

  if (get_gravity (left) != get_gravity (right))
    return get_gravity (right) - get_gravity (left);
  return (left->cost < right->cost) - (left->cost > right->cost);
}

KvsFindings *
kvs_query_findings (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (KvsSurvey) survey = kvs_survey_new (query, job, error);
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func (finding_free);
  KvsFindings *findings;

  if (!survey)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (rule_lists); i++)
    for (const KvsRule *rule = rule_lists[i]; rule->advice.id; rule++)
      {
        KvsFinding *finding = try_rule (survey, rule);

        if (finding)
          g_ptr_array_add (list, finding);
        if (!kvs_job_check (job, error))
          return NULL;
      }
  g_ptr_array_sort (list, compare_findings);

  findings = g_new (KvsFindings, 1);
  *findings = (KvsFindings){ .query = kvs_query_copy (query),
                             .list = g_steal_pointer (&list),
                             .unchecked = kvs_survey_list_unchecked (survey) };
  findings->query->kind = KVS_KIND_EXITS;
  return findings;
}

void
kvs_findings_free (KvsFindings *findings)
{
  kvs_query_free (findings->query);
  g_ptr_array_unref (findings->list);
  g_ptr_array_unref (findings->unchecked);
  g_free (findings);
}

guint
kvs_findings_count (const KvsFindings *findings, KvsSeverity severity)
{
  guint count = 0;

  for (guint i = 0; i < findings->list->len; i++)
    count += ((const KvsFinding *) findings->list->pdata[i])->severity == severity;
  return count;
}

char *
kvs_findings_summarize (const KvsFindings *findings)
{
  const guint n_problems = kvs_findings_count (findings, KVS_SEVERITY_PROBLEM);
  const guint n_hints = kvs_findings_count (findings, KVS_SEVERITY_HINT);
  GString *text = g_string_new (NULL);

  if (n_problems > 0)
    kvs_add_sentence (text, ngettext ("%u problem found.", "%u problems found.", n_problems),
                      n_problems);
  else
    kvs_add_sentence (text, "%s",
                      findings->unchecked->len > 0
                          ? _ ("No problem found in what could be checked.")
                          : _ ("No problem found."));
  if (n_hints > 0)
    kvs_add_sentence (text, ngettext ("%u hint.", "%u hints.", n_hints), n_hints);
  return g_string_free (text, FALSE);
}

const char *
kvs_severity_get_name (KvsSeverity severity)
{
  return severity == KVS_SEVERITY_PROBLEM ? "problem" : "hint";
}

const char *
kvs_severity_get_title (KvsSeverity severity)
{
  return severity == KVS_SEVERITY_PROBLEM ? _ ("Problem") : _ ("Hint");
}
