#include "base/text.h"
#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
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

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  KvsCompareTab *self = KVS_COMPARE_TAB (tab);
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (tab));
  KvsQuery *before;

  if (kvs_worker_get_job (self->loader))
    return _ ("Reading the other trace…");
  if (!self->before)
    return _ ("Select a range on the timeline and choose “Use Range as Before”, or open an earlier "
              "trace.\nThe range that you select next is compared with it.");
  if (kvs_view_state_get_report (state) >= kvs_trace_count_kinds (self->before->trace))
    return _ ("The earlier trace was read without this pair of events.");
  question->ask = ask;
  question->summarize = summarize;
  question->grouping = (KvsGrouping){ { gtk_drop_down_get_selected (self->grouping) }, 1 };
  question->query = kvs_view_state_make_report_query (state, kvs_view_state_get_report (state));
  question->before = before = kvs_query_copy (kvs_view_state_get_filter (state));
  before->kind = question->query->kind;
  before->no_idle = question->query->no_idle;
  before->key = kvs_group_key_translate (&before->key, before->trace, self->before->trace);
  kvs_trace_unref (before->trace);
  before->trace = kvs_trace_ref (self->before->trace);
  before->from = self->before->from;
  before->to = self->before->to;
  before->owners = self->before->owners ? g_array_ref (self->before->owners) : NULL;
  return NULL;
}

static void
take_before (KvsCompareTab *self, KvsQuery *before)
{
  g_clear_pointer (&self->before, kvs_query_free);
  self->before = before;
  kvs_query_tab_refresh (self);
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
  g_autoptr (KvsTrace) trace = kvs_request_load_trace (request, job, error);

  return trace && kvs_trace_require_kind (trace, KVS_KIND_EXITS, error) ? g_steal_pointer (&trace)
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
  KvsCompareTab *self = g_object_new (KVS_TYPE_COMPARE_TAB, "state", state, "name", "compare",
                                      "title", _ ("Compare"), NULL);

  self->request = kvs_request_for_other (request, NULL);
  kvs_query_tab_add_report_choice (self);
  self->grouping = kvs_query_tab_add_grouping (self, KVS_BY_REASON);
  g_signal_connect_swapped (
      kvs_query_tab_add_tool (self, gtk_button_new_with_mnemonic (_ ("Use Range as _Before"))),
      "clicked", G_CALLBACK (use_range), self);
  g_signal_connect_swapped (
      kvs_query_tab_add_tool (self, gtk_button_new_with_mnemonic (_ ("_Earlier Trace…"))),
      "clicked", G_CALLBACK (choose_file), self);
  return KVS_TAB (self);
}
