#include "ui/state/describe.h"
#include "ui/timeline/lanes-private.h"
#include "ui/timeline/tooltip.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (KvsLanes, kvs_lanes, KVS_TYPE_SCROLL_AREA)

static void
repaint (KvsLanes *self)
{
  g_clear_object (&self->texture);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
kvs_lanes_rows_changed (KvsLanes *self)
{
  repaint (self);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

void
kvs_lanes_reveal_row (KvsLanes *self, const KvsRow *row)
{
  double scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));

  kvs_scroll_area_reveal (self, GTK_ORIENTATION_VERTICAL, row->y / scale,
                          (row->y + row->height) / scale);
}

/* Shading */

static gpointer
make_shading (gpointer query, KvsJob *job, GError **error)
{
  return kvs_shading_new (query, NULL, job, error);
}

static gpointer
make_highlight (gpointer query, KvsJob *job, GError **error)
{
  g_autoptr (KvsQuery) all = kvs_query_new (((KvsQuery *) query)->trace);

  return kvs_shading_new (all, query, job, error);
}

/* Takes @caption. */
static void
set_shading (KvsLanes *self, KvsShading *shading, char *caption)
{
  g_free (self->shading_caption);
  self->shading_caption = caption;
  kvs_shading_ref (shading);
  if (self->shading)
    kvs_free_in_background (self->shading, (GDestroyNotify) kvs_shading_unref);
  self->scene.shading = self->shading = shading;
  repaint (self);
}

static void
show_filtered (gpointer owner, gpointer query, gpointer shading, const GError *error)
{
  g_autofree char *matches = kvs_describe_query (query);

  if (error)
    kvs_show_toast (owner, error->message);
  else
    set_shading (owner, shading, g_strdup_printf (_ ("Filter: %s"), matches));
}

static void
show_highlighted (gpointer owner, gpointer query, gpointer shading, const GError *error)
{
  g_autofree char *matches = kvs_describe_query (query);

  if (error)
    kvs_show_toast (owner, error->message);
  else
    set_shading (owner, shading, g_strdup_printf (_ ("Highlighted: %s"), matches));
}

static gboolean
mutes_exits (const KvsQuery *filter)
{
  return filter->key.by || filter->levels || filter->ending || filter->no_doubtful ||
         filter->reason || filter->detail || filter->device || filter->search || filter->vcpus ||
         filter->tids || filter->pids || filter->cpus || filter->pc != KVS_ABSENT ||
         filter->min_duration > 0 || filter->max_duration < KVS_MAX_DURATION;
}

static void
update_shading (KvsLanes *self)
{
  static const KvsWork filtering = { make_shading, show_filtered, (GDestroyNotify) kvs_query_free,
                                     (GDestroyNotify) kvs_shading_unref };
  static const KvsWork highlighting = { make_highlight, show_highlighted,
                                        (GDestroyNotify) kvs_query_free,
                                        (GDestroyNotify) kvs_shading_unref };
  const KvsQuery *highlight = kvs_view_state_get_highlight (self->state);
  g_autoptr (KvsQuery) query = highlight ? kvs_view_state_make_highlight_query (self->state)
                                         : kvs_view_state_make_query (self->state);

  /* Selected lanes are an overlay, and need no new shading. */
  g_clear_pointer (&query->owners, g_array_unref);
  if (highlight || mutes_exits (query))
    kvs_worker_start (self->worker, highlight ? &highlighting : &filtering,
                      g_steal_pointer (&query));
  else
    {
      kvs_worker_cancel (self->worker);
      set_shading (self, self->rows->document->shading, NULL);
    }
}

static void
reveal_span (KvsLanes *self, KvsSpanRef span)
{
  const KvsRow *row;

  for (guint i = 0; i < self->rows->sections->len; i++)
    {
      KvsRowSection *section = kvs_rows_get_section (self->rows, i);

      if (section->kind == KVS_ROW_VCPU && section->is_collapsed &&
          span.owner - section->first < section->count)
        {
          section->is_collapsed = FALSE;
          kvs_lanes_rows_changed (self);
        }
    }
  row = kvs_rows_find_span (self->rows, span);
  if (row)
    kvs_lanes_reveal_row (self, row);
}

static void
on_state_changed (KvsLanes *self, KvsChange changes)
{
  kvs_scene_read_state (&self->scene, self->state);
  if (self->shading && (changes & (KVS_CHANGE_FILTER | KVS_CHANGE_HIGHLIGHT)))
    update_shading (self);
  if (changes & (KVS_CHANGE_VISIBLE | KVS_CHANGE_PAINT))
    repaint (self);
  if ((changes & KVS_CHANGE_SPAN) && self->scene.has_span)
    reveal_span (self, self->scene.span);
  if (changes & (KVS_CHANGE_LANES | KVS_CHANGE_PAINT))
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
name_row (KvsLanes *self, GtkWidget *widget, guint index)
{
  const KvsRow *row = kvs_rows_get (self->rows, index);
  const KvsRowSection *section = kvs_rows_get_section (self->rows, row->section);
  g_autoptr (GString) label = g_string_new (NULL);
  gboolean is_selected = !row->is_heading && section->kind == KVS_ROW_VCPU &&
                         kvs_view_state_is_lane_selected (self->state, row->lane);
  char *title, *subtitle;

  kvs_rows_describe (self->rows, row, &title, &subtitle);
  kvs_add_phrase (label, title);
  kvs_add_phrase (label, subtitle);
  kvs_set_accessible_label (widget, label->str);
  gtk_accessible_update_state (
      GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_STATE_SELECTED, is_selected,
      GTK_ACCESSIBLE_STATE_EXPANDED,
      row->is_heading ? !section->is_collapsed : GTK_ACCESSIBLE_VALUE_UNDEFINED, -1);
  (index == self->cursor ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (widget,
                                                                                    "cursor");
  if (index == self->cursor)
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
  int top = kvs_scene_get_top (scene), bottom = kvs_scene_get_bottom (scene);
  guint first = kvs_rows_search (self->rows, scene->scroll);
  guint end = MIN (kvs_rows_search (self->rows, scene->scroll + bottom - top - 1) + 1,
                   self->rows->rows->len);
  const GPtrArray *names = kvs_scroll_area_get_rows (self, end - MIN (first, end));

  for (guint i = 0; i < names->len; i++)
    {
      const KvsRow *row = first + i < end ? kvs_rows_get (self->rows, first + i) : NULL;
      int y = row ? kvs_scene_get_row_top (scene, row) : 0;

      if (row)
        name_row (self, names->pdata[i], first + i);
      kvs_place_child (
          names->pdata[i],
          row ? &(GdkRectangle){ 0, MAX (y, top) / scale, width,
                                 (MIN (y + row->height, bottom) - MAX (y, top)) / scale }
              : NULL);
    }
}

static void
kvs_lanes_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KvsLanes *self = KVS_LANES (widget);
  KvsScene *scene = &self->scene;
  const KvsScene before = *scene;
  int scale = gtk_widget_get_scale_factor (widget);
  int page;

  update_font (self);
  scene->width = width * scale;
  scene->height = height * scale;
  page = MAX (0, kvs_scene_get_bottom (scene) - kvs_scene_get_top (scene));
  kvs_rows_lay_out (self->rows, scene->unit, page);
  kvs_scroll_area_configure (self, GTK_ORIENTATION_HORIZONTAL, width, width);
  scene->scroll = (int) (scale * kvs_scroll_area_configure (self, GTK_ORIENTATION_VERTICAL,
                                                            (double) self->rows->height / scale,
                                                            (double) page / scale));
  if (scene->width != before.width || scene->height != before.height ||
      scene->scroll != before.scroll)
    g_clear_object (&self->texture);
  place_names (self, width, scale);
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
snapshot_area (gpointer snapshot, cairo_rectangle_int_t area, KvsColor color, double alpha)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, (float) alpha);

  gtk_snapshot_append_color (snapshot, &rgba,
                             &GRAPHENE_RECT_INIT ((float) area.x, (float) area.y,
                                                  (float) area.width, (float) area.height));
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
    text = kvs_scene_get_tooltip (&self->scene, kvs_view_state_get_filter (self->state)->names,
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
  G_OBJECT_CLASS (kvs_lanes_parent_class)->dispose (object);
}

static void
kvs_lanes_finalize (GObject *object)
{
  KvsLanes *self = KVS_LANES (object);

  g_clear_object (&self->texture);
  g_clear_pointer (&self->scene.texts, kvs_texts_free);
  g_clear_pointer (&self->shading, kvs_shading_unref);
  g_clear_pointer (&self->shading_caption, g_free);

  kvs_rows_free (self->rows);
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
  self->scene.rows = self->rows = kvs_rows_new (document);
  self->scene.shading = self->shading =
      document->shading ? kvs_shading_ref (document->shading) : NULL;
  kvs_scene_read_state (&self->scene, state);
  g_signal_connect_swapped (state, "changed", G_CALLBACK (on_state_changed), self);
  return self;
}

KvsImage *
kvs_lanes_make_image (KvsLanes *self, const char *path)
{
  return kvs_image_new_for_scene (&self->scene, self->shading, self->shading_caption, path);
}
