#include "ui/events/event-row.h"

#include "analyses/events/describe.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define MAX_NAME_WIDTH 24
#define COMM_WIDTH 14
/* Longer text is cut, since Pango is slow to lay it out. Exports and copies have all of it. */
#define MAX_TEXT_LENGTH 1000

void
kvs_event_row_measure_columns (const KvsWorkspace *workspace, guint widths[KVS_N_EVENT_CELLS])
{
  const KvsTrace *trace = kvs_workspace_get_trace (workspace, 0);
  g_autofree char *last_time =
      kvs_format_time (kvs_trace_get_recording (trace)->last_time, kvs_trace_is_in_ticks (trace));
  g_autoptr (GPtrArray) names = kvs_events_get_names (workspace);
  guint name_width = 0;

  for (guint i = 0; i < names->len; i++)
    name_width = MAX (name_width, strlen (names->pdata[i]));
  widths[KVS_EVENT_COLUMN_TIME] = strlen (last_time);
  widths[KVS_EVENT_COLUMN_CPU] = 4;
  widths[KVS_EVENT_COLUMN_TID] = 7;
  widths[KVS_EVENT_COLUMN_COMM] =
      kvs_workspace_count_traces (workspace) > 1 ? 2 * COMM_WIDTH : COMM_WIDTH;
  widths[KVS_EVENT_COLUMN_NAME] = MIN (name_width, MAX_NAME_WIDTH);
  widths[KVS_EVENT_COLUMN_TEXT] = 0;
  for (guint i = 0; i < KVS_N_EVENT_CELLS; i++)
    widths[i] = MAX (widths[i], kvs_text_width (_ (kvs_event_columns[i].title)));
}

static GtkWidget *
create_row (const guint *widths, const char *style, GtkAccessibleRole cell_role)
{
  GtkWidget *row = g_object_new (GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_ROW, NULL);

  gtk_widget_add_css_class (row, style);
  for (guint i = 0; i < KVS_N_EVENT_CELLS; i++)
    {
      gboolean is_number = kvs_event_columns[i].type != KVS_COLUMN_TEXT;
      GtkWidget *cell = g_object_new (GTK_TYPE_INSCRIPTION, "accessible-role", cell_role,
                                      "min-chars", widths[i], "xalign", is_number ? 1.0 : 0.0,
                                      "text-overflow", GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                                      "hexpand", i == KVS_EVENT_COLUMN_TEXT, NULL);

      if (is_number)
        gtk_widget_add_css_class (cell, "numeric");
      gtk_box_append (GTK_BOX (row), cell);
    }
  return row;
}

GtkWidget *
kvs_event_row_new (const guint widths[KVS_N_EVENT_CELLS])
{
  return create_row (widths, "event-row", GTK_ACCESSIBLE_ROLE_GRID_CELL);
}

GtkWidget *
kvs_event_row_new_heading (const guint widths[KVS_N_EVENT_CELLS])
{
  GtkWidget *row = create_row (widths, "event-heading", GTK_ACCESSIBLE_ROLE_COLUMN_HEADER);
  GtkWidget *cell = gtk_widget_get_first_child (row);
  g_autoptr (PangoAttrList) bold = pango_attr_list_new ();

  /* Bold text in CSS would make these cells wider than those below. */
  pango_attr_list_insert (bold, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  for (guint i = 0; cell; i++, cell = gtk_widget_get_next_sibling (cell))
    {
      gtk_inscription_set_attributes (GTK_INSCRIPTION (cell), bold);
      gtk_inscription_set_text (GTK_INSCRIPTION (cell), _ (kvs_event_columns[i].title));
      kvs_set_accessible_label (cell, _ (kvs_event_columns[i].title));
    }
  return row;
}

/* Returns the width that shows the last cell's text in full. */
static int
measure_row (GtkWidget *row)
{
  GtkWidget *cell = gtk_widget_get_last_child (row);
  g_autoptr (PangoLayout) layout =
      gtk_widget_create_pango_layout (cell, gtk_inscription_get_text (GTK_INSCRIPTION (cell)));
  int row_width, text_width;

  gtk_widget_measure (row, GTK_ORIENTATION_HORIZONTAL, -1, &row_width, NULL, NULL, NULL);
  pango_layout_get_pixel_size (layout, &text_width, NULL);
  return row_width + text_width;
}

static char *
format_cell (const KvsTable *table, guint row, KvsEventColumn column)
{
  g_autofree char *text = kvs_table_format_cell (table, row, column), *guest = NULL;

  if (column != KVS_EVENT_COLUMN_COMM || !kvs_events_is_guest_row (table, row))
    return g_steal_pointer (&text);
  guest = kvs_table_format_cell (table, row, KVS_EVENT_COLUMN_GUEST);
  /* Translators: a task, and the name of its guest. */
  return g_strdup_printf (_ ("%s in %s"), text, guest);
}

int
kvs_event_row_show (GtkWidget *widget, const KvsTable *table, guint row, guint64 number)
{
  g_autoptr (GString) line = g_string_new (NULL);
  GtkWidget *cell = gtk_widget_get_first_child (widget);
  gboolean text_is_new = FALSE;

  for (guint i = 0; cell; i++, cell = gtk_widget_get_next_sibling (cell))
    {
      g_autofree char *text = format_cell (table, row, i);

      if (g_utf8_strlen (text, -1) > MAX_TEXT_LENGTH)
        memset (g_utf8_offset_to_pointer (text, MAX_TEXT_LENGTH), 0, 1);
      g_string_append_printf (line, "%s%s", i > 0 ? ", " : "", text);
      text_is_new = g_strcmp0 (text, gtk_inscription_get_text (GTK_INSCRIPTION (cell))) != 0;
      if (text_is_new)
        {
          gtk_inscription_set_text (GTK_INSCRIPTION (cell), text);
          kvs_set_accessible_label (cell, text);
        }
    }
  (kvs_events_is_guest_row (table, row) ? gtk_widget_add_css_class
                                        : gtk_widget_remove_css_class) (widget, "guest-event");
  kvs_set_accessible_label (widget, line->str);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_RELATION_ROW_INDEX,
                                  (int) MIN (number + 1, G_MAXINT), -1);
  return text_is_new ? measure_row (widget) : 0;
}

void
kvs_event_row_set_selected (GtkWidget *widget, gboolean selected)
{
  if (selected)
    gtk_widget_set_state_flags (widget, GTK_STATE_FLAG_SELECTED, FALSE);
  else
    gtk_widget_unset_state_flags (widget, GTK_STATE_FLAG_SELECTED);
  gtk_accessible_update_state (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_STATE_SELECTED, selected,
                               -1);
}
