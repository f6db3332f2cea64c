#include "ui/c2c/byte-picture.h"

#include "ui/widgets/style.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_ROWS 256
#define N_TICKS 8
#define LABEL_GAP 9
#define ROW_PADDING 5
#define MIN_BYTES_WIDTH 192

struct _KvsBytePicture
{
  GtkWidget parent_instance;
  const KvsLineDetails *details;
  int marked_offset;
};

/* Row 0 is the scale, and the threads follow. */
typedef struct
{
  guint n_threads; /* that are drawn */
  int row_height;
  int left; /* of the first byte */
  double byte_width;
} Geometry;

static guint offset_clicked_signal;

G_DEFINE_FINAL_TYPE (KvsBytePicture, kvs_byte_picture, GTK_TYPE_WIDGET)

KvsShade
kvs_sharing_get_shade (KvsSharing cause)
{
  /* The first and last reason shades, vermilion and violet, differ in any colour vision. */
  if (cause == KVS_SHARING_FALSE)
    return KVS_SHADE_REASON;
  return cause == KVS_SHARING_TRUE ? KVS_SHADE_REASON + KVS_N_REASON_SHADES - 1 : KVS_SHADE_OTHER;
}

static PangoLayout *
create_layout (KvsBytePicture *self, const char *text)
{
  PangoLayout *layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);

  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_MIDDLE);
  return layout;
}

static char *
get_row_title (const KvsLineDetails *details, guint row)
{
  return kvs_memory_thread_get_title (
      &details->memory->threads[g_array_index (details->usage->threads, guint32, row)]);
}

static Geometry
get_geometry (KvsBytePicture *self)
{
  g_autoptr (PangoLayout) layout = create_layout (self, "0x0");
  Geometry geometry = { .n_threads = MIN (self->details->usage->threads->len, MAX_ROWS) };
  int width = gtk_widget_get_width (GTK_WIDGET (self));

  pango_layout_get_pixel_size (layout, NULL, &geometry.row_height);
  geometry.row_height += ROW_PADDING;
  for (guint row = 0; row < geometry.n_threads; row++)
    {
      g_autofree char *title = get_row_title (self->details, row);
      int title_width;

      pango_layout_set_text (layout, title, -1);
      pango_layout_get_pixel_size (layout, &title_width, NULL);
      geometry.left = MAX (geometry.left, MIN (title_width + 1, width * 2 / 5) + LABEL_GAP);
    }
  geometry.byte_width = (double) (width - geometry.left) / self->details->memory->line_size;
  return geometry;
}

static graphene_rect_t
get_cell (const Geometry *geometry, guint row, guint offset, guint size)
{
  float left = roundf (geometry->left + offset * geometry->byte_width);
  float right = roundf (geometry->left + (offset + size) * geometry->byte_width);

  return GRAPHENE_RECT_INIT (left, row * geometry->row_height, MAX (right - left - 2, 1),
                             geometry->row_height - 2);
}

static void
draw_text (GtkSnapshot *snapshot, PangoLayout *layout, const char *text, graphene_rect_t box,
           PangoAlignment alignment, KvsColor color)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, 1);
  int height;

  pango_layout_set_text (layout, text, -1);
  pango_layout_set_width (layout, box.size.width * PANGO_SCALE);
  pango_layout_set_alignment (layout, alignment);
  pango_layout_get_pixel_size (layout, NULL, &height);
  if (alignment == PANGO_ALIGN_CENTER &&
      (pango_layout_is_ellipsized (layout) || box.size.width < height * 0.75))
    return;
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot,
      &GRAPHENE_POINT_INIT (box.origin.x, box.origin.y + floorf ((box.size.height - height) / 2)));
  gtk_snapshot_append_layout (snapshot, layout, &rgba);
  gtk_snapshot_restore (snapshot);
}

static void
draw_box (GtkSnapshot *snapshot, graphene_rect_t box, KvsColor color)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, 1);
  GskRoundedRect rounded;

  gtk_snapshot_push_rounded_clip (
      snapshot, gsk_rounded_rect_init_from_rect (&rounded, &box, MIN (3, box.size.width / 2)));
  gtk_snapshot_append_color (snapshot, &rgba, &box);
  gtk_snapshot_pop (snapshot);
}

static void
draw_frame (KvsBytePicture *self, GtkSnapshot *snapshot, const Geometry *geometry,
            PangoLayout *layout)
{
  const KvsPalette *palette = kvs_get_current_palette ();
  guint step = self->details->memory->line_size / N_TICKS;
  guint n_hidden = self->details->usage->threads->len - geometry->n_threads;

  for (guint tick = 0; tick < N_TICKS; tick++)
    {
      g_autofree char *text = g_strdup_printf ("0x%x", tick * step);
      /* Where the scale is tight, every other label takes the room of two. */
      guint span = step * geometry->byte_width < 1.6 * geometry->row_height ? 2 : 1;

      if (tick % span == 0)
        draw_text (snapshot, layout, text, get_cell (geometry, 0, tick * step, span * step),
                   PANGO_ALIGN_LEFT, palette->dim_text);
      for (guint row = 1; row <= geometry->n_threads; row++)
        draw_box (snapshot, get_cell (geometry, row, tick * step, step),
                  palette->shades[KVS_SHADE_IDLE]);
    }
  for (guint row = 0; row < geometry->n_threads; row++)
    {
      g_autofree char *title = get_row_title (self->details, row);

      draw_text (snapshot, layout, title,
                 GRAPHENE_RECT_INIT (0, (row + 1) * geometry->row_height,
                                     geometry->left - LABEL_GAP, geometry->row_height - 2),
                 PANGO_ALIGN_LEFT, palette->text);
    }
  if (n_hidden)
    {
      g_autofree char *text =
          g_strdup_printf (ngettext ("%'u more thread", "%'u more threads", n_hidden), n_hidden);

      draw_text (snapshot, layout, text,
                 get_cell (geometry, geometry->n_threads + 1, 0, step * N_TICKS), PANGO_ALIGN_LEFT,
                 palette->dim_text);
    }
}

static void
draw_uses (KvsBytePicture *self, GtkSnapshot *snapshot, const Geometry *geometry,
           PangoLayout *layout)
{
  const KvsPalette *palette = kvs_get_current_palette ();
  const KvsUsage *usage = self->details->usage;

  for (guint i = 0, row = 0; i < usage->uses->len; i++)
    {
      const KvsThreadUse *use = &g_array_index (usage->uses, KvsThreadUse, i);
      const KvsOffsetUse *offset_use = kvs_usage_find_offset (usage, use->offset);
      KvsColor color = kvs_color_mix (palette->background,
                                      palette->shades[kvs_sharing_get_shade (offset_use->sharing)],
                                      use->writes ? 1 : 0.35);

      row += i == 0 || use[-1].thread != use->thread;
      if (row > geometry->n_threads)
        break;

      graphene_rect_t cell = get_cell (geometry, row, offset_use->offset, offset_use->size);

      draw_box (snapshot, cell, color);
      /* Translators: one letter each, for a thread that writes and one that only reads. */
      draw_text (snapshot, layout, use->writes ? C_ ("access", "W") : C_ ("access", "R"), cell,
                 PANGO_ALIGN_CENTER, kvs_color_for_text_on (color));
    }
}

static void
draw_mark (GtkSnapshot *snapshot, const Geometry *geometry, const KvsOffsetUse *offset_use)
{
  GdkRGBA accent = kvs_color_to_rgba (kvs_get_current_palette ()->accent, 1);
  graphene_rect_t box = get_cell (geometry, 1, offset_use->offset, offset_use->size);
  GskRoundedRect rounded;

  box.size.height = geometry->n_threads * geometry->row_height - 2;
  graphene_rect_inset (&box, -2, -2);
  gtk_snapshot_append_border (snapshot, gsk_rounded_rect_init_from_rect (&rounded, &box, 5),
                              (float[]){ 2, 2, 2, 2 },
                              (GdkRGBA[]){ accent, accent, accent, accent });
}

static void
kvs_byte_picture_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsBytePicture *self = KVS_BYTE_PICTURE (widget);

  if (!self->details)
    return;

  Geometry geometry = get_geometry (self);
  g_autoptr (PangoLayout) layout = create_layout (self, NULL);
  const KvsOffsetUse *marked =
      self->marked_offset < 0 ? NULL
                              : kvs_usage_find_offset (self->details->usage, self->marked_offset);

  draw_frame (self, snapshot, &geometry, layout);
  draw_uses (self, snapshot, &geometry, layout);
  if (marked)
    draw_mark (snapshot, &geometry, marked);
}

static void
kvs_byte_picture_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                          int *natural, int *minimum_baseline, int *natural_baseline)
{
  KvsBytePicture *self = KVS_BYTE_PICTURE (widget);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = MIN_BYTES_WIDTH;
  else if (self->details)
    *minimum = get_geometry (self).row_height *
               (1 + MIN (self->details->usage->threads->len, MAX_ROWS + 1));
  *natural = *minimum;
}

static const KvsThreadUse *
find_use (KvsBytePicture *self, double x, double y)
{
  if (!self->details)
    return NULL;

  const KvsUsage *usage = self->details->usage;
  Geometry geometry = get_geometry (self);
  double row = floor (y / geometry.row_height) - 1,
         byte = (x - geometry.left) / geometry.byte_width;

  for (guint i = 0; row >= 0 && row < geometry.n_threads && i < usage->uses->len; i++)
    {
      const KvsThreadUse *use = &g_array_index (usage->uses, KvsThreadUse, i);

      if (use->thread == g_array_index (usage->threads, guint32, (guint) row) &&
          byte >= use->offset &&
          byte < use->offset + kvs_usage_find_offset (usage, use->offset)->size)
        return use;
    }
  return NULL;
}

static gboolean
kvs_byte_picture_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                GtkTooltip *tooltip)
{
  KvsBytePicture *self = KVS_BYTE_PICTURE (widget);
  const KvsThreadUse *use = find_use (self, x, y);

  if (!use)
    return FALSE;

  g_autofree char *thread =
      kvs_memory_thread_get_title (&self->details->memory->threads[use->thread]);
  g_autofree char *contended = kvs_metric_format_count (self->details->metric, use->contended);
  g_autofree char *text = g_strdup_printf (_ ("%s at offset 0x%x\nReads: %'u\nWrites: %'u\n%s"),
                                           thread, use->offset, use->reads, use->writes, contended);

  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
on_pressed (KvsBytePicture *self, int n_presses, double x, double y)
{
  const KvsThreadUse *use = find_use (self, x, y);

  if (use)
    g_signal_emit (self, offset_clicked_signal, 0, use->offset);
}

static void
kvs_byte_picture_class_init (KvsBytePictureClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = kvs_byte_picture_snapshot;
  widget_class->measure = kvs_byte_picture_measure;
  widget_class->query_tooltip = kvs_byte_picture_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  offset_clicked_signal =
      g_signal_new ("offset-clicked", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                    NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
kvs_byte_picture_init (KvsBytePicture *self)
{

  self->marked_offset = -1;
  g_signal_connect_swapped (kvs_add_controller (self, gtk_gesture_click_new ()), "pressed",
                            G_CALLBACK (on_pressed), self);

  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  kvs_set_accessible_label (self,
                            _ ("The line’s bytes against the threads that read and write them"));
  kvs_redraw_on_style_change (GTK_WIDGET (self));
}

void
kvs_byte_picture_set_line (KvsBytePicture *self, const KvsLineDetails *details)
{
  self->details = details;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

void
kvs_byte_picture_mark_offset (KvsBytePicture *self, int offset)
{
  self->marked_offset = offset;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
