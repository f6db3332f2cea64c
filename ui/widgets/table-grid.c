#include "ui/widgets/table-grid.h"

#include "ui/widgets/table-row.h"

#include <glib/gi18n.h>

#define ROW_PADDING 4

struct _KvsTableGrid
{
  KvsScrollArea parent_instance;

  KvsTableLayout layout;
  GPtrArray *headings; /* buttons, by shown column */
  GtkWidget *heading_line;
  GtkWidget *more_button; /* It shows the columns that do not fit, or leaves them out again. */

  int chosen;

  /* From the last allocation. */
  int heading_height;
  int row_height;
  double scroll_y;
};

G_DEFINE_FINAL_TYPE (KvsTableGrid, kvs_table_grid, KVS_TYPE_SCROLL_AREA)

enum
{
  HEADING_CLICKED,
  ROW_CLICKED,
  ROW_ACTIVATED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static int
get_n_rows (const KvsTableGrid *self)
{
  return self->layout.table ? (int) kvs_table_get_n_rows (self->layout.table) : 0;
}

static void
unbind_rows (KvsTableGrid *self)
{
  const GPtrArray *rows = kvs_scroll_area_get_rows (self, 0);

  for (guint i = 0; i < rows->len; i++)
    kvs_table_row_bind (rows->pdata[i], -1);
}

static void
measure_headings (KvsTableGrid *self)
{
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");

  pango_layout_get_pixel_size (text, NULL, &self->row_height);
  self->row_height += 2 * ROW_PADDING;
  self->heading_height = self->row_height;
  for (guint i = 0; i < self->headings->len; i++)
    {
      KvsShownColumn *shown = kvs_table_layout_get (&self->layout, i);
      GtkRequisition size;

      gtk_widget_get_preferred_size (self->headings->pdata[i], NULL, &size);
      shown->least_width = MAX (shown->least_width, size.width);
      self->heading_height = MAX (self->heading_height, size.height);
    }
}

static GtkWidget *
kvs_table_grid_create_row (KvsScrollArea *area)
{
  return kvs_table_row_new (&KVS_TABLE_GRID (area)->layout);
}

static void
place_rows (KvsTableGrid *self, int width, int page)
{
  const GPtrArray *rows =
      kvs_scroll_area_get_rows (self, (guint) MIN (page / self->row_height + 2, get_n_rows (self)));
  int first = (int) (self->scroll_y / self->row_height);

  for (int row = first; row < first + (int) rows->len; row++)
    {
      KvsTableRow *widget = rows->pdata[(guint) row % rows->len];
      GdkRectangle area = { 0,
                            self->heading_height + (int) ((double) row * self->row_height -
                                                          (double) (gint64) self->scroll_y),
                            width, self->row_height };
      gboolean is_shown = row < get_n_rows (self) && area.y < self->heading_height + page;

      kvs_table_row_bind (widget, is_shown ? row : -1);
      kvs_table_row_set_chosen (widget, row == self->chosen);
      kvs_place_child (GTK_WIDGET (widget), is_shown ? &area : NULL);
      if (is_shown && row == self->chosen)
        kvs_announce_cursor (self, GTK_WIDGET (widget), kvs_table_row_get_label (widget));
    }
}

static void
place_headings (KvsTableGrid *self, int width, int button_width)
{
  const KvsTableLayout *layout = &self->layout;
  const int height = self->heading_height - 1;

  kvs_place_child (self->heading_line, &(GdkRectangle){ 0, 0, width, self->heading_height });
  kvs_place_child (self->more_button,
                   layout->is_too_wide
                       ? &(GdkRectangle){ width - button_width, 0, button_width, height }
                       : NULL);
  for (guint i = 0; i < self->headings->len; i++)
    {
      const KvsShownColumn *shown = kvs_table_layout_get (layout, i);
      const gboolean is_frozen = shown->x < layout->frozen_width;
      GdkRectangle area = { shown->x - (is_frozen ? 0 : layout->scroll_x), 0, shown->width,
                            height };
      const int covered =
          is_frozen || layout->frozen_width == 0 ? 0 : layout->frozen_width - area.x;

      /* A heading that is covered moves out of sight, where the keyboard can still reach it. */
      if (covered > shown->width - shown->least_width)
        area.x = -shown->width;
      else if (covered > 0)
        area = (GdkRectangle){ area.x + covered, 0, area.width - covered, height };
      kvs_place_child (self->headings->pdata[i], i < layout->n_fitted ? &area : NULL);
    }
}

static void
kvs_table_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KvsTableGrid *self = KVS_TABLE_GRID (widget);
  KvsTableLayout *layout = &self->layout;
  const KvsTableLayout earlier = *layout;
  GtkRequisition button;
  int page;

  measure_headings (self);
  gtk_widget_get_preferred_size (self->more_button, NULL, &button);
  page = MAX (0, height - self->heading_height);
  kvs_table_layout_fit (layout, width, button.width);
  layout->scroll_x =
      (int) kvs_scroll_area_configure (self, GTK_ORIENTATION_HORIZONTAL, layout->width, width);
  self->scroll_y = kvs_scroll_area_configure (self, GTK_ORIENTATION_VERTICAL,
                                              (double) get_n_rows (self) * self->row_height, page);
  if (layout->n_fitted != earlier.n_fitted || layout->scroll_x != earlier.scroll_x)
    unbind_rows (self);
  place_headings (self, width, button.width);
  place_rows (self, width, page);
}

/* Input */

/* -1 where there is none. */
static int
find_row (const KvsTableGrid *self, double y)
{
  double row = (y - self->heading_height + self->scroll_y) / MAX (self->row_height, 1);

  return y >= self->heading_height && row < get_n_rows (self) ? (int) row : -1;
}

/* The column of the link at a point, or -1. */
static int
find_link (const KvsTableGrid *self, double x, double y)
{
  const KvsShownColumn *shown = kvs_table_layout_find (&self->layout, x);
  int row = find_row (self, y);

  if (row < 0 || !shown || !shown->is_link)
    return -1;
  return kvs_table_get_cell (self->layout.table, (guint) row, (guint) shown->column)->state ==
                 KVS_CELL_SET
             ? shown->column
             : -1;
}

static void
on_pressed (KvsTableGrid *self, int n_presses, double x, double y, GtkEventController *gesture)
{
  gboolean toggles = gtk_event_controller_get_current_event_state (gesture) & GDK_CONTROL_MASK;
  int row = find_row (self, y), link = find_link (self, x, y);

  if (y < self->heading_height)
    return;
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (link >= 0)
    g_signal_emit (self, signals[ROW_ACTIVATED], 0, row, link);
  else if (n_presses == 2 && row >= 0)
    g_signal_emit (self, signals[ROW_ACTIVATED], 0, row, -1);
  else
    g_signal_emit (self, signals[ROW_CLICKED], 0, toggles && row == self->chosen ? -1 : row);
}

static void
on_motion (KvsTableGrid *self, double x, double y)
{
  gboolean is_link = find_link (self, x, y) >= 0;

  if (is_link != (gtk_widget_get_cursor (GTK_WIDGET (self)) != NULL))
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self), is_link ? "pointer" : NULL);
}

static int
get_first_link (const KvsTableGrid *self)
{
  for (guint i = 0; i < self->layout.columns->len; i++)
    if (kvs_table_layout_get (&self->layout, i)->is_link)
      return kvs_table_layout_get (&self->layout, i)->column;
  return -1;
}

static gboolean
on_key_pressed (KvsTableGrid *self, guint key, guint code, GdkModifierType modifiers)
{
  int page = MAX (1, gtk_widget_get_height (GTK_WIDGET (self)) / MAX (self->row_height, 1) - 2);
  int row = self->chosen;

  if (get_n_rows (self) == 0 || !gtk_widget_is_focus (GTK_WIDGET (self)) ||
      (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  switch (key)
    {
    case GDK_KEY_Up:
      row--;
      break;
    case GDK_KEY_Down:
      row++;
      break;
    case GDK_KEY_Page_Up:
      row -= page;
      break;
    case GDK_KEY_Page_Down:
      row += page;
      break;
    case GDK_KEY_Home:
      row = 0;
      break;
    case GDK_KEY_End:
      row = G_MAXINT;
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      if (row >= 0)
        g_signal_emit (self, signals[ROW_ACTIVATED], 0, row,
                       modifiers & GDK_SHIFT_MASK ? get_first_link (self) : -1);
      return TRUE;
    default:
      return FALSE;
    }
  row = CLAMP (row, 0, get_n_rows (self) - 1);
  kvs_table_grid_reveal_row (self, row);
  g_signal_emit (self, signals[ROW_CLICKED], 0, row);
  return TRUE;
}

static const KvsShownColumn *
get_heading_column (KvsTableGrid *self, GtkWidget *button)
{
  guint position = 0;

  g_ptr_array_find (self->headings, button, &position);
  return kvs_table_layout_get (&self->layout, position);
}

static void
on_heading_clicked (KvsTableGrid *self, GtkWidget *button)
{
  g_signal_emit (self, signals[HEADING_CLICKED], 0, get_heading_column (self, button)->column);
}

static void
on_heading_focused (KvsTableGrid *self, GtkEventController *controller)
{
  const KvsShownColumn *shown =
      get_heading_column (self, gtk_event_controller_get_widget (controller));

  kvs_scroll_area_reveal (self, GTK_ORIENTATION_HORIZONTAL, shown->x - self->layout.frozen_width,
                          shown->x + shown->width + gtk_widget_get_width (self->more_button));
}

/* Headings */

static GtkWidget *
create_heading (KvsTableGrid *self, const KvsShownColumn *shown)
{
  const char *title = shown->title;
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "focus-on-click", FALSE, "css-name", "tableheading", NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_box_append (GTK_BOX (box), gtk_label_new (title));
  gtk_box_append (GTK_BOX (box), gtk_image_new ());
  gtk_widget_set_halign (box, shown->is_text ? GTK_ALIGN_START : GTK_ALIGN_END);
  gtk_button_set_child (GTK_BUTTON (button), box);
  kvs_set_accessible_label (button, title);
  gtk_widget_set_can_target (button, shown->column != KVS_BAR_COLUMN);
  gtk_widget_set_can_focus (button, shown->column != KVS_BAR_COLUMN);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_heading_clicked), self);
  g_signal_connect_swapped (kvs_add_controller (button, gtk_event_controller_focus_new ()), "enter",
                            G_CALLBACK (on_heading_focused), self);
  gtk_widget_insert_before (button, GTK_WIDGET (self), self->more_button);
  return button;
}

static void
show_order (GtkWidget *heading, gboolean is_sorted, gboolean is_descending)
{
  GtkWidget *arrow = gtk_widget_get_last_child (gtk_button_get_child (GTK_BUTTON (heading)));
  const char *icon = is_descending ? "pan-down-symbolic" : "pan-up-symbolic";
  GtkAccessibleSort order =
      is_descending ? GTK_ACCESSIBLE_SORT_DESCENDING : GTK_ACCESSIBLE_SORT_ASCENDING;

  gtk_widget_set_visible (arrow, is_sorted);
  if (is_sorted && g_strcmp0 (icon, gtk_image_get_icon_name (GTK_IMAGE (arrow))) != 0)
    gtk_image_set_from_icon_name (GTK_IMAGE (arrow), icon);
  gtk_accessible_update_property (GTK_ACCESSIBLE (heading), GTK_ACCESSIBLE_PROPERTY_SORT,
                                  is_sorted ? order : GTK_ACCESSIBLE_SORT_NONE, -1);
}

static void
show_all_columns (KvsTableGrid *self, gboolean shows_all)
{
  const char *title = shows_all ? _ ("Only the Columns That Fit") : _ ("More Columns");

  self->layout.shows_all = shows_all;
  gtk_image_set_from_icon_name (GTK_IMAGE (gtk_button_get_child (GTK_BUTTON (self->more_button))),
                                shows_all ? "list-remove-symbolic" : "list-add-symbolic");
  gtk_widget_set_tooltip_text (self->more_button, title);
  kvs_set_accessible_label (self->more_button, title);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
toggle_all_columns (KvsTableGrid *self)
{
  show_all_columns (self, !self->layout.shows_all);
}

static void
kvs_table_grid_finalize (GObject *object)
{
  KvsTableGrid *self = KVS_TABLE_GRID (object);

  kvs_table_layout_clear (&self->layout);
  g_ptr_array_unref (self->headings);

  G_OBJECT_CLASS (kvs_table_grid_parent_class)->finalize (object);
}

static void
kvs_table_grid_class_init (KvsTableGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GType type = KVS_TYPE_TABLE_GRID;

  G_OBJECT_CLASS (klass)->finalize = kvs_table_grid_finalize;
  KVS_SCROLL_AREA_CLASS (klass)->create_row = kvs_table_grid_create_row;
  widget_class->size_allocate = kvs_table_grid_size_allocate;
  gtk_widget_class_set_css_name (widget_class, "tablegrid");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
  signals[HEADING_CLICKED] = g_signal_new ("heading-clicked", type, G_SIGNAL_RUN_LAST, 0, NULL,
                                           NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  signals[ROW_CLICKED] = g_signal_new ("row-clicked", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                       G_TYPE_NONE, 1, G_TYPE_INT);
  signals[ROW_ACTIVATED] = g_signal_new ("row-activated", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                         NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_INT);
}

static void
kvs_table_grid_init (KvsTableGrid *self)
{
  self->layout.columns = g_array_new (FALSE, FALSE, sizeof (KvsShownColumn));
  self->headings = g_ptr_array_new ();

  self->chosen = -1;
  self->heading_line = g_object_new (ADW_TYPE_BIN, "css-name", "tableheadings", NULL);
  gtk_widget_set_parent (self->heading_line, GTK_WIDGET (self));
  self->more_button = g_object_new (GTK_TYPE_BUTTON, "css-name", "morecolumns", "focus-on-click",
                                    FALSE, "child", gtk_image_new (), NULL);
  gtk_widget_set_parent (self->more_button, GTK_WIDGET (self));
  g_signal_connect_swapped (self->more_button, "clicked", G_CALLBACK (toggle_all_columns), self);
  show_all_columns (self, FALSE);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_gesture_click_new ()), "pressed",
                            G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_motion_new ()), "motion",
                            G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
}

void
kvs_table_grid_set_style (KvsTableGrid *self, const KvsTableStyle *style)
{
  self->layout.style = style;
}

void
kvs_table_grid_set_table (KvsTableGrid *self, KvsTable *table, int sorted_column,
                          gboolean is_descending)
{
  unbind_rows (self);
  if (kvs_table_layout_set_table (&self->layout, table, GTK_WIDGET (self)))
    {
      while (self->headings->len > 0)
        gtk_widget_unparent (g_ptr_array_steal_index (self->headings, self->headings->len - 1));
      for (guint i = 0; i < self->layout.columns->len; i++)
        g_ptr_array_add (self->headings,
                         create_heading (self, kvs_table_layout_get (&self->layout, i)));
      kvs_table_grid_reveal_row (self, 0);
    }
  for (guint i = 0; i < self->headings->len; i++)
    show_order (self->headings->pdata[i],
                sorted_column >= 0 &&
                    kvs_table_layout_get (&self->layout, i)->column == sorted_column,
                is_descending);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_RELATION_ROW_COUNT,
                                  get_n_rows (self), -1);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

KvsTable *
kvs_table_grid_get_table (KvsTableGrid *self)
{
  return self->layout.table;
}

void
kvs_table_grid_set_chosen (KvsTableGrid *self, int row)
{
  self->chosen = row;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

int
kvs_table_grid_get_chosen (KvsTableGrid *self)
{
  return self->chosen;
}

void
kvs_table_grid_reveal_row (KvsTableGrid *self, int row)
{
  kvs_scroll_area_reveal (self, GTK_ORIENTATION_VERTICAL, (double) row * self->row_height,
                          (row + 1.0) * self->row_height);
}

void
kvs_table_grid_show_reasons (KvsTableGrid *self, const KvsTrace *trace)
{
  self->layout.trace = trace;
}

gboolean
kvs_table_grid_shows_reasons (KvsTableGrid *self)
{
  return self->layout.trace != NULL;
}
