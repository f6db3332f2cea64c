#include "base/text.h"
#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/tabs/compare-charts.h"
#include "ui/tabs/grouping-choice.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"
#include "ui/widgets/files.h"

#include <glib/gi18n.h>

#define KVS_TYPE_COMPARE_TAB (kvs_compare_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsCompareTab, kvs_compare_tab, KVS, COMPARE_TAB, KvsQueryTab)

struct _KvsCompareTab
{
  KvsQueryTab parent_instance;

  KvsRequest *request;
  KvsWorker *loader;
  GtkDropDown *grouping;
  KvsCompareCharts *charts;
  guint report;
  KvsQuery *before; /* only its trace, range and lanes count: the filter is the state's */
};

G_DEFINE_FINAL_TYPE (KvsCompareTab, kvs_compare_tab, KVS_TYPE_QUERY_TAB)

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_comparison (question->before, question->query, &question->grouping, job,
                                  error);
}

static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  const KvsQuery *before = question->before;
  g_autofree char *name = g_path_get_basename (kvs_trace_get_path (before->trace));
  g_autofree char *what =
      before->trace == question->query->trace
          ? kvs_describe_period (before->trace, (KvsRange){ before->from, before->to })
          : kvs_text_for_display (name);

  return g_strdup_printf (_ ("Before: %s"), what);
}

static gboolean
chooses_vcpus (const KvsQuery *query)
{
  return query->owners || query->pids || query->tids ||
         kvs_group_key_has (&query->key, KVS_BY_VCPU) || kvs_group_key_has (&query->key, KVS_BY_VM);
}

/* The side before has the filter of the side @after, and its own trace, range and lanes. */
static KvsQuery *
make_before_query (const KvsCompareTab *self, const KvsQuery *after)
{
  KvsQuery *before = kvs_query_copy (after);

  before->from = self->before->from;
  before->to = self->before->to;
  g_clear_pointer (&before->owners, g_array_unref);
  if (self->before->trace == after->trace)
    {
      before->owners = self->before->owners ? g_array_ref (self->before->owners) : NULL;
      return before;
    }
  kvs_trace_unref (before->trace);
  before->trace = kvs_trace_ref (self->before->trace);
  before->key = kvs_group_key_translate (&after->key, after->trace, before->trace);
  /* Ids of processes and threads change when a VM restarts. */
  g_clear_pointer (&before->pids, g_array_unref);
  g_clear_pointer (&before->tids, g_array_unref);
  if (chooses_vcpus (after))
    before->owners = kvs_query_match_vcpus (after, before->trace);
  return before;
}

static const char *
find_obstacle (KvsCompareTab *self)
{
  if (kvs_worker_get_job (self->loader))
    return _ ("Reading the other trace…");
  if (!self->before)
    return _ ("Select a range on the timeline and choose “Use Range as Before”, or open an earlier "
              "trace.\nThe range that you select next is compared with it.");
  if (self->report >= kvs_trace_count_kinds (self->before->trace))
    return _ ("The earlier trace was read without this pair of events.");
  return NULL;
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  KvsCompareTab *self = KVS_COMPARE_TAB (tab);
  const char *obstacle = find_obstacle (self);

  if (obstacle)
    return obstacle;
  question->ask = ask;
  question->summarize = summarize;
  question->grouping = (KvsGrouping){ { kvs_grouping_choice_get (self->grouping) }, 1 };
  question->query =
      kvs_view_state_make_report_query (kvs_tab_get_state (KVS_TAB (tab)), self->report);
  question->before = make_before_query (self, question->query);
  return NULL;
}

/* They show the chosen row, or else all rows. */
static void
update_charts (KvsCompareTab *self)
{
  const KvsComparisonLink *link = (gconstpointer) kvs_query_tab_get_chosen (self);
  KvsQuestion question = { 0 };

  if (make_question (KVS_QUERY_TAB (self), &question))
    {
      kvs_compare_charts_hide (self->charts);
      return;
    }
  if (link)
    {
      kvs_query_narrow (question.before, &link->before);
      kvs_query_narrow (question.query, &link->after.key);
    }
  kvs_compare_charts_show (self->charts, question.before, question.query);
}

static void
forget_row (KvsCompareTab *self)
{
  kvs_table_view_choose_row (kvs_query_tab_get_view (self), -1);
}

static void
kvs_compare_tab_update (KvsTab *tab, KvsChange changes)
{
  KvsCompareTab *self = KVS_COMPARE_TAB (tab);
  KvsViewState *state = kvs_tab_get_state (tab);

  if (self->report != kvs_view_state_get_report (state))
    {
      self->report = kvs_view_state_get_report (state);
      kvs_grouping_choice_offer (self->grouping, kvs_view_state_get_trace (state), self->report);
    }
  KVS_TAB_CLASS (kvs_compare_tab_parent_class)->update (tab, changes);
  if (changes & KVS_QUERY_TAB_GET_CLASS (tab)->depends_on)
    update_charts (self);
}

static void
take_before (KvsCompareTab *self, KvsQuery *before)
{
  forget_row (self);
  g_clear_pointer (&self->before, kvs_query_free);
  self->before = before;
  kvs_query_tab_refresh (self);
  update_charts (self);
}

static void
use_range (KvsCompareTab *self)
{
  kvs_worker_cancel (self->loader);
  take_before (self, kvs_view_state_make_query (kvs_tab_get_state (KVS_TAB (self))));
}

static gpointer
load_other (gpointer request, KvsJob *job, GError **error)
{
  g_autoptr (KvsWorkspace) workspace = kvs_request_load (request, job, error);
  KvsTrace *trace = workspace ? kvs_workspace_get_trace (workspace, 0) : NULL;

  return trace && kvs_trace_require_kind (trace, KVS_KIND_EXITS, error) ? kvs_trace_ref (trace)
                                                                        : NULL;
}

static void
use_other (gpointer owner, gpointer request, gpointer result, const GError *error)
{
  KvsTrace *trace = result;

  if (!trace)
    {
      kvs_query_tab_refresh (owner);
      kvs_show_error (owner, _ ("Could Not Open the Trace"), error);
      return;
    }
  take_before (owner, kvs_query_new (trace));
  for (guint i = 0; i < kvs_trace_get_notes (trace)->len; i++)
    {
      const KvsNote *note = kvs_trace_get_notes (trace)->pdata[i];

      if (note->level != KVS_NOTE_INFO)
        kvs_show_toast (owner, note->display_text);
    }
}

static void
on_file_chosen (gpointer owner, const char *path, gpointer data)
{
  static const KvsWork work = { load_other, use_other, (GDestroyNotify) kvs_request_free,
                                (GDestroyNotify) kvs_trace_unref };
  KvsCompareTab *self = owner;

  kvs_worker_start (self->loader, &work, kvs_request_for_other (self->request, path));
  kvs_query_tab_refresh (self);
}

static void
choose_file (KvsCompareTab *self)
{
  kvs_choose_file (self, &(KvsFileQuestion){ _ ("Open the Earlier Trace"), NULL, on_file_chosen });
}

static void
kvs_compare_tab_dispose (GObject *object)
{
  KvsCompareTab *self = KVS_COMPARE_TAB (object);

  g_clear_pointer (&self->loader, kvs_worker_free);
  g_clear_pointer (&self->request, kvs_request_free);
  g_clear_pointer (&self->before, kvs_query_free);
  G_OBJECT_CLASS (kvs_compare_tab_parent_class)->dispose (object);
}

static void
kvs_compare_tab_class_init (KvsCompareTabClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kvs_compare_tab_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_compare_tab_update;
  KVS_QUERY_TAB_CLASS (klass)->highlights = TRUE;
  KVS_QUERY_TAB_CLASS (klass)->depends_on |= KVS_CHANGE_REPORT;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
}

static void
kvs_compare_tab_init (KvsCompareTab *self)
{
  self->loader = kvs_worker_new (self);
}

KvsTab *
kvs_compare_tab_new (KvsViewState *state, const KvsRequest *request)
{
  static const KvsTableStyle style = {
    .shown = "before_p50_ns,after_p50_ns,p50_change_pct,before_max_ns,after_max_ns,"
             "before_total_ns,after_total_ns",
    .first = "name,before_rate,after_rate,rate_change_pct,before_max_ns,after_max_ns,before_p99_ns,"
             "after_p99_ns,p99_change_pct,before_p50_ns,after_p50_ns,p50_change_pct,before_mean_ns,"
             "after_mean_ns,mean_change_pct,before_total_ns,after_total_ns",
    .links = "after_max_ns",
  };
  KvsCompareTab *self = g_object_new (KVS_TYPE_COMPARE_TAB, "state", state, "name", "compare",
                                      "title", _ ("Compare"), NULL);
  KvsTableView *view = kvs_query_tab_get_view (self);

  self->request = kvs_request_for_other (request, NULL);
  self->charts = kvs_query_tab_add_beside_table (self, kvs_compare_charts_new (state));
  kvs_table_view_set_style (view, &style);
  kvs_table_view_sort (view, "after_total_ns");
  g_signal_connect_swapped (view, "row-chosen", G_CALLBACK (update_charts), self);
  kvs_query_tab_add_report_choice (self);
  self->grouping = kvs_query_tab_add_grouping (self, KVS_KIND_EXITS, KVS_BY_REASON);
  g_signal_connect_swapped (self->grouping, "notify::selected", G_CALLBACK (forget_row), self);
  g_signal_connect_swapped (
      kvs_query_tab_add_tool (self, gtk_button_new_with_mnemonic (_ ("Use Range as _Before"))),
      "clicked", G_CALLBACK (use_range), self);
  g_signal_connect_swapped (
      kvs_query_tab_add_tool (self, gtk_button_new_with_mnemonic (_ ("_Earlier Trace…"))),
      "clicked", G_CALLBACK (choose_file), self);
  return KVS_TAB (self);
}
