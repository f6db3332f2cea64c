#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"

#include <glib/gi18n.h>

#define DEFAULT_COUNT 100
#define MAX_COUNT 1000000

#define KVS_TYPE_SLOWEST_TAB (kvs_slowest_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsSlowestTab, kvs_slowest_tab, KVS, SLOWEST_TAB, KvsQueryTab)

struct _KvsSlowestTab
{
  KvsQueryTab parent_instance;

  GtkSpinButton *count;
  GtkCheckButton *doubtful;
};

G_DEFINE_FINAL_TYPE (KvsSlowestTab, kvs_slowest_tab, KVS_TYPE_QUERY_TAB)

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_slowest (question->query, question->count, job, error);
}

static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  const guint count = kvs_table_get_n_rows (table);

  if (count == question->count)
    return g_strdup_printf (ngettext ("The %'u longest", "The %'u longest", count), count);
  if (kvs_query_get_listed_kind (question->query) != KVS_KIND_EXITS)
    return g_strdup_printf (ngettext ("%'u span matches", "%'u spans match", count), count);
  return g_strdup_printf (ngettext ("%'u exit matches", "%'u exits match", count), count);
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  question->ask = ask;
  question->summarize = summarize;
  question->query = kvs_view_state_make_highlight_query (kvs_tab_get_state (KVS_TAB (tab)));
  question->query->no_doubtful |= !gtk_check_button_get_active (KVS_SLOWEST_TAB (tab)->doubtful);
  question->count = (guint) gtk_spin_button_get_value_as_int (KVS_SLOWEST_TAB (tab)->count);
  return NULL;
}

static void
on_row_chosen (KvsTab *self)
{
  const KvsLink *link = kvs_query_tab_get_chosen (self);

  kvs_view_state_set_span (kvs_tab_get_state (self), link ? &link->longest : NULL);
}

static void
kvs_slowest_tab_class_init (KvsSlowestTabClass *klass)
{
  KVS_QUERY_TAB_CLASS (klass)->depends_on = KVS_CHANGE_HIGHLIGHT_QUERY;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
}

static void
kvs_slowest_tab_init (KvsSlowestTab *self)
{
}

static void
add_tools (KvsSlowestTab *self, const KvsTrace *trace)
{
  GtkLabel *label;

  kvs_query_tab_add_report_choice (self);
  label = kvs_query_tab_add_tool (self, gtk_label_new_with_mnemonic (_ ("_Number")));
  self->count = kvs_query_tab_add_tool (
      self,
      gtk_spin_button_new (gtk_adjustment_new (DEFAULT_COUNT, 1, MAX_COUNT, 100, 1000, 0), 0, 0));
  gtk_label_set_mnemonic_widget (label, GTK_WIDGET (self->count));
  kvs_set_accessible_label (self->count, gtk_label_get_text (label));
  g_signal_connect_swapped (self->count, "value-changed", G_CALLBACK (kvs_query_tab_refresh), self);

  self->doubtful =
      kvs_query_tab_add_tool (self, gtk_check_button_new_with_mnemonic (_ ("_Doubtful exits")));
  g_object_set (self->doubtful, "visible", kvs_trace_get_info (trace)->has_gaps, "tooltip-text",
                _ ("List the exits whose length other events contradict"), NULL);
  g_signal_connect_swapped (self->doubtful, "toggled", G_CALLBACK (kvs_query_tab_refresh), self);
}

KvsTab *
kvs_slowest_tab_new (KvsViewState *state)
{
  static const KvsTableStyle style = {
    .first =
        "name,duration_ns,start_ns,vcpu,guest_comm,sender,detail,label,ending,level,behind_comm",
    .optional = "vcpu,detail,label,guest_pc,symbol,doubtful,ending,behind_comm,guest_comm,guest_"
                "tid,handler,handled_ns",
    .links = "duration_ns",
    .keys = "start_ns,tid"
  };
  KvsTab *self = g_object_new (KVS_TYPE_SLOWEST_TAB, "state", state, "name", "slowest", "title",
                               _ ("Slowest"), NULL);
  KvsTableView *view = kvs_query_tab_get_view (self);

  add_tools (KVS_SLOWEST_TAB (self), kvs_view_state_get_trace (state));
  kvs_table_view_set_style (view, &style);
  kvs_table_view_set_natural_order (view, "duration_ns");
  kvs_table_view_show_reasons (view, kvs_view_state_get_trace (state));
  g_signal_connect_swapped (view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  return self;
}
