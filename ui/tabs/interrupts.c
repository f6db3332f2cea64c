#include "ui/tabs/interrupts.h"

#include <glib/gi18n.h>

enum
{
  VIEW_LATENCY,
  VIEW_MATRIX,
  VIEW_PAIRS,
  VIEW_TIMERS,
};

GtkDropDown *
kvs_add_interrupt_views (KvsQueryTab *tab)
{
  const KvsTrace *trace = kvs_view_state_get_trace (kvs_tab_get_state (KVS_TAB (tab)));
  const char *titles[] = {
    [VIEW_LATENCY] = _ ("Latency"),
    [VIEW_MATRIX] = _ ("IPI Matrix"),
    [VIEW_PAIRS] = _ ("IPIs by Pair"),
    [VIEW_TIMERS] = kvs_trace_count_spans (trace, KVS_KIND_TIMERS) > 0 ? _ ("Timers") : NULL,
    NULL,
  };
  GtkDropDown *views = kvs_query_tab_add_tool (tab, gtk_drop_down_new_from_strings (titles));

  kvs_set_accessible_label (views, _ ("Show"));
  g_signal_connect_swapped (views, "notify::selected", G_CALLBACK (kvs_query_tab_refresh), tab);
  return views;
}

gboolean
kvs_interrupt_view_is_report (GtkDropDown *views)
{
  return gtk_drop_down_get_selected (views) == VIEW_LATENCY;
}

static KvsTable *
ask_for_matrix (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_ipi_matrix (question->query, job, error);
}

static KvsTable *
ask_for_pairs (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_ipis (question->query, job, error);
}

static KvsTable *
ask_for_timers (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_timers (question->query, job, error);
}

static char *
summarize_ipis (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  return g_strdup (_ ("The interrupts that vCPUs sent to vCPUs"));
}

static char *
summarize_timers (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  return g_strdup (_ ("How long after their deadlines the APIC timers fired"));
}

static char *
remark_on_acceleration (const KvsQuestion *question, KvsJob *job)
{
  const KvsTrace *trace = question->query->trace;

  for (guint i = 0; i < kvs_trace_count_classes (trace); i++)
    if (kvs_trace_get_classes (trace)[i].is_posted)
      return g_strdup (_ ("This host posts interrupts in hardware. Those for a running vCPU cannot "
                          "be timed, and some may not be in the trace."));
  return NULL;
}

void
kvs_interrupt_view_ask (GtkDropDown *views, KvsQuestion *question)
{
  const guint view = gtk_drop_down_get_selected (views);

  question->remark = remark_on_acceleration;
  if (view == VIEW_LATENCY)
    return;
  question->percentiles = KVS_PERCENTILES_EXACT;
  question->summarize = view == VIEW_TIMERS ? summarize_timers : summarize_ipis;
  if (view == VIEW_TIMERS)
    question->ask = ask_for_timers;
  else
    question->ask = view == VIEW_MATRIX ? ask_for_matrix : ask_for_pairs;
}
