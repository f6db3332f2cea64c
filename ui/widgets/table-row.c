#include "ui/widgets/table-row.h"

#include "ui/widgets/style.h"

#define SWATCH_SIZE 10
#define METER_HEIGHT 3
#define BAR_MARGIN 7

struct _KvsTableRow
{
  GtkWidget parent_instance;

  const KvsTableLayout *layout;
  int row;
  GPtrArray *cells; /* PangoLayout, by shown column */
  char *label;
};

G_DEFINE_FINAL_TYPE (KvsTableRow, kvs_table_row, GTK_TYPE_WIDGET)

static void
snapshot_meter (KvsTableRow *self, GtkSnapshot *snapshot, const KvsShownColumn *shown,
                KvsColor color)
{
  const KvsCell *cell =
      kvs_table_get_cell (self->layout->table, (guint) self->row, (guint) shown->column);
  KvsBarPart part = { color, cell->state == KVS_CELL_SET ? cell->real / 100 : 0 };
  GdkRectangle area = { shown->x + 2 * KVS_CELL_PADDING,
                        gtk_widget_get_height (GTK_WIDGET (self)) - METER_HEIGHT - 2,
                        shown->width - 3 * KVS_CELL_PADDING, METER_HEIGHT };
  GdkRGBA track = kvs_color_to_rgba (color, 0.14f);

  gtk_snapshot_append_color (snapshot, &track,
                             &GRAPHENE_RECT_INIT ((float) area.x, (float) area.y,
                                                  (float) area.width, (float) area.height));
  kvs_snapshot_bar (snapshot, &area, &part, 1);
}

static void
snapshot_bar (KvsTableRow *self, GtkSnapshot *snapshot, const KvsShownColumn *shown,
              const KvsPalette *palette)
{
  KvsBarPart parts[KVS_MAX_BAR_PARTS];
  guint n_parts =
      self->layout->style->get_bar (self->layout->table, (guint) self->row, palette, parts);
  GdkRectangle area = { shown->x + KVS_CELL_PADDING, BAR_MARGIN,
                        shown->width - 2 * KVS_CELL_PADDING,
                        gtk_widget_get_height (GTK_WIDGET (self)) - 2 * BAR_MARGIN };

  kvs_snapshot_bar (snapshot, &area, parts, n_parts);
}

static void
snapshot_cell (KvsTableRow *self, GtkSnapshot *snapshot, guint position, const GdkRGBA *plain,
               KvsColor meter_color)
{
  const KvsPalette *palette = kvs_get_current_palette ();
  const KvsShownColumn *shown = kvs_table_layout_get (self->layout, position);
  const GdkRGBA link = kvs_color_to_rgba (palette->accent, 1);
  const int indent = kvs_table_layout_get_indent (self->layout, position);
  PangoLayout *text = self->cells->pdata[position];
  int width, height;

  if (shown->column == KVS_BAR_COLUMN)
    snapshot_bar (self, snapshot, shown, palette);
  if (shown->is_meter)
    snapshot_meter (self, snapshot, shown, meter_color);
  if (!*pango_layout_get_text (text))
    return;
  pango_layout_set_width (
      text, shown->is_text ? (shown->width - indent - KVS_CELL_PADDING) * PANGO_SCALE : -1);
  pango_layout_get_pixel_size (text, &width, &height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot,
      &GRAPHENE_POINT_INIT (
          (float) (shown->x + (shown->is_text ? indent : shown->width - KVS_CELL_PADDING - width)),
          (float) ((gtk_widget_get_height (GTK_WIDGET (self)) - height) >> 1)));
  gtk_snapshot_append_layout (snapshot, text, shown->is_link ? &link : plain);
  gtk_snapshot_restore (snapshot);
}

static void
kvs_table_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsTableRow *self = KVS_TABLE_ROW (widget);
  const KvsTableLayout *layout = self->layout;
  const KvsPalette *palette = kvs_get_current_palette ();
  const int height = gtk_widget_get_height (widget);
  const gboolean is_scrolled = layout->scroll_x > 0;
  KvsBarPart swatch = { .color = palette->accent, .share = 1 };
  GdkRGBA plain;

  if (self->row < 0 || layout->n_fitted == 0)
    return;
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &plain);
  if (layout->frozen_width == 0)
    gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((float) -layout->scroll_x, 0));
  if (kvs_table_layout_get_swatch (layout, (guint) self->row, palette, &swatch.color))
    kvs_snapshot_bar (snapshot,
                      &(GdkRectangle){ KVS_EDGE_PADDING + KVS_CELL_PADDING,
                                       (height - SWATCH_SIZE) / 2, SWATCH_SIZE, SWATCH_SIZE },
                      &swatch, 1);
  snapshot_cell (self, snapshot, 0, &plain, swatch.color);
  if (is_scrolled && layout->frozen_width > 0)
    {
      kvs_snapshot_bar (snapshot, &(GdkRectangle){ layout->frozen_width - 1, 0, 1, height },
                        &(KvsBarPart){ .color = palette->line, .share = 1 }, 1);
      gtk_snapshot_push_clip (snapshot,
                              &GRAPHENE_RECT_INIT ((float) layout->frozen_width, 0,
                                                   (float) layout->width, (float) height));
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((float) -layout->scroll_x, 0));
    }
  for (guint i = 1; i < layout->n_fitted; i++)
    snapshot_cell (self, snapshot, i, &plain, swatch.color);
  if (is_scrolled && layout->frozen_width > 0)
    gtk_snapshot_pop (snapshot);
}

/* Shows a text that was shortened in full. */
static gboolean
kvs_table_row_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                             GtkTooltip *tooltip)
{
  KvsTableRow *self = KVS_TABLE_ROW (widget);
  const KvsShownColumn *shown = self->row < 0 ? NULL : kvs_table_layout_find (self->layout, x);
  PangoLayout *text =
      shown ? self->cells->pdata[shown - kvs_table_layout_get (self->layout, 0)] : NULL;

  if (!text || !pango_layout_is_ellipsized (text))
    return FALSE;
  gtk_tooltip_set_text (tooltip, pango_layout_get_text (text));
  return TRUE;
}

static void
kvs_table_row_finalize (GObject *object)
{
  KvsTableRow *self = KVS_TABLE_ROW (object);

  g_ptr_array_unref (self->cells);
  g_free (self->label);
  G_OBJECT_CLASS (kvs_table_row_parent_class)->finalize (object);
}

static void
kvs_table_row_class_init (KvsTableRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kvs_table_row_finalize;
  widget_class->snapshot = kvs_table_row_snapshot;
  widget_class->query_tooltip = kvs_table_row_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "tablerow");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_ROW);
}

static void
kvs_table_row_init (KvsTableRow *self)
{
  self->row = -1;
  self->cells = g_ptr_array_new_with_free_func (g_object_unref);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  kvs_redraw_on_style_change (GTK_WIDGET (self));
}

GtkWidget *
kvs_table_row_new (const KvsTableLayout *layout)
{
  KvsTableRow *self = g_object_new (KVS_TYPE_TABLE_ROW, NULL);

  self->layout = layout;
  return GTK_WIDGET (self);
}

static PangoLayout *
get_cell_layout (KvsTableRow *self, guint position)
{
  if (position == self->cells->len)
    g_ptr_array_add (self->cells, kvs_create_cell_text (GTK_WIDGET (self)));
  return self->cells->pdata[position];
}

void
kvs_table_row_bind (KvsTableRow *self, int row)
{
  const KvsTableLayout *layout = self->layout;
  GString *label;

  if (row == self->row)
    return;
  self->row = row;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (row < 0)
    return;

  label = g_string_new (NULL);
  for (guint i = 0; i < layout->n_fitted; i++)
    {
      const KvsShownColumn *shown = kvs_table_layout_get (layout, i);
      PangoLayout *cell = get_cell_layout (self, i);
      g_autofree char *text =
          shown->column == KVS_BAR_COLUMN
              ? g_strdup ("")
              : kvs_table_format_cell (layout->table, (guint) row, (guint) shown->column);

      if (!g_str_equal (text, pango_layout_get_text (cell)))
        pango_layout_set_text (cell, text, -1);
      if (*text)
        g_string_append_printf (label, "%s%s: %s", label->len ? ", " : "", shown->title, text);
    }
  g_free (self->label);
  self->label = g_string_free (label, FALSE);
  kvs_set_accessible_label (self, self->label);
}

void
kvs_table_row_set_chosen (KvsTableRow *self, gboolean is_chosen)
{
  GtkWidget *widget = GTK_WIDGET (self);

  if (is_chosen == gtk_widget_has_css_class (widget, "chosen"))
    return;
  (is_chosen ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, "chosen");
  gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_SELECTED, is_chosen, -1);
}

const char *
kvs_table_row_get_label (KvsTableRow *self)
{
  return self->label;
}
