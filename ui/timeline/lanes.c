#include "ui/state/describe.h"
#include "ui/timeline/arrows.h"
#include "ui/timeline/lanes-private.h"
#include "ui/timeline/ruler.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (KvsLanes, kvs_lanes, KVS_TYPE_SCROLL_AREA)

static void
repaint (KvsLanes *self)
{
  if (!self->keeps_texture)
    g_clear_object (&self->texture);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
kvs_lanes_reveal_row (KvsLanes *self, const KvsRow *row)
{
  const KvsRows *rows = self->scene.rows;
  const double scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));

  if (kvs_rows_get_index (rows, row) >= rows->n_fixed)
    kvs_scroll_area_reveal (self, GTK_ORIENTATION_VERTICAL, (row->y - rows->fixed_height) / scale,
                            (row->y + row->height) / scale);
}

const KvsRow *
kvs_lanes_get_cursor_row (KvsLanes *self)
{
  const KvsRows *rows = self->scene.rows;

  return rows->rows->len ? kvs_rows_get (rows, MIN (self->cursor, rows->rows->len - 1)) : NULL;
}

/* Following the view state */

static gpointer
make_drawing (gpointer request, KvsJob *job, GError **error)
{
  return kvs_drawing_request_run (request, job, error);
}

static void
show_drawing (gpointer owner, gpointer request, gpointer drawing, const GError *error)
{
  KvsLanes *self = owner;

  self->keeps_texture = FALSE;
  if (error)
    {
      kvs_show_toast (owner, error->message);
      return;
    }
  kvs_free_in_background (self->scene.drawing, (GDestroyNotify) kvs_drawing_unref);
  self->scene.drawing = kvs_drawing_ref (drawing);
  self->stale = 0;
  repaint (self);
}

static void
update_drawing (KvsLanes *self, KvsChange changes)
{
  static const KvsWork work = { .run = make_drawing,
                                .done = show_drawing,
                                .free_input = (GDestroyNotify) kvs_drawing_request_free,
                                .free_result = (GDestroyNotify) kvs_drawing_unref };
  KvsDrawingRequest *request;

  self->stale |= changes;
  request = kvs_drawing_request_new (self->scene.rows->document, self->state, self->scene.drawing,
                                     self->stale);
  if (request)
    kvs_worker_start (self->worker, &work, request);
  else
    {
      kvs_worker_cancel (self->worker);
      self->keeps_texture = FALSE;
      self->stale = 0;
    }
}

/* The rows are laid out at once, because the next event may come before the next frame. */
static void
update_rows (KvsLanes *self)
{
  g_autoptr (KvsRows) before = self->scene.rows;
  const KvsRow *cursor = kvs_lanes_get_cursor_row (self);

  self->scene.rows =
      kvs_rows_new (before->document, kvs_view_state_get_lane_settings (self->state));
  cursor = cursor ? kvs_rows_find_key (self->scene.rows, cursor->key) : NULL;
  if (cursor)
    self->cursor = kvs_rows_get_index (self->scene.rows, cursor);
  kvs_scene_lay_out (&self->scene);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
on_state_changed (KvsLanes *self, KvsChange changes)
{
  kvs_scene_read_state (&self->scene, self->state);
  if (changes & (KVS_CHANGE_MODE | KVS_CHANGE_LANE_SETTINGS))
    update_rows (self);
  if (changes & KVS_CHANGE_DRAWING)
    update_drawing (self, changes);
  if (changes & (KVS_CHANGE_VISIBLE | KVS_CHANGE_PAINT | KVS_CHANGE_SPAN | KVS_CHANGE_MARKS |
                 KVS_CHANGE_MODE | KVS_CHANGE_LANE_SETTINGS))
    repaint (self);
  if ((changes & KVS_CHANGE_SPAN) && self->scene.has_span)
    {
      kvs_lanes_make_room_for_span (self, self->scene.span);
      self->reveals_span = TRUE;
    }
  if (changes & (KVS_CHANGE_LANES | KVS_CHANGE_PAINT | KVS_CHANGE_SPAN))
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Layout */

static void
update_font (KvsLanes *self)
{
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  const PangoFontDescription *font = pango_context_get_font_description (context);
  double size = pango_units_to_double (pango_font_description_get_size (font)) *
                gtk_widget_get_scale_factor (GTK_WIDGET (self));

  if (!pango_font_description_get_size_is_absolute (font))
    size *= pango_cairo_context_get_resolution (context) / 72;
  if (self->scene.texts && size == self->text_size)
    return;
  g_clear_pointer (&self->scene.texts, kvs_texts_free);
  self->scene.texts = kvs_texts_new (pango_font_description_get_family (font), size);
  self->scene.unit =
      MAX (size / KVS_USUAL_TEXT_SIZE, gtk_widget_get_scale_factor (GTK_WIDGET (self)));
  self->text_size = size;
  g_clear_object (&self->texture);
}

static void
name_row (KvsLanes *self, GtkWidget *widget, const KvsRow *row)
{
  const KvsRows *rows = self->scene.rows;
  const gboolean is_cursor = row == kvs_lanes_get_cursor_row (self);
  g_autoptr (GString) label = g_string_new (NULL);
  char *title, *subtitle;

  kvs_rows_describe (rows, row, &title, &subtitle);
  kvs_add_phrase (label, title);
  kvs_add_phrase (label, subtitle);
  kvs_set_accessible_label (widget, label->str);
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_STATE_SELECTED,
      row->kind == KVS_ROW_VCPU && kvs_view_state_is_lane_selected (self->state, row->lane),
      GTK_ACCESSIBLE_STATE_EXPANDED,
      row->kind == KVS_ROW_HEADING ? !kvs_rows_get_section (rows, row)->is_folded
                                   : GTK_ACCESSIBLE_VALUE_UNDEFINED,
      -1);
  (is_cursor ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget, "cursor");
  if (is_cursor)
    kvs_announce_cursor (self, widget, label->str);
}

/* An empty widget over a row, for screen readers and the focus ring. */
static GtkWidget *
kvs_lanes_create_row (KvsScrollArea *area)
{
  return g_object_new (ADW_TYPE_BIN, "css-name", "lane", "accessible-role",
                       GTK_ACCESSIBLE_ROLE_LIST_ITEM, "can-target", FALSE, NULL);
}

static void
place_names (KvsLanes *self, int width, int scale)
{
  const KvsScene *scene = &self->scene;
  const KvsRow *row = NULL;
  const GPtrArray *names;
  guint count = 0;

  while ((row = kvs_scene_get_next_row (scene, row)))
    count++;
  names = kvs_scroll_area_get_rows (self, count);
  for (guint i = 0; i < names->len; i++)
    {
      KvsArea bounds;
      int top, bottom;

      if (i >= count)
        {
          kvs_place_child (names->pdata[i], NULL);
          continue;
        }
      row = kvs_scene_get_next_row (scene, row);
      bounds = kvs_scene_get_row_bounds (scene, row);
      top = MAX (kvs_scene_get_row_top (scene, row), bounds.y);
      bottom = MIN (kvs_scene_get_row_top (scene, row) + row->height, bounds.y + bounds.height);
      name_row (self, names->pdata[i], row);
      kvs_place_child (names->pdata[i],
                       &(GdkRectangle){ 0, top / scale, width, (bottom - top) / scale });
    }
}

/* The nearest scroll position that shows @row, in device pixels. */
static double
scroll_to_show (const KvsRows *rows, const KvsRow *row, double position, int page)
{
  if (!row || kvs_rows_get_index (rows, row) < rows->n_fixed)
    return position;
  return MIN (MAX (position, row->y + row->height - page), row->y - rows->fixed_height);
}

/* The selected span comes into view, and so do the senders of its arrows if there is room. */
static double
scroll_to_span (const KvsScene *scene, double position, int page)
{
  g_autoptr (GArray) interrupts =
      kvs_list_arrows_of_span (kvs_scene_get_trace (scene), scene->span);

  for (guint i = 0; i < interrupts->len; i++)
    position = scroll_to_show (
        scene->rows, kvs_scene_find_sender_row (scene, g_array_index (interrupts, KvsSpanRef, i)),
        position, page);
  return scroll_to_show (
      scene->rows,
      kvs_rows_find_track (scene->rows,
                           (KvsTrackRef){ .owner = scene->span.owner, .kind = scene->span.kind }),
      position, page);
}

static void
kvs_lanes_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KvsLanes *self = KVS_LANES (widget);
  KvsScene *scene = &self->scene;
  const KvsScene before = *scene;
  const int scale = gtk_widget_get_scale_factor (widget);
  double position = scale * kvs_scroll_area_get_position (self, GTK_ORIENTATION_VERTICAL);
  int page;

  update_font (self);
  scene->width = width * scale;
  scene->height = height * scale;
  page = kvs_scene_lay_out (scene);
  if (self->reveals_span && scene->has_span)
    position = scroll_to_span (scene, position, page);
  self->reveals_span = FALSE;
  kvs_scroll_area_configure (self, GTK_ORIENTATION_HORIZONTAL, width, width);
  kvs_scroll_area_configure_at (self, GTK_ORIENTATION_VERTICAL, position / scale,
                                (double) scene->rows->height / scale, (double) page / scale);
  scene->scroll = (int) (scale * kvs_scroll_area_get_position (self, GTK_ORIENTATION_VERTICAL));
  if (scene->width != before.width || scene->height != before.height ||
      scene->scroll != before.scroll)
    g_clear_object (&self->texture);
  place_names (self, width, scale);
  if (self->menu)
    gtk_popover_present (GTK_POPOVER (self->menu));
  gtk_widget_queue_draw (widget);
}

/* Drawing */

static GdkTexture *
paint_texture (const KvsScene *scene)
{
  int stride = scene->width * 4;
  /* Not cairo's own memory, which it would clear first. */
  guchar *pixels = g_malloc_n ((gsize) stride, (gsize) scene->height);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      pixels, CAIRO_FORMAT_ARGB32, scene->width, scene->height, stride);
  cairo_t *cr = cairo_create (surface);
  static const cairo_user_data_key_t key;

  cairo_surface_set_user_data (surface, &key, pixels, g_free);
  kvs_scene_paint (scene, cr);
  cairo_destroy (cr);
  return kvs_texture_from_surface (surface);
}

static void
snapshot_area (gpointer snapshot, KvsArea area, KvsColor color, double alpha)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, (float) alpha);

  gtk_snapshot_append_color (snapshot, &rgba,
                             &GRAPHENE_RECT_INIT ((float) area.x, (float) area.y,
                                                  (float) area.width, (float) area.height));
}

static void
snapshot_ruler_tags (const KvsScene *scene, GtkSnapshot *snapshot)
{
  cairo_t *cr =
      gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, (float) scene->width,
                                                                (float) kvs_scene_get_top (scene)));

  kvs_paint_ruler_tags (scene, cr);
  cairo_destroy (cr);
}

static void
kvs_lanes_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsLanes *self = KVS_LANES (widget);
  KvsScene *scene = &self->scene;
  float scale = (float) gtk_widget_get_scale_factor (widget);

  if (scene->width == 0 || scene->height == 0)
    return;
  if (scene->palette != kvs_get_current_palette ())
    g_clear_object (&self->texture);
  scene->palette = kvs_get_current_palette ();
  if (!self->texture)
    self->texture = paint_texture (scene);

  gtk_snapshot_save (snapshot);
  gtk_snapshot_scale (snapshot, 1 / scale, 1 / scale);
  gtk_snapshot_append_texture (
      snapshot, self->texture,
      &GRAPHENE_RECT_INIT (0, 0, (float) scene->width, (float) scene->height));
  kvs_scene_paint_overlays (scene, snapshot_area, snapshot);
  snapshot_ruler_tags (scene, snapshot);
  gtk_snapshot_restore (snapshot);
  GTK_WIDGET_CLASS (kvs_lanes_parent_class)->snapshot (widget, snapshot);
}

static gboolean
kvs_lanes_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  KvsLanes *self = KVS_LANES (widget);
  int scale = gtk_widget_get_scale_factor (widget);
  g_autofree char *text = NULL;

  if (!by_keyboard && self->drag == KVS_DRAG_CLICK)
    text = kvs_scene_explain (&self->scene, kvs_view_state_get_filter (self->state)->names,
                              x * scale, y * scale);
  if (!text)
    return FALSE;
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 12, y - 12, 24, 24 });
  return TRUE;
}

static void
kvs_lanes_system_setting_changed (GtkWidget *widget, GtkSystemSetting setting)
{
  GTK_WIDGET_CLASS (kvs_lanes_parent_class)->system_setting_changed (widget, setting);
  KVS_LANES (widget)->text_size = 0;
  gtk_widget_queue_allocate (widget);
}

static void
kvs_lanes_dispose (GObject *object)
{
  KvsLanes *self = KVS_LANES (object);

  g_signal_handlers_disconnect_by_data (self->state, self);
  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  G_OBJECT_CLASS (kvs_lanes_parent_class)->dispose (object);
}

static void
kvs_lanes_finalize (GObject *object)
{
  KvsLanes *self = KVS_LANES (object);

  g_clear_object (&self->texture);
  g_clear_pointer (&self->scene.texts, kvs_texts_free);
  kvs_drawing_unref (self->scene.drawing);
  kvs_rows_free (self->scene.rows);
  g_object_unref (self->state);
  G_OBJECT_CLASS (kvs_lanes_parent_class)->finalize (object);
}

static void
kvs_lanes_class_init (KvsLanesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_lanes_dispose;
  G_OBJECT_CLASS (klass)->finalize = kvs_lanes_finalize;
  KVS_SCROLL_AREA_CLASS (klass)->create_row = kvs_lanes_create_row;
  widget_class->size_allocate = kvs_lanes_size_allocate;
  widget_class->snapshot = kvs_lanes_snapshot;
  widget_class->query_tooltip = kvs_lanes_query_tooltip;
  widget_class->system_setting_changed = kvs_lanes_system_setting_changed;
  kvs_lanes_install_menu_actions (widget_class);
  gtk_widget_class_set_css_name (widget_class, "lanes");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
kvs_lanes_init (KvsLanes *self)
{
  self->worker = kvs_worker_new (self);

  self->scene.unit = 1;
  self->scene.palette = kvs_get_current_palette ();
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  kvs_set_accessible_label (self, _ ("Timeline"));
  kvs_redraw_on_style_change (GTK_WIDGET (self));
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (gtk_widget_queue_allocate), NULL);
  kvs_lanes_init_input (self);
}

KvsLanes *
kvs_lanes_new (KvsDocument *document, KvsViewState *state)
{
  KvsLanes *self = g_object_new (KVS_TYPE_LANES, NULL);

  self->state = g_object_ref (state);
  self->scene.rows = kvs_rows_new (document, kvs_view_state_get_lane_settings (state));
  self->scene.drawing = kvs_drawing_new_plain (document);
  kvs_scene_read_state (&self->scene, state);
  self->reveals_span = TRUE;
  update_drawing (self, KVS_CHANGE_ALL);
  g_signal_connect_swapped (state, "changed", G_CALLBACK (on_state_changed), self);
  return self;
}

void
kvs_lanes_set_document (KvsLanes *self, KvsDocument *document)
{
  kvs_rows_free (self->scene.rows);
  self->scene.rows = kvs_rows_new (document, kvs_view_state_get_lane_settings (self->state));
  kvs_free_in_background (self->scene.drawing, (GDestroyNotify) kvs_drawing_unref);
  self->scene.drawing = kvs_drawing_new_plain (document);
  self->keeps_texture = TRUE;
}

KvsImage *
kvs_lanes_make_image (KvsLanes *self, const char *path)
{
  return kvs_image_new_for_scene (&self->scene, path);
}
