#include "output/tables.h"
#include "query/matcher.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"

#include <glib/gi18n.h>

#define KVS_TYPE_PREEMPTORS_TAB (kvs_preemptors_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsPreemptorsTab, kvs_preemptors_tab, KVS, PREEMPTORS_TAB, KvsQueryTab)

struct _KvsPreemptorsTab
{
  KvsQueryTab parent_instance;

  GtkCheckButton *for_span;
};

G_DEFINE_FINAL_TYPE (KvsPreemptorsTab, kvs_preemptors_tab, KVS_TYPE_QUERY_TAB)

KvsQuery *
kvs_query_for_span (KvsTrace *trace, KvsSpanRef span)
{
  KvsQuery *query = kvs_query_new (trace);

  if (kvs_trace_get_kind (trace, span.kind)->flags & KVS_KIND_LISTS_EXITS)
    kvs_trace_find_holder (trace, span, &span);
  query->kind = span.kind;
  query->from = kvs_trace_get_span (trace, span).start;
  query->to = query->from + 1;
  kvs_query_list_add (&query->owners, (gint32) span.owner);
  return query;
}

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_preemptors (question->query, job, error);
}

static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  return g_strdup (_ ("Who ran while a vCPU waited for its CPU"));
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  KvsPreemptorsTab *self = KVS_PREEMPTORS_TAB (tab);
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (tab));
  KvsSpanRef span;
  gboolean has_span = kvs_view_state_get_span (state, &span) &&
                      span.owner < kvs_trace_count_vcpus (kvs_view_state_get_trace (state));

  gtk_widget_set_visible (GTK_WIDGET (self->for_span), has_span);
  question->ask = ask;
  question->summarize = summarize;
  if (has_span && gtk_check_button_get_active (self->for_span))
    question->query = kvs_query_for_span (kvs_view_state_get_trace (state), span);
  else
    question->query = kvs_view_state_make_highlight_query (state);
  kvs_table_view_set_natural_order (kvs_query_tab_get_view (tab),
                                    question->query->kind == KVS_KIND_RESUME ? "wakeup_ns"
                                                                             : "total_ns");
  return NULL;
}

static void
kvs_preemptors_tab_class_init (KvsPreemptorsTabClass *klass)
{
  KVS_QUERY_TAB_CLASS (klass)->depends_on = KVS_CHANGE_HIGHLIGHT_QUERY | KVS_CHANGE_SPAN;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
}

static void
kvs_preemptors_tab_init (KvsPreemptorsTab *self)
{
}

KvsTab *
kvs_preemptors_tab_new (KvsViewState *state)
{
  static const KvsTableStyle style = { .meters = "time_pct" };
  KvsPreemptorsTab *self = g_object_new (KVS_TYPE_PREEMPTORS_TAB, "state", state, "name",
                                         "preemptors", "title", _ ("Preemptors"), NULL);

  kvs_query_tab_add_report_choice (self);
  self->for_span = kvs_query_tab_add_tool (
      self, gtk_check_button_new_with_mnemonic (_ ("Only during the _selected span")));
  gtk_check_button_set_active (self->for_span, TRUE);
  g_signal_connect_swapped (self->for_span, "toggled", G_CALLBACK (kvs_query_tab_refresh), self);
  kvs_table_view_set_style (kvs_query_tab_get_view (self), &style);
  return KVS_TAB (self);
}
