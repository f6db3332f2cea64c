#include "output/tables.h"
#include "ui/sidebar/distribution.h"
#include "ui/sidebar/histogram-chart.h"
#include "ui/sidebar/sidebar.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/tabs/tab-export.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define KVS_TYPE_HISTOGRAM_PANE (kvs_histogram_pane_get_type ())
G_DECLARE_FINAL_TYPE (KvsHistogramPane, kvs_histogram_pane, KVS, HISTOGRAM_PANE, KvsTab)

struct _KvsHistogramPane
{
  KvsTab parent_instance;

  GtkLabel *subject;
  AdwBin *chart;
  GtkLabel *percentiles;
  KvsWorker *worker;
  GtkWidget *enlarge_button;
  KvsTable *table;
  gboolean is_large;
};

G_DEFINE_FINAL_TYPE (KvsHistogramPane, kvs_histogram_pane, KVS_TYPE_TAB)

static gpointer
find_distribution (gpointer query, KvsJob *job, GError **error)
{
  g_autofree KvsDistribution *found = g_new (KvsDistribution, 1);

  return kvs_distribution_find (found, query, job, error) ? g_steal_pointer (&found) : NULL;
}

static KvsShade
find_shade (const KvsQuery *query)
{
  if (kvs_group_key_has (&query->key, KVS_BY_REASON) && query->key.reason != KVS_NO_SUCH_TERM)
    return kvs_reason_get_shade (kvs_trace_get_term (query->trace, query->key.reason));
  for (guint i = 1; query->reason && i <= kvs_trace_count_reasons (query->trace); i++)
    if (g_str_equal (query->reason, kvs_trace_get_term (query->trace, i)->description.name))
      return kvs_reason_get_shade (kvs_trace_get_term (query->trace, i));
  return KVS_SHADE_NONE;
}

static char *
describe_subject (KvsViewState *state, const KvsQuery *query)
{
  const KvsQuery *highlight = kvs_view_state_get_highlight (state);
  GString *text = g_string_new (NULL);

  if (query->kind != KVS_KIND_EXITS)
    kvs_add_phrase (text, g_strdup (kvs_get_report_title (query->trace, query->kind)));
  if (highlight)
    kvs_add_phrase (text, kvs_describe_highlight (highlight));
  else if (query->kind == KVS_KIND_EXITS)
    g_string_append (text, query->no_idle ? _ ("without idle exits") : _ ("with idle exits"));
  return g_string_free (text, FALSE);
}

static void
show_distribution (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  static const KvsDistribution nothing;
  KvsHistogramPane *self = owner;
  const KvsQuery *query = input;
  const KvsDistribution *found = result ? result : &nothing;
  g_autofree char *subject = describe_subject (kvs_tab_get_state (owner), query);
  g_autofree char *percentiles = kvs_distribution_describe (found, query->trace, self->is_large);

  gtk_label_set_text (self->subject, subject);
  gtk_label_set_text (self->percentiles, percentiles);
  kvs_histogram_chart_set (KVS_HISTOGRAM_CHART (adw_bin_get_child (self->chart)), &found->histogram,
                           NULL, find_shade (query));
  g_clear_pointer (&self->table, kvs_table_unref);
  self->table = kvs_histogram_to_table (&found->histogram, kvs_trace_is_in_ticks (query->trace));
}

static void
kvs_histogram_pane_update (KvsTab *tab, KvsChange changes)
{
  static const KvsWork work = { find_distribution, show_distribution,
                                (GDestroyNotify) kvs_query_free, g_free };
  KvsQuery *query;

  if (!(changes & KVS_CHANGE_HIGHLIGHT_QUERY))
    return;
  query = kvs_view_state_make_highlight_query (kvs_tab_get_state (tab));
  kvs_worker_start (KVS_HISTOGRAM_PANE (tab)->worker, &work, query);
}

static gboolean
kvs_histogram_pane_get_export (KvsTab *tab, KvsExport *export)
{
  return kvs_export_init_for_table (export, KVS_HISTOGRAM_PANE (tab)->table);
}

static void
on_export (GtkWidget *widget, const char *action, GVariant *parameter)
{
  kvs_export_tab (KVS_TAB (widget));
}

static void
on_copy (GtkWidget *widget, const char *action, GVariant *parameter)
{
  kvs_copy_tab (KVS_TAB (widget));
}

static void
list_exits (GtkWidget *chart)
{
  gtk_widget_activate_action (chart, "view.show-tab", "s", "slowest");
}

static void
kvs_histogram_pane_dispose (GObject *object)
{
  KvsHistogramPane *self = KVS_HISTOGRAM_PANE (object);

  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->table, kvs_table_unref);
  G_OBJECT_CLASS (kvs_histogram_pane_parent_class)->dispose (object);
}

static void
kvs_histogram_pane_class_init (KvsHistogramPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_histogram_pane_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_histogram_pane_update;
  KVS_TAB_CLASS (klass)->get_export = kvs_histogram_pane_get_export;
  gtk_widget_class_install_action (widget_class, "histogram.export", NULL, on_export);
  gtk_widget_class_install_action (widget_class, "histogram.copy", NULL, on_copy);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               KVS_RESOURCES "sidebar/histogram-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsHistogramPane, subject);
  gtk_widget_class_bind_template_child (widget_class, KvsHistogramPane, chart);
  gtk_widget_class_bind_template_child (widget_class, KvsHistogramPane, percentiles);
  gtk_widget_class_bind_template_child (widget_class, KvsHistogramPane, enlarge_button);
}

static void
kvs_histogram_pane_init (KvsHistogramPane *self)
{
  self->worker = kvs_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}

static KvsHistogramPane *
create_pane (KvsViewState *state)
{
  KvsHistogramPane *self = g_object_new (KVS_TYPE_HISTOGRAM_PANE, "state", state, "name",
                                         "histogram", "title", _ ("Histogram"), NULL);
  KvsHistogramChart *chart = kvs_histogram_chart_new (state);

  g_signal_connect (chart, "durations-chosen", G_CALLBACK (list_exits), NULL);
  adw_bin_set_child (self->chart, GTK_WIDGET (chart));
  return self;
}

KvsTab *
kvs_histogram_pane_new (KvsViewState *state)
{
  return KVS_TAB (create_pane (state));
}

KvsTab *
kvs_histogram_tab_new (KvsViewState *state)
{
  KvsHistogramPane *self = create_pane (state);

  self->is_large = TRUE;
  gtk_widget_hide (self->enlarge_button);
  gtk_widget_set_vexpand (GTK_WIDGET (self->chart), TRUE);
  return KVS_TAB (self);
}
