#include "base/text.h"
#include "output/tables.h"
#include "ui/analysis.h"
#include "ui/sidebar/sidebar.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/tabs/tabs.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MAX_PREEMPTORS 4

#define KVS_TYPE_EXIT_PANE (kvs_exit_pane_get_type ())
G_DECLARE_FINAL_TYPE (KvsExitPane, kvs_exit_pane, KVS, EXIT_PANE, KvsTab)

struct _KvsExitPane
{
  KvsTab parent_instance;

  GtkWidget *placeholder;
  GtkWidget *details;
  AdwBin *swatch;
  GtkLabel *title;
  AdwBin *facts;
  AdwBin *parts;
  AdwBin *preemptors;

  KvsWorker *worker;
  KvsSpanDetails exit;
};

G_DEFINE_FINAL_TYPE (KvsExitPane, kvs_exit_pane, KVS_TYPE_TAB)

/* A grid that grows by rows. */
typedef struct
{
  GtkGrid *grid;
  int n_rows;
} Rows;

static Rows
begin_rows (AdwBin *place)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", 10, NULL);

  adw_bin_set_child (place, GTK_WIDGET (grid));
  return (Rows){ grid };
}

static GtkWidget *
create_label (const char *text, const char *css_class, gboolean wraps)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "yalign", 0.0f, "wrap", wraps,
                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", wraps, NULL);

  gtk_widget_add_css_class (label, css_class);
  return label;
}

static void
add_across (Rows *rows, GtkWidget *widget)
{
  gtk_grid_attach (rows->grid, widget, 0, rows->n_rows++, 3, 1);
}

static void
add_heading (Rows *rows, const char *text)
{
  GtkWidget *label = create_label (text, "heading", TRUE);

  gtk_widget_set_margin_top (label, 6);
  add_across (rows, label);
}

/* Takes @value, and leaves out one that is NULL. */
static void
add_fact (Rows *rows, const char *title, char *value)
{
  g_autofree char *taken = value;
  g_autofree char *safe = taken ? kvs_text_for_display (taken) : NULL;
  GtkWidget *label;

  if (!safe)
    return;
  label = create_label (safe, "numeric", TRUE);
  gtk_label_set_selectable (GTK_LABEL (label), TRUE);
  gtk_grid_attach (rows->grid, create_label (title, "dim-label", FALSE), 0, rows->n_rows, 1, 1);
  gtk_grid_attach (rows->grid, label, 1, rows->n_rows++, 2, 1);
}

static void
add_amount (KvsExitPane *self, Rows *rows, GtkWidget *name, guint64 time)
{
  const KvsTrace *trace = kvs_view_state_get_trace (kvs_tab_get_state (KVS_TAB (self)));
  g_autofree char *duration = kvs_describe_duration (trace, time);
  g_autofree char *share =
      kvs_describe_share ((double) time / (double) MAX (self->exit.duration, 1));
  GtkWidget *cells[] = { name, create_label (duration, "numeric", FALSE),
                         create_label (share, "dim-label", FALSE) };

  gtk_widget_set_hexpand (name, TRUE);
  gtk_widget_set_halign (cells[1], GTK_ALIGN_END);
  gtk_label_set_xalign (GTK_LABEL (cells[2]), 1);
  gtk_label_set_width_chars (GTK_LABEL (cells[2]), 5);
  for (int i = 0; i < 3; i++)
    gtk_grid_attach (rows->grid, cells[i], i, rows->n_rows, 1, 1);
  rows->n_rows++;
}

static void
show_facts (KvsExitPane *self, const KvsQuery *filter, KvsSpanRef ref)
{
  const KvsTrace *trace = filter->trace;
  const KvsSpanDetails *exit = &self->exit;
  Rows rows = begin_rows (self->facts);
  GString *thread = g_string_new (NULL);

  if (!exit->is_timed)
    add_across (
        &rows, create_label (
                   _ ("The entry that ended this exit was not recorded, so its length is unknown."),
                   "warning", TRUE));
  if (exit->class->is_doubtful)
    add_across (&rows, create_label (_ ("Other events contradict the length of this exit. Events "
                                        "are probably missing from the trace."),
                                     "warning", TRUE));
  add_fact (&rows, _ ("Reason"), g_strdup (exit->reason->description.label));
  if (exit->detail)
    add_fact (&rows, _ ("Detail"),
              kvs_describe_term (exit->detail->description.name,
                                 kvs_names_get_label (filter->names, exit->detail)));
  add_fact (&rows, _ ("Start"), kvs_describe_time (trace, exit->start));
  kvs_add_phrase (thread, kvs_describe_lane (trace, ref.owner));
  if (exit->cpu != KVS_UNKNOWN)
    kvs_add_phrase (thread, g_strdup_printf (_ ("host CPU %d"), exit->cpu));
  add_fact (&rows, _ ("Where"), g_string_free (thread, FALSE));
  if (exit->pc != KVS_ABSENT)
    {
      add_fact (&rows, _ ("Address"), g_strdup_printf ("0x%" PRIx64, exit->pc));
      add_fact (&rows, _ ("Symbol"), kvs_names_get_symbol (filter->names, exit->pc));
    }
}

static void
draw_parts (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const KvsSpanDetails *exit = &((KvsExitPane *) data)->exit;
  double x = 0;

  for (KvsPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    {
      double length = width * (double) exit->parts[part] / (double) MAX (exit->duration, 1);

      kvs_set_source_color (cr, kvs_get_current_palette ()->parts[part], 1);
      cairo_rectangle (cr, (int) x, 0, width, height);
      cairo_fill (cr);
      x += length;
    }
}

static void
show_parts (KvsExitPane *self, const KvsTrace *trace)
{
  g_autofree char *missing = kvs_describe_missing_parts (trace);
  Rows rows = begin_rows (self->parts);
  GtkWidget *bar;

  if (!self->exit.is_timed)
    return;
  add_heading (&rows, _ ("Where Its Time Went"));
  if (kvs_trace_get_info (trace)->has_part[KVS_PART_KVM])
    {
      bar = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", 12, "css-name", "partsbar",
                          "overflow", GTK_OVERFLOW_HIDDEN, "accessible-role",
                          GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
      gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (bar), draw_parts, self, NULL);
      kvs_redraw_on_style_change (bar);
      add_across (&rows, bar);
    }
  for (KvsPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    if (kvs_trace_get_info (trace)->has_part[part])
      add_amount (self, &rows, kvs_part_key_new (part), self->exit.parts[part]);
  if (missing)
    add_across (&rows, create_label (missing, "dim-label", TRUE));
}

static gpointer
find_preemptors (gpointer query, KvsJob *job, GError **error)
{
  return kvs_tabulate_preemptors (query, job, error);
}

static void
show_preemptors (gpointer owner, gpointer query, gpointer table, const GError *error)
{
  KvsExitPane *self = owner;
  Rows rows = begin_rows (self->preemptors);
  guint count = 0;

  /* The rest only delayed its waking. */
  while (table && count < kvs_table_get_n_rows (table) &&
         kvs_read_amount (table, count, "total_ns") > 0)
    count++;

  if (count > 0)
    add_heading (&rows, _ ("Who Preempted It"));
  for (guint row = 0; row < MIN (count, MAX_PREEMPTORS); row++)
    {
      g_autofree char *name =
          kvs_table_format_cell (table, row, (guint) kvs_table_find_column (table, "comm"));

      add_amount (self, &rows, create_label (name, "numeric", TRUE),
                  kvs_read_amount (table, row, "total_ns"));
    }
  if (count > MAX_PREEMPTORS)
    {
      g_autofree char *text =
          g_strdup_printf (ngettext ("Show All %u Task", "Show All %u Tasks", count), count);
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", text, "has-frame", FALSE, NULL);

      gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button),
                                               "view.show-tab::preemptors");
      add_across (&rows, button);
    }
}

static void
kvs_exit_pane_update (KvsTab *tab, KvsChange changes)
{
  static const KvsWork work = { find_preemptors, show_preemptors, (GDestroyNotify) kvs_query_free,
                                (GDestroyNotify) kvs_table_unref };
  KvsExitPane *self = KVS_EXIT_PANE (tab);
  KvsViewState *state = kvs_tab_get_state (tab);
  KvsTrace *trace = kvs_view_state_get_trace (state);
  g_autofree char *title = NULL, *description = NULL;
  KvsSpanRef ref;
  gboolean has_exit = kvs_view_state_get_exit (state, &ref);
  KvsSpanDetails brief;

  if (!(changes & (KVS_CHANGE_EXIT | KVS_CHANGE_FILTER)))
    return;
  gtk_widget_set_visible (self->details, has_exit);
  gtk_widget_set_visible (self->placeholder, !has_exit);
  if (!has_exit)
    return;

  self->exit = (KvsSpanDetails){ 0 };
  kvs_trace_get_details (trace, ref, &self->exit);
  brief = self->exit;
  brief.detail = NULL;
  title = kvs_describe_exit (trace, &brief);
  description = kvs_describe_exit (trace, &self->exit);
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->details),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  adw_bin_set_child (self->swatch, kvs_shade_swatch_new (kvs_reason_get_shade (self->exit.reason)));
  show_facts (self, kvs_view_state_get_filter (state), ref);
  show_parts (self, trace);
  adw_bin_set_child (self->preemptors, NULL);
  kvs_worker_start (self->worker, &work, kvs_query_for_exit (trace, ref));
}

static void
kvs_exit_pane_dispose (GObject *object)
{
  g_clear_pointer (&KVS_EXIT_PANE (object)->worker, kvs_worker_free);
  G_OBJECT_CLASS (kvs_exit_pane_parent_class)->dispose (object);
}

static void
kvs_exit_pane_class_init (KvsExitPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_exit_pane_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_exit_pane_update;
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "sidebar/exit-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, placeholder);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, details);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, swatch);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, title);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, facts);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, parts);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, preemptors);
}

static void
kvs_exit_pane_init (KvsExitPane *self)
{
  self->worker = kvs_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}

KvsTab *
kvs_exit_pane_new (KvsDocument *document, KvsViewState *state)
{
  KvsExitPane *self = g_object_new (KVS_TYPE_EXIT_PANE, "state", state, NULL);

  for (guint i = 0; i < document->analysis_results->len; i++)
    {
      const KvsAnalysisResult *result =
          &g_array_index (document->analysis_results, KvsAnalysisResult, i);

      if (kvs_analysis_for_result (result)->create_details)
        gtk_box_append (GTK_BOX (self->details),
                        kvs_analysis_for_result (result)->create_details (result->data, state));
    }
  return KVS_TAB (self);
}
