#include "ui/tabs/compare-charts.h"

#include "query/compare.h"
#include "ui/sidebar/distribution.h"
#include "ui/sidebar/histogram-chart.h"
#include "ui/state/worker.h"

#include <glib/gi18n.h>

struct _KvsCompareCharts
{
  GtkBox parent_instance;

  KvsWorker *worker;
  KvsHistogramChart *charts[KVS_N_SIDES];
  GtkLabel *captions[KVS_N_SIDES];
};

G_DEFINE_FINAL_TYPE (KvsCompareCharts, kvs_compare_charts, GTK_TYPE_BOX)

static gpointer
find_distributions (gpointer input, KvsJob *job, GError **error)
{
  const GPtrArray *queries = input;
  g_autofree KvsDistribution *sides = g_new (KvsDistribution, KVS_N_SIDES);

  for (guint side = 0; side < KVS_N_SIDES; side++)
    if (!kvs_distribution_find (&sides[side], queries->pdata[side], job, error))
      return NULL;
  return g_steal_pointer (&sides);
}

/* The table beside the charts shows the same error. */
static void
show_distributions (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsCompareCharts *self = owner;
  const GPtrArray *queries = input;
  const KvsDistribution *sides = result;

  gtk_widget_set_visible (owner, sides != NULL);
  for (guint side = 0; sides && side < KVS_N_SIDES; side++)
    {
      const KvsQuery *query = queries->pdata[side];
      g_autofree char *figures = kvs_distribution_describe (&sides[side], query->trace, FALSE);
      g_autofree char *caption =
          g_strdup_printf (side == KVS_BEFORE ? _ ("Before: %s") : _ ("After: %s"), figures);

      gtk_label_set_text (self->captions[side], caption);
      kvs_histogram_chart_set (self->charts[side], &sides[side].histogram, &sides[!side].histogram,
                               side == KVS_BEFORE ? KVS_SHADE_OTHER : KVS_SHADE_NONE);
    }
}

static void
kvs_compare_charts_dispose (GObject *object)
{
  g_clear_pointer (&KVS_COMPARE_CHARTS (object)->worker, kvs_worker_free);
  G_OBJECT_CLASS (kvs_compare_charts_parent_class)->dispose (object);
}

static void
kvs_compare_charts_class_init (KvsCompareChartsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kvs_compare_charts_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "comparecharts");
}

static void
kvs_compare_charts_init (KvsCompareCharts *self)
{
  self->worker = kvs_worker_new (self);
}

KvsCompareCharts *
kvs_compare_charts_new (KvsViewState *state)
{
  KvsCompareCharts *self = g_object_new (KVS_TYPE_COMPARE_CHARTS, "orientation",
                                         GTK_ORIENTATION_VERTICAL, "visible", FALSE, NULL);

  for (guint side = 0; side < KVS_N_SIDES; side++)
    {
      self->captions[side] = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0f, "ellipsize",
                                           PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);
      gtk_widget_set_css_classes (GTK_WIDGET (self->captions[side]),
                                  (const char *[]){ "caption", "numeric", NULL });
      self->charts[side] = kvs_histogram_chart_new (state);
      gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->captions[side]));
      gtk_box_append (GTK_BOX (self), g_object_new (ADW_TYPE_BIN, "child", self->charts[side],
                                                    "vexpand", TRUE, NULL));
    }
  return self;
}

void
kvs_compare_charts_show (KvsCompareCharts *self, KvsQuery *before, KvsQuery *after)
{
  static const KvsWork work = {
    .run = find_distributions,
    .done = show_distributions,
    .free_input = (GDestroyNotify) g_ptr_array_unref,
    .free_result = g_free,
  };
  GPtrArray *queries = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_query_free);

  g_ptr_array_add (queries, before);
  g_ptr_array_add (queries, after);
  kvs_worker_start (self->worker, &work, queries);
}

void
kvs_compare_charts_hide (KvsCompareCharts *self)
{
  kvs_worker_cancel (self->worker);
  gtk_widget_hide (GTK_WIDGET (self));
}
