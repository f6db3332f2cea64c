#include "base/text.h"
#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/tabs/grouping-choice.h"
#include "ui/tabs/interrupts.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"
#include "ui/tabs/wakeups.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* Exact percentiles of fewer spans come too quickly to be worth a table without them. */
#define FEW_SPANS 200000

#define KVS_TYPE_REPORT_TAB (kvs_report_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsReportTab, kvs_report_tab, KVS, REPORT_TAB, KvsQueryTab)

/* Where drilling down came from. */
typedef struct
{
  KvsQuery *filter;
  KvsBy by;
  gboolean chose_lane;
} Level;

struct _KvsReportTab
{
  KvsQueryTab parent_instance;

  guint report;
  GtkDropDown *grouping;
  GtkDropDown *views; /* Only the Interrupts tab has them. */
  GtkWidget *back_button;
  GtkWidget *drill_button;
  GArray *levels;
};

G_DEFINE_FINAL_TYPE (KvsReportTab, kvs_report_tab, KVS_TYPE_QUERY_TAB)

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_statistics (question->query, &question->grouping, question->percentiles, job,
                                  error);
}

static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  GString *text = g_string_new (NULL);
  KvsGroup shown = { 0 };

  kvs_query_total (question->query, KVS_PERCENTILES_PENDING, &shown, job, NULL);
  kvs_add_phrase (
      text, g_strdup_printf (ngettext ("%'" PRIu64 " sample", "%'" PRIu64 " samples", shown.count),
                             shown.count));
  if (shown.count > 0)
    kvs_add_phrase (text, kvs_describe_duration (question->query->trace, shown.total));
  if (shown.n_unpaired > 0)
    kvs_add_phrase (text, g_strdup_printf (ngettext ("%'" PRIu64 " not timed",
                                                     "%'" PRIu64 " not timed", shown.n_unpaired),
                                           shown.n_unpaired));
  return g_string_free (text, FALSE);
}

static gboolean
has_few_spans (const KvsQuery *query)
{
  guint64 count = 0;

  for (guint lane = 0; lane < kvs_trace_count_vcpus (query->trace) && count < FEW_SPANS; lane++)
    {
      const KvsTrack *track = kvs_trace_get_track (query->trace, lane, query->kind);

      count += kvs_track_search (track, query->to) - kvs_track_search (track, query->from);
    }
  return count < FEW_SPANS;
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  KvsReportTab *self = KVS_REPORT_TAB (tab);

  question->ask = ask;
  question->summarize = summarize;
  question->remark = self->report == KVS_KIND_RESUME ? kvs_remark_on_polling : NULL;
  question->query =
      kvs_view_state_make_report_query (kvs_tab_get_state (KVS_TAB (tab)), self->report);
  question->grouping = (KvsGrouping){ { kvs_grouping_choice_get (self->grouping) }, 1 };
  question->percentiles =
      has_few_spans (question->query) ? KVS_PERCENTILES_EXACT : KVS_PERCENTILES_PENDING;
  if (self->views)
    kvs_interrupt_view_ask (self->views, question);
  return NULL;
}

/* Drilling down */

static gboolean
reason_has_details (const KvsTrace *trace, guint32 reason)
{
  for (guint i = 0; i < kvs_trace_count_classes (trace); i++)
    if (kvs_trace_get_classes (trace)[i].reason == reason &&
        kvs_trace_get_classes (trace)[i].detail)
      return TRUE;
  return FALSE;
}

static KvsBy
get_finer_grouping (const KvsReportTab *self, const KvsTrace *trace, KvsBy by, const KvsLink *link)
{
  switch (by)
    {
    case KVS_BY_REASON:
      return reason_has_details (trace, link->reason) ? KVS_BY_DETAIL : KVS_BY_PC;
    case KVS_BY_DEVICE:
      return KVS_BY_DETAIL;
    case KVS_BY_DETAIL:
      return kvs_trace_get_kind (trace, self->report)->flags & KVS_KIND_HAS_SENDERS ? KVS_BY_SENDER
                                                                                    : KVS_BY_PC;
    case KVS_BY_MODE:
      return KVS_BY_FUNCTION;
    case KVS_BY_FUNCTION:
      return KVS_BY_PC;
    case KVS_BY_SENDER:
    case KVS_BY_VM:
      return KVS_BY_VCPU;
    default:
      return by == kvs_trace_get_kind (trace, self->report)->usual_grouping
                 ? KVS_BY_VCPU
                 : kvs_trace_get_kind (trace, self->report)->usual_grouping;
    }
}

static void
drill_down (KvsQueryTab *tab, const KvsLink *link)
{
  KvsReportTab *self = KVS_REPORT_TAB (tab);
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (tab));
  KvsBy by = kvs_grouping_choice_get (self->grouping);
  KvsQuery *filter;
  Level level;

  /* Below these there are only single spans, which the chosen row has highlighted. */
  if (by == KVS_BY_PC || (self->views && !kvs_interrupt_view_is_report (self->views)))
    {
      gtk_widget_activate_action (GTK_WIDGET (self), "view.show-tab", "s", "slowest");
      return;
    }
  level = (Level){ kvs_query_copy (kvs_view_state_get_filter (state)), by, by == KVS_BY_VCPU };
  g_array_append_val (self->levels, level);
  gtk_widget_show (self->back_button);

  filter = kvs_query_copy (level.filter);
  if (level.chose_lane)
    kvs_view_state_select_lanes (state, (guint) link->key.owner, 1, FALSE);
  else
    kvs_query_narrow (filter, &link->key);
  by = get_finer_grouping (self, filter->trace, by, link);
  kvs_view_state_take_filter (state, filter);
  kvs_grouping_choice_set (self->grouping, by);
}

static void
go_back (KvsReportTab *self)
{
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (self));
  const KvsQuery *present = kvs_view_state_get_filter (state);
  Level level = g_array_index (self->levels, Level, self->levels->len - 1);
  KvsQuery *filter = kvs_query_copy (level.filter);

  /* These are no part of the way down. */
  filter->no_idle = present->no_idle;
  g_clear_pointer (&filter->names, kvs_names_unref);
  filter->names = kvs_names_ref (present->names);
  kvs_view_state_take_filter (state, filter);
  if (level.chose_lane)
    kvs_view_state_select_lanes (state, 0, 0, FALSE);
  kvs_grouping_choice_set (self->grouping, level.by);
  g_array_set_size (self->levels, self->levels->len - 1);
  gtk_widget_grab_focus (GTK_WIDGET (kvs_query_tab_get_view (self)));
  gtk_widget_set_visible (self->back_button, self->levels->len > 0);
}

static void
on_drill_clicked (KvsReportTab *self)
{
  const KvsLink *link = kvs_query_tab_get_chosen (self);

  gtk_widget_grab_focus (GTK_WIDGET (kvs_query_tab_get_view (self)));
  if (link)
    drill_down (KVS_QUERY_TAB (self), link);
}

static void
on_row_chosen (KvsReportTab *self)
{
  gtk_widget_set_sensitive (self->drill_button, kvs_query_tab_get_chosen (self) != NULL);
}

static void
on_grouping_changed (KvsReportTab *self)
{
  kvs_table_view_choose_row (kvs_query_tab_get_view (self), -1);
}

static void
on_view_changed (KvsReportTab *self)
{
  on_grouping_changed (self);
  gtk_widget_set_visible (GTK_WIDGET (self->grouping), kvs_interrupt_view_is_report (self->views));
}

static void
clear_level (gpointer level)
{
  kvs_query_free (((Level *) level)->filter);
}

static void
kvs_report_tab_finalize (GObject *object)
{
  g_array_unref (KVS_REPORT_TAB (object)->levels);
  G_OBJECT_CLASS (kvs_report_tab_parent_class)->finalize (object);
}

static void
kvs_report_tab_class_init (KvsReportTabClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kvs_report_tab_finalize;
  KVS_QUERY_TAB_CLASS (klass)->highlights = TRUE;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
  KVS_QUERY_TAB_CLASS (klass)->row_activated = drill_down;
}

static void
kvs_report_tab_init (KvsReportTab *self)
{
  self->levels = g_array_new (FALSE, FALSE, sizeof (Level));
  g_array_set_clear_func (self->levels, clear_level);
}

/* Nearly all wake-ups have the same reason. */
static KvsBy
get_first_grouping (const KvsTrace *trace, guint report)
{
  return report == KVS_KIND_RESUME ? KVS_BY_VCPU
                                   : kvs_trace_get_kind (trace, report)->usual_grouping;
}

KvsTab *
kvs_report_tab_new (KvsViewState *state, guint report)
{
  static const KvsTableStyle style = {
    .first = "name,sender_vcpu,vcpu,tid,label,sent,late,early,samples,total_ns,time_pct,max_ns,"
             "p99_ns,p50_ns,mean_ns,unpaired,merged,samples_pct,p999_ns,p90_ns",
    .optional = "label,unpaired,samples_pct,time_pct,total_ns,min_ns,max_ns,mean_ns,sem_pct,"
                "p50_ns,p90_ns,p99_ns,p999_ns,merged",
    .links = "max_ns",
    .meters = "time_pct"
  };
  const KvsTrace *trace = kvs_view_state_get_trace (state);
  g_autofree char *title = kvs_text_for_display (kvs_get_report_title (trace, report));
  KvsReportTab *self =
      g_object_new (KVS_TYPE_REPORT_TAB, "state", state, "name",
                    kvs_trace_get_kind (trace, report)->name, "title", title, NULL);
  KvsTableView *view = kvs_query_tab_get_view (self);

  self->report = report;
  kvs_query_tab_set_report (self, report);
  kvs_table_view_set_style (view, &style);
  kvs_table_view_set_natural_order (view, "samples");
  if (kvs_trace_get_info (trace)->has_entries)
    kvs_table_view_sort (view, "total_ns");
  if (report == KVS_KIND_EXITS)
    kvs_table_view_show_reasons (view, trace);
  g_signal_connect_swapped (view, "row-chosen", G_CALLBACK (on_row_chosen), self);

  self->back_button = kvs_query_tab_add_tool (
      self, kvs_icon_button_new ("go-previous-symbolic", _ ("Back Up One Level")));
  gtk_widget_hide (self->back_button);
  g_signal_connect_swapped (self->back_button, "clicked", G_CALLBACK (go_back), self);
  if (report == KVS_KIND_INTERRUPTS)
    {
      self->views = kvs_add_interrupt_views (KVS_QUERY_TAB (self));
      g_signal_connect_swapped (self->views, "notify::selected", G_CALLBACK (on_view_changed),
                                self);
    }
  self->grouping = kvs_query_tab_add_grouping (self, report, get_first_grouping (trace, report));
  g_signal_connect_swapped (self->grouping, "notify::selected", G_CALLBACK (on_grouping_changed),
                            self);
  self->drill_button =
      kvs_query_tab_add_tool (self, gtk_button_new_with_mnemonic (_ ("_Drill Down")));
  gtk_widget_set_tooltip_text (self->drill_button, _ ("Split the chosen row further"));
  gtk_widget_set_sensitive (self->drill_button, FALSE);
  g_signal_connect_swapped (self->drill_button, "clicked", G_CALLBACK (on_drill_clicked), self);
  if (report == KVS_KIND_RESUME || report == KVS_KIND_INTERRUPTS)
    kvs_add_wakeup_tools (KVS_QUERY_TAB (self));
  return KVS_TAB (self);
}
