#include "ui/tabs/query-tab.h"

#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/tabs/grouping-choice.h"
#include "ui/widgets/report-choice.h"

#include <glib/gi18n.h>

typedef struct
{
  GtkWidget *toolbar;
  GtkWidget *summary;
  GtkWidget *remark;
  KvsTableView *view;
  KvsWorker *worker;
  KvsTrace *trace;          /* The snapshot that the table's rows point into. */
  gboolean is_highlighting; /* the state's highlight is this tab's chosen row */
  gboolean is_changing_highlight;
  gboolean has_report;
  guint report;
} KvsQueryTabPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KvsQueryTab, kvs_query_tab, KVS_TYPE_TAB)

typedef struct
{
  KvsTable *table;
  char *summary;
  char *remark;
} Answer;

typedef struct
{
  KvsQuestion question;
  gboolean is_sorted;
  guint column;
  gboolean reverse;
} SortedQuestion;

static KvsQueryTabPrivate *
get_private (gpointer self)
{
  return kvs_query_tab_get_instance_private (self);
}

static void
question_free (gpointer data)
{
  KvsQuestion *question = data;

  g_clear_pointer (&question->query, kvs_query_free);
  g_clear_pointer (&question->before, kvs_query_free);
  g_free (question);
}

static void
answer_free (gpointer data)
{
  Answer *answer = data;

  kvs_table_unref (answer->table);
  g_free (answer->summary);
  g_free (answer->remark);
  g_free (answer);
}

static gpointer
find_answer (gpointer input, KvsJob *job, GError **error)
{
  const KvsQuestion *question = input;
  KvsTable *table = question->ask (question, job, error);
  GString *summary;
  Answer *answer;

  if (!table)
    return NULL;
  summary = g_string_new (NULL);
  if (question->summarize)
    kvs_add_phrase (summary, question->summarize (question, table, job));
  kvs_add_phrase (summary, kvs_describe_omissions (question->query, job));
  answer = g_new (Answer, 1);
  *answer = (Answer){
    .table = table,
    .summary = g_string_free (summary, FALSE),
    .remark = question->remark ? question->remark (question, job) : NULL,
  };
  return answer;
}

/* @answer may be NULL. */
static void
show_words (const KvsQueryTabPrivate *priv, const Answer *answer)
{
  gtk_label_set_text (GTK_LABEL (priv->summary), answer ? answer->summary : "");
  gtk_label_set_text (GTK_LABEL (priv->remark), answer && answer->remark ? answer->remark : "");
  gtk_widget_set_visible (priv->remark, answer && answer->remark);
}

static void show_answer (gpointer owner, gpointer input, gpointer result, const GError *error);

static const KvsWork asking = { find_answer, show_answer, question_free, answer_free };

static void
show_answer (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsQueryTabPrivate *priv = get_private (owner);
  KvsQuestion *question = input, *exact;
  const Answer *answer = result;

  show_words (priv, answer);
  if (!answer)
    {
      kvs_table_view_set_message (priv->view, error->message);
      return;
    }
  if (priv->trace != question->query->trace)
    {
      kvs_free_in_background (priv->trace, (GDestroyNotify) kvs_trace_unref);
      priv->trace = kvs_trace_ref (question->query->trace);
    }
  if (kvs_table_view_shows_reasons (priv->view))
    kvs_table_view_show_reasons (priv->view, priv->trace);
  kvs_table_view_set_table (priv->view, answer->table, _ ("Nothing in this range matches"));
  if (question->percentiles == KVS_PERCENTILES_EXACT)
    return;
  exact = g_memdup2 (question, sizeof *question);
  exact->percentiles = KVS_PERCENTILES_EXACT;
  question->query = question->before = NULL;
  kvs_worker_start (priv->worker, &asking, exact);
}

void
kvs_query_tab_refresh (gpointer self)
{
  KvsQueryTabPrivate *priv = get_private (self);
  KvsQuestion *question = g_new0 (KvsQuestion, 1);
  const char *reason;

  question->percentiles = KVS_PERCENTILES_EXACT;
  reason = KVS_QUERY_TAB_GET_CLASS (self)->make_question (self, question);
  if (!reason)
    {
      kvs_worker_start (priv->worker, &asking, question);
      return;
    }
  question_free (question);
  kvs_worker_cancel (priv->worker);
  kvs_table_view_set_message (priv->view, reason);
  show_words (priv, NULL);
}

static void
kvs_query_tab_update (KvsTab *tab, KvsChange changes)
{
  if (changes & (KVS_QUERY_TAB_GET_CLASS (tab)->depends_on | KVS_CHANGE_TRACE))
    kvs_query_tab_refresh (tab);
}

static gboolean
write_answer (gpointer data, KvsOutputFormat format, GOutputStream *stream, KvsJob *job,
              GError **error)
{
  const SortedQuestion *sorted = data;
  g_autoptr (KvsTable) table = sorted->question.ask (&sorted->question, job, error);
  g_autoptr (KvsTable) ordered =
      table && sorted->is_sorted ? kvs_table_sort (table, sorted->column, sorted->reverse) : NULL;

  return table && kvs_table_write (ordered ? ordered : table, format, stream,
                                   kvs_job_get_cancellable (job), error);
}

static gboolean
kvs_query_tab_get_export (KvsTab *tab, KvsExport *export)
{
  KvsQueryTabPrivate *priv = get_private (tab);
  SortedQuestion *sorted = g_new0 (SortedQuestion, 1);

  if (!kvs_table_view_get_table (priv->view) ||
      KVS_QUERY_TAB_GET_CLASS (tab)->make_question (KVS_QUERY_TAB (tab), &sorted->question))
    {
      question_free (sorted);
      return FALSE;
    }
  sorted->question.percentiles = KVS_PERCENTILES_EXACT;
  sorted->is_sorted = kvs_table_view_get_order (priv->view, &sorted->column, &sorted->reverse);
  *export = (KvsExport){ write_answer, sorted, question_free };
  return TRUE;
}

/* Rows */

/* For a moment after the view has been renewed, the rows lead nowhere. */
static gboolean
is_outdated (gpointer self)
{
  return get_private (self)->trace != kvs_view_state_get_trace (kvs_tab_get_state (self));
}

const KvsLink *
kvs_query_tab_get_chosen (gpointer self)
{
  KvsTableView *view = get_private (self)->view;
  int row = kvs_table_view_get_chosen_row (view);

  return row < 0 || is_outdated (self)
             ? NULL
             : kvs_table_get_row_data (kvs_table_view_get_table (view), (guint) row);
}

static void
on_row_chosen (KvsQueryTab *self)
{
  KvsQueryTabPrivate *priv = get_private (self);
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (self));
  const KvsLink *link;
  KvsQuery *highlight = NULL;

  if (!KVS_QUERY_TAB_GET_CLASS (self)->highlights)
    return;
  link = kvs_query_tab_get_chosen (self);
  if (!link && !priv->is_highlighting)
    return;
  if (link)
    {
      KvsQuestion *question = g_new0 (KvsQuestion, 1);

      highlight = kvs_query_new (kvs_view_state_get_trace (state));
      if (!KVS_QUERY_TAB_GET_CLASS (self)->make_question (self, question))
        highlight->kind = question->query->kind;
      kvs_query_narrow (highlight, &link->key);
      question_free (question);
    }
  priv->is_highlighting = link != NULL;
  priv->is_changing_highlight = TRUE;
  kvs_view_state_take_highlight (state, highlight);
  priv->is_changing_highlight = FALSE;
}

static void
forget_table (KvsQueryTab *self)
{
  KvsQueryTabPrivate *priv = get_private (self);
  KvsTrace *trace = kvs_view_state_get_trace (kvs_tab_get_state (KVS_TAB (self)));

  priv->is_highlighting = FALSE;
  kvs_worker_cancel (priv->worker);
  kvs_table_view_set_message (priv->view, "");
  if (kvs_table_view_shows_reasons (priv->view))
    kvs_table_view_show_reasons (priv->view, trace);
  kvs_free_in_background (priv->trace, (GDestroyNotify) kvs_trace_unref);
  priv->trace = kvs_trace_ref (trace);
}

static void
on_state_changed (KvsQueryTab *self, KvsChange changes)
{
  KvsQueryTabPrivate *priv = get_private (self);

  /* A tab that is out of sight must not keep an old snapshot alive. */
  if ((changes & KVS_CHANGE_TRACE) && !gtk_widget_get_mapped (GTK_WIDGET (self)))
    forget_table (self);
  if (changes & KVS_CHANGE_TRACE)
    return;
  if (!(changes & KVS_CHANGE_HIGHLIGHT) || !priv->is_highlighting || priv->is_changing_highlight)
    return;
  priv->is_highlighting = FALSE;
  kvs_table_view_choose_row (priv->view, -1);
}

static void
on_row_activated (KvsQueryTab *self, guint row, int column)
{
  const KvsQueryTabClass *klass = KVS_QUERY_TAB_GET_CLASS (self);
  g_autoptr (KvsTable) table = kvs_table_ref (kvs_table_view_get_table (get_private (self)->view));
  const KvsLink *link = kvs_table_get_row_data (table, row);

  if (is_outdated (self))
    return;
  if (column < 0 && klass->row_activated)
    klass->row_activated (self, link);
  else if (link && link->has_longest)
    kvs_view_state_visit_span (kvs_tab_get_state (KVS_TAB (self)), link->longest);
}

/* After a click on the tab, the keys are for the table and the timeline, not for the first tool. */
static gboolean
kvs_query_tab_focus (GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *view = GTK_WIDGET (get_private (widget)->view);

  if (!gtk_widget_get_focus_child (widget) &&
      !gtk_window_get_focus_visible (GTK_WINDOW (gtk_widget_get_root (widget))) &&
      gtk_widget_grab_focus (view))
    return TRUE;
  return GTK_WIDGET_CLASS (kvs_query_tab_parent_class)->focus (widget, direction);
}

static void
kvs_query_tab_map (GtkWidget *widget)
{
  const KvsQueryTabPrivate *priv = get_private (widget);

  GTK_WIDGET_CLASS (kvs_query_tab_parent_class)->map (widget);
  if (priv->has_report)
    kvs_view_state_set_report (kvs_tab_get_state (KVS_TAB (widget)), priv->report);
}

static void
kvs_query_tab_constructed (GObject *object)
{
  G_OBJECT_CLASS (kvs_query_tab_parent_class)->constructed (object);
  get_private (object)->trace =
      kvs_trace_ref (kvs_view_state_get_trace (kvs_tab_get_state (KVS_TAB (object))));
  g_signal_connect_object (kvs_tab_get_state (KVS_TAB (object)), "changed",
                           G_CALLBACK (on_state_changed), object, G_CONNECT_SWAPPED);
}

static void
kvs_query_tab_dispose (GObject *object)
{
  KvsQueryTabPrivate *priv = get_private (object);

  g_clear_pointer (&priv->worker, kvs_worker_free);
  G_OBJECT_CLASS (kvs_query_tab_parent_class)->dispose (object);
  g_clear_pointer (&priv->trace, kvs_trace_unref);
}

static void
kvs_query_tab_class_init (KvsQueryTabClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = kvs_query_tab_constructed;
  G_OBJECT_CLASS (klass)->dispose = kvs_query_tab_dispose;
  GTK_WIDGET_CLASS (klass)->focus = kvs_query_tab_focus;
  GTK_WIDGET_CLASS (klass)->map = kvs_query_tab_map;
  KVS_TAB_CLASS (klass)->update = kvs_query_tab_update;
  KVS_TAB_CLASS (klass)->get_export = kvs_query_tab_get_export;
  klass->depends_on = KVS_CHANGE_QUERY;
}

static void
kvs_query_tab_init (KvsQueryTab *self)
{
  KvsQueryTabPrivate *priv = get_private (self);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *table_row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  priv->worker = kvs_worker_new (self);
  priv->toolbar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  gtk_widget_add_css_class (priv->toolbar, "tab-tools");
  priv->summary = g_object_new (GTK_TYPE_LABEL, "name", "summary", "hexpand", TRUE, "xalign", 1.0f,
                                "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_widget_set_css_classes (priv->summary, (const char *[]){ "dim-label", "numeric", NULL });
  g_object_bind_property (priv->summary, "label", priv->summary, "tooltip-text", G_BINDING_DEFAULT);
  gtk_box_append (GTK_BOX (priv->toolbar), priv->summary);
  priv->remark = g_object_new (GTK_TYPE_LABEL, "name", "remark", "xalign", 0.0f, "ellipsize",
                               PANGO_ELLIPSIZE_END, "visible", FALSE, NULL);
  gtk_widget_add_css_class (priv->remark, "tab-remark");
  g_object_bind_property (priv->remark, "label", priv->remark, "tooltip-text", G_BINDING_DEFAULT);
  priv->view = KVS_TABLE_VIEW (kvs_table_view_new ());
  g_signal_connect_swapped (priv->view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (priv->view, "row-activated", G_CALLBACK (on_row_activated), self);

  gtk_box_append (GTK_BOX (box), priv->toolbar);
  gtk_box_append (GTK_BOX (box), priv->remark);
  gtk_box_append (GTK_BOX (table_row), GTK_WIDGET (priv->view));
  gtk_box_append (GTK_BOX (box), table_row);
  adw_bin_set_child (ADW_BIN (self), box);
}

KvsTableView *
kvs_query_tab_get_view (gpointer self)
{
  return get_private (self)->view;
}

gpointer
kvs_query_tab_add_tool (gpointer self, gpointer widget)
{
  const KvsQueryTabPrivate *priv = get_private (self);

  gtk_widget_insert_before (widget, priv->toolbar, priv->summary);
  return widget;
}

gpointer
kvs_query_tab_add_beside_table (gpointer self, gpointer widget)
{
  gtk_box_append (GTK_BOX (gtk_widget_get_parent (GTK_WIDGET (get_private (self)->view))), widget);
  return widget;
}

GtkDropDown *
kvs_query_tab_add_grouping (gpointer self, guint report, KvsBy by)
{
  GtkLabel *label = kvs_query_tab_add_tool (self, gtk_label_new_with_mnemonic (_ ("_Group by")));
  GtkDropDown *choice = kvs_query_tab_add_tool (self, kvs_grouping_choice_new ());

  g_object_bind_property (choice, "visible", label, "visible", G_BINDING_DEFAULT);
  gtk_label_set_mnemonic_widget (label, GTK_WIDGET (choice));
  kvs_set_accessible_label (choice, gtk_label_get_text (label));
  kvs_grouping_choice_offer (choice, kvs_view_state_get_trace (kvs_tab_get_state (self)), report);
  kvs_grouping_choice_set (choice, by);
  g_signal_connect_swapped (choice, "notify::selected", G_CALLBACK (kvs_query_tab_refresh), self);
  return choice;
}

void
kvs_query_tab_add_report_choice (gpointer self)
{
  kvs_query_tab_add_tool (self, kvs_report_choice_new (kvs_tab_get_state (self)));
}

void
kvs_query_tab_set_report (gpointer self, guint report)
{
  get_private (self)->has_report = TRUE;
  get_private (self)->report = report;
}
