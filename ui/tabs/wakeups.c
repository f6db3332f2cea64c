#include "ui/tabs/wakeups.h"

#include "query/budgets.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <inttypes.h>

static void
add_link (KvsQueryTab *tab, const char *label, const char *action)
{
  gtk_actionable_set_detailed_action_name (
      kvs_query_tab_add_tool (tab, gtk_button_new_with_mnemonic (label)), action);
}

void
kvs_add_wakeup_tools (KvsQueryTab *tab)
{
  const KvsTrace *trace = kvs_view_state_get_trace (kvs_tab_get_state (KVS_TAB (tab)));

  add_link (tab, _ ("_Worst Cases"), "view.show-tab::slowest");
  if (kvs_trace_get_info (trace)->has_part[KVS_PART_PREEMPTED])
    add_link (tab, _ ("Who _Held the CPU"), "view.show-tab::preemptors");
}

static char *
describe_success (const KvsBudget *sum)
{
  const guint64 n_halts = sum->n_polled_halts + sum->n_slept_halts;
  g_autofree char *share = NULL;

  if (n_halts == 0)
    return NULL;
  share = kvs_describe_share ((double) sum->n_polled_halts / (double) n_halts);
  return g_strdup_printf (
      ngettext ("Halt polling succeeded in %'" PRIu64 " of %'" PRIu64 " halt (%s)",
                "Halt polling succeeded in %'" PRIu64 " of %'" PRIu64 " halts (%s)", n_halts),
      sum->n_polled_halts, n_halts, share);
}

static char *
describe_cost (const KvsQuery *query, const KvsBudget *sum)
{
  g_autofree char *time = kvs_describe_duration (query->trace, sum->parts[KVS_PART_POLL]);
  g_autofree char *share =
      kvs_describe_share ((double) sum->parts[KVS_PART_POLL] / (double) (query->to - query->from));

  if (!kvs_trace_get_info (query->trace)->has_part[KVS_PART_POLL])
    return g_strdup (_ ("Record sched_switch to see how much host CPU time polling burns"));
  return g_strdup_printf (_ ("Polling burned %s of host CPU time (%s of one CPU)"), time, share);
}

char *
kvs_remark_on_polling (const KvsQuestion *question, KvsJob *job)
{
  g_autoptr (KvsQuery) halts = kvs_query_copy (question->query);
  g_autoptr (GArray) budgets = NULL;
  KvsBudget sum = { 0 };
  GString *text;

  /* Limits on the duration are about the wake-ups, so only these can find their halts. */
  if (halts->min_duration == 0 && halts->max_duration >= KVS_MAX_DURATION)
    halts->kind = KVS_KIND_EXITS;
  budgets = kvs_query_budgets (halts, job, NULL);
  if (!budgets)
    return NULL;
  for (guint i = 0; i < budgets->len; i++)
    {
      const KvsBudget *budget = &g_array_index (budgets, KvsBudget, i);

      sum.n_polled_halts += budget->n_polled_halts;
      sum.n_slept_halts += budget->n_slept_halts;
      sum.parts[KVS_PART_POLL] += budget->parts[KVS_PART_POLL];
    }
  text = g_string_new (NULL);
  kvs_add_phrase (text, describe_success (&sum));
  kvs_add_phrase (text, describe_cost (halts, &sum));
  return g_string_free (text, FALSE);
}
