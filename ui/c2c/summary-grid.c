#include "ui/c2c/summary-grid.h"

#include "analyses/c2c/summary.h"

#include <glib/gi18n.h>

/* A group that would begin below this row begins the next column. */
#define LAST_START 12

static GtkWidget *
make_label (const char *text, float alignment, const char *style, gboolean is_spaced)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", (double) alignment,
                                   "margin-top", is_spaced ? 12 : 0, NULL);

  gtk_widget_add_css_class (label, "numeric");
  if (style)
    gtk_widget_add_css_class (label, style);
  return label;
}

GtkWidget *
kvs_summary_grid_new (const KvsTable *summary)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 30, "margin-start", 12, "margin-end", 12,
                                 "margin-top", 9, "margin-bottom", 9, NULL);
  GtkGrid *grid = NULL;

  for (guint i = 0, row = 0; i < kvs_table_get_n_columns (summary); i++, row++)
    {
      const KvsColumn *column = kvs_table_get_column (summary, i);
      const KvsCell *cell = kvs_table_get_cell (summary, 0, i);
      gboolean is_heading = kvs_summary_is_heading (column);
      gboolean is_zero = cell->state != KVS_CELL_SET ||
                         (column->type == KVS_COLUMN_COUNT ? cell->integer == 0 : cell->real == 0);
      const char *style = is_zero ? "dim-label" : NULL;
      g_autofree char *value = kvs_table_format_cell (summary, 0, i);

      if (!grid || (is_heading && row > LAST_START))
        {
          grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 2, NULL);
          gtk_box_append (GTK_BOX (box), GTK_WIDGET (grid));
          row = 0;
        }
      if (is_heading)
        style = "heading";
      gtk_grid_attach (grid, make_label (_ (column->title), 0, style, is_heading && row), 0, row, 1,
                       1);
      gtk_grid_attach (grid, make_label (value, 1, style, is_heading && row), 1, row, 1, 1);
    }
  /* A popover that cannot shrink does not open on a low screen. */
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", box, "hscrollbar-policy",
                       GTK_POLICY_NEVER, "propagate-natural-height", TRUE, NULL);
}
