/* The timeline's context menu. A right click selects as a left one does, and the items then act on
 * the selection, so the keyboard gets the same menu. */

#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/timeline/lanes-private.h"
#include "ui/widgets/prompt.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

/* Actions */

static gboolean
on_note_given (gpointer owner, const char *note, GVariant *time, GError **error)
{
  kvs_view_state_set_marker (KVS_LANES (owner)->state, g_variant_get_int64 (time), note);
  return TRUE;
}

void
kvs_lanes_edit_marker (KvsLanes *self, gint64 time)
{
  const KvsMarker *marker = kvs_view_state_find_marker (self->state, time);

  kvs_ask_for_text (self, &(KvsTextQuestion){
                              .heading = marker ? _ ("Edit the Marker") : _ ("Add a Marker"),
                              .body = _ ("Save Workspace keeps markers and their notes."),
                              .label = _ ("Note"),
                              .button = marker ? _ ("_Change") : _ ("_Add"),
                              .text = marker ? marker->note : NULL,
                              .answered = on_note_given,
                              .subject = g_variant_new_int64 (time),
                          });
}

static void
edit_marker (KvsLanes *self)
{
  kvs_lanes_edit_marker (self, self->menu_time);
}

static void
remove_marker (KvsLanes *self)
{
  kvs_view_state_set_marker (self->state, self->menu_time, NULL);
}

static void
set_origin (KvsLanes *self)
{
  kvs_view_state_set_origin (self->state, self->menu_time);
}

static void
reset_origin (KvsLanes *self)
{
  kvs_view_state_set_origin (self->state, kvs_view_state_get_whole (self->state).from);
}

static void
zoom_to_span (KvsLanes *self)
{
  kvs_view_state_go_to_span (self->state, self->scene.span);
}

static KvsSpan
get_span (KvsLanes *self)
{
  return kvs_trace_get_span (kvs_scene_get_trace (&self->scene), self->scene.span);
}

static void
select_range (KvsLanes *self)
{
  const KvsSpan span = get_span (self);

  kvs_view_state_set_selection (self->state,
                                &(KvsRange){ span.start, MAX (span.end, span.start + 1) });
}

/* What the selected span has in common with others. Its .by is 0 where it has no such thing. A
 * task is no part of any exit, but its CPU is. */
static KvsGroupKey
get_key (KvsLanes *self, KvsBy by)
{
  const KvsSpan span = get_span (self);
  const KvsClass *class =
      &kvs_trace_get_classes (kvs_scene_get_trace (&self->scene))[span.class_id];
  const gboolean is_task = self->scene.span.kind == KVS_KIND_TASKS;

  if (self->scene.span.kind == KVS_KIND_GUEST_TASKS)
    return by == KVS_BY_DETAIL
               ? (KvsGroupKey){ .by = 1U << KVS_BY_GUEST_TASK, .guest_task = class->detail }
               : (KvsGroupKey){ 0 };
  if (by == KVS_BY_REASON && class->reason)
    return (KvsGroupKey){ .by = 1U << by, .reason = class->reason };
  if (by == KVS_BY_DETAIL && class->detail && !is_task)
    return (KvsGroupKey){ .by = 1U << by, .detail = class->detail };
  if (by == KVS_BY_SENDER && class->sender)
    return (KvsGroupKey){ .by = 1U << by, .sender = class->sender };
  if (by == KVS_BY_CPU && is_task)
    return (KvsGroupKey){ .by = 1U << by, .cpu = span.cpu };
  return (KvsGroupKey){ 0 };
}

static void
filter_by (GtkWidget *widget, const char *action, GVariant *by)
{
  KvsLanes *self = KVS_LANES (widget);
  const KvsGroupKey key = get_key (self, g_variant_get_uint32 (by));
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (self->state));

  kvs_query_narrow (filter, &key);
  filter->no_idle &= !kvs_trace_get_term (filter->trace, key.reason)->description.is_idle;
  kvs_view_state_take_filter (self->state, filter);
}

static void
copy (KvsLanes *self)
{
  const KvsScene *scene = &self->scene;
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  g_autofree char *text = NULL;

  if (scene->has_span)
    {
      g_autofree char *lane = kvs_describe_lane (trace, scene->span.owner);
      g_autofree char *span =
          kvs_explain_span (trace, kvs_view_state_get_filter (self->state)->names, scene->span);

      text = g_strdup_printf ("%s · %s", lane, span);
    }
  else
    text = scene->has_selection ? kvs_describe_period (trace, scene->selection)
                                : kvs_describe_time (trace, self->menu_time);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
  kvs_show_toast (GTK_WIDGET (self), _ ("Copied to the clipboard"));
}

static void
rename_lane (KvsLanes *self)
{
  kvs_lanes_rename_row (self, kvs_lanes_get_cursor_row (self));
}

static void
pin_lane (KvsLanes *self)
{
  kvs_lanes_pin_row (self, kvs_lanes_get_cursor_row (self));
}

static void
reset_height (KvsLanes *self)
{
  kvs_lanes_resize_row (self, kvs_lanes_get_cursor_row (self), 0);
}

static void
hide_lane (KvsLanes *self)
{
  kvs_lanes_toggle (self, kvs_lanes_get_cursor_row (self)->key);
}

static const struct
{
  const char *name;
  void (*run) (KvsLanes *self);
} commands[] = {
  { "lanes.zoom-to-span", zoom_to_span },
  { "lanes.select-range", select_range },
  { "lanes.copy", copy },
  { "lanes.edit-marker", edit_marker },
  { "lanes.remove-marker", remove_marker },
  { "lanes.set-origin", set_origin },
  { "lanes.reset-origin", reset_origin },
  { "lanes.rename", rename_lane },
  { "lanes.pin", pin_lane },
  { "lanes.reset-height", reset_height },
  { "lanes.hide", hide_lane },
};

static void
run_command (GtkWidget *widget, const char *name, GVariant *parameter)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (name, commands[i].name))
      commands[i].run (KVS_LANES (widget));
}

void
kvs_lanes_install_menu_actions (GtkWidgetClass *widget_class)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    gtk_widget_class_install_action (widget_class, commands[i].name, NULL, run_command);
  gtk_widget_class_install_action (widget_class, "lanes.filter-by", "u", filter_by);
}

/* The menu */

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

/* @key is only shown. */
static void
add_item (GMenu *section, const char *label, const char *action, const char *key)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, action);

  if (key)
    g_menu_item_set_attribute (item, "accel", "s", key);
  g_menu_append_item (section, item);
}

static void
add_filter_item (KvsLanes *self, GMenu *section, KvsBy by)
{
  g_autoptr (KvsQuery) query = kvs_query_new (self->scene.rows->document->trace);
  g_autofree char *action = g_strdup_printf ("lanes.filter-by(uint32 %u)", by);
  g_autofree char *name = NULL, *label = NULL;
  g_autoptr (GString) escaped = NULL;

  query->key = get_key (self, by);
  if (!query->key.by)
    return;
  name = kvs_describe_highlight (query);
  /* A single underscore would mark a mnemonic. */
  escaped = g_string_new (name);
  g_string_replace (escaped, "_", "__", 0);
  label = g_strdup_printf (_ ("_Filter by “%s”"), escaped->str);
  add_item (section, label, action, NULL);
}

static void
add_selection_items (KvsLanes *self, GMenu *section)
{
  if (self->scene.has_span)
    {
      add_item (section, _ ("_Zoom to It"), "lanes.zoom-to-span", NULL);
      add_item (section, _ ("_Select Its Range"), "lanes.select-range", NULL);
      for (KvsBy by = 0; by < KVS_N_BY; by++)
        add_filter_item (self, section, by);
    }
  if (self->scene.has_selection)
    add_item (section, _ ("Zoom to the Se_lection"), "view.fit-selection", "f");
  add_item (section, _ ("_Copy"), "lanes.copy", NULL);
}

static void
add_time_items (KvsLanes *self, GMenu *section)
{
  const gboolean has_marker = kvs_view_state_find_marker (self->state, self->menu_time) != NULL;

  add_item (section, has_marker ? _ ("Edit _Marker…") : _ ("Add _Marker…"), "lanes.edit-marker",
            "<Control>m");
  if (has_marker)
    add_item (section, _ ("Remo_ve Marker"), "lanes.remove-marker", "Delete");
  add_item (section, _ ("Measure from _Here"), "lanes.set-origin", "o");
  if (self->scene.origin != kvs_view_state_get_whole (self->state).from)
    add_item (section, _ ("Measure from the S_tart"), "lanes.reset-origin", NULL);
  add_item (section, _ ("_Go to Time…"), "view.go-to-time", NULL);
}

static void
add_row_items (GMenu *section, const KvsRow *row)
{
  add_item (section, _ ("_Rename…"), "lanes.rename", "F2");
  if (row->kind != KVS_ROW_HEADING && !row->is_sub_row)
    add_item (section, row->setting->is_pinned ? _ ("Un_pin") : _ ("_Pin to the Top"), "lanes.pin",
              "p");
  if (row->setting->height)
    add_item (section, _ ("Reset H_eight"), "lanes.reset-height", NULL);
  if (row->kind == KVS_ROW_SENDER && !row->setting->is_pinned)
    add_item (section, _ ("Hi_de"), "lanes.hide", NULL);
}

/* The focus would otherwise go to the window's first widget. */
static void
on_closed (KvsLanes *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
open_menu (KvsLanes *self, GdkRectangle place, gboolean has_time, const KvsRow *row)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  if (has_time)
    {
      add_selection_items (self, add_section (menu));
      add_time_items (self, add_section (menu));
    }
  if (row)
    {
      self->cursor = kvs_rows_get_index (self->scene.rows, row);
      add_row_items (add_section (menu), row);
    }
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  self->menu = gtk_popover_menu_new_from_model (G_MENU_MODEL (menu));
  g_object_set (self->menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, "pointing-to", &place,
                NULL);
  g_signal_connect_object (self->menu, "closed", G_CALLBACK (on_closed), self, G_CONNECT_SWAPPED);
  gtk_widget_set_parent (self->menu, GTK_WIDGET (self));
  gtk_popover_popup (GTK_POPOVER (self->menu));
}

void
kvs_lanes_open_menu_at (KvsLanes *self, double x, double y)
{
  const KvsScene *scene = &self->scene;
  const KvsTarget target =
      kvs_scene_pick (scene, kvs_lanes_to_device (self, x), kvs_lanes_to_device (self, y));
  const gboolean is_title = target.kind == KVS_TARGET_TITLE || target.kind == KVS_TARGET_ROW_EDGE;
  g_autofree char *key = target.row ? g_strdup (target.row->key) : NULL;

  /* A selected range stays, so that the menu can be about it. */
  if (!is_title)
    kvs_view_state_set_span (self->state, target.has_span ? &target.span : NULL);
  if (target.kind == KVS_TARGET_GAP && !scene->has_selection)
    kvs_lanes_select_target (self, &target);
  self->menu_time = target.has_span ? get_span (self).start : target.time;
  /* A span that began before the view is measured or marked where the pointer is. */
  if (self->menu_time < scene->visible.from)
    self->menu_time = target.time;
  open_menu (self, (GdkRectangle){ (int) x, (int) y, 1, 1 }, !is_title,
             key ? kvs_rows_find_key (scene->rows, key) : NULL);
}

void
kvs_lanes_open_menu (KvsLanes *self)
{
  const KvsScene *scene = &self->scene;
  const KvsRow *row = kvs_lanes_get_cursor_row (self);
  const int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  const int y = row ? kvs_scene_get_row_top (scene, row) + row->height / 2 : 0;

  self->menu_time = kvs_lanes_get_time (self);
  open_menu (
      self,
      (GdkRectangle){
          (kvs_scene_get_left (scene) + kvs_scene_time_to_column (scene, self->menu_time)) / scale,
          CLAMP (y, 0, kvs_scene_get_bottom (scene)) / scale, 1, 1 },
      TRUE, row);
}
