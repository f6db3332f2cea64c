/* The actions for the timeline's history, origin, markers and modes. */

#include "ui/widgets/prompt.h"
#include "ui/widgets/style.h"
#include "ui/window/trace-view-private.h"

#include <glib/gi18n.h>

static void
go_back (KvsTraceView *self)
{
  kvs_view_state_retrace (self->state, FALSE);
}

static void
go_forward (KvsTraceView *self)
{
  kvs_view_state_retrace (self->state, TRUE);
}

static gboolean
on_time_given (gpointer owner, const char *text, GVariant *subject, GError **error)
{
  KvsViewState *state = KVS_TRACE_VIEW (owner)->state;
  gint64 time;

  if (!kvs_view_state_parse_time (state, text, &time, error))
    return FALSE;
  kvs_view_state_go_to_time (state, time);
  return TRUE;
}

static void
go_to_time (KvsTraceView *self)
{
  kvs_ask_for_text (self, &(KvsTextQuestion){
                              .heading = _ ("Go to Time"),
                              .body = _ ("Give a time on the trace’s clock, such as 17.556745, or "
                                         "a distance from the ruler’s origin, such as +1.5ms."),
                              .label = _ ("Time"),
                              .button = _ ("_Go"),
                              .answered = on_time_given,
                          });
}

static void
set_origin (KvsTraceView *self)
{
  kvs_view_state_set_origin (self->state, kvs_lanes_get_time (self->lanes));
}

static void
edit_marker (KvsTraceView *self)
{
  kvs_lanes_edit_marker (self->lanes, kvs_lanes_get_time (self->lanes));
}

static void
remove_marker (KvsTraceView *self)
{
  kvs_view_state_set_marker (self->state, kvs_lanes_get_time (self->lanes), NULL);
}

static void
go_to_marker (KvsTraceView *self, gboolean forward)
{
  if (!kvs_view_state_go_to_marker (self->state, forward))
    kvs_show_toast (GTK_WIDGET (self), _ ("There is no further marker"));
}

static void
previous_marker (KvsTraceView *self)
{
  go_to_marker (self, FALSE);
}

static void
next_marker (KvsTraceView *self)
{
  go_to_marker (self, TRUE);
}

static void
show_senders (KvsTraceView *self)
{
  kvs_lanes_show_senders (self->lanes, TRUE);
}

static void
hide_senders (KvsTraceView *self)
{
  kvs_lanes_show_senders (self->lanes, FALSE);
}

static void
choose_mode (KvsTraceView *self, GVariant *name)
{
  guint mode = KVS_LANE_SHARES;

  if (kvs_parse_choice ("lane-mode", g_variant_get_string (name, NULL), kvs_lane_mode_names, &mode,
                        NULL))
    kvs_view_state_set_mode (self->state, mode);
}

static const struct
{
  const char *name;
  void (*run) (KvsTraceView *self);
  guint key; /* without a modifier, or 0 */
} commands[] = {
  { .name = "back", .run = go_back },
  { .name = "forward", .run = go_forward },
  { .name = "go-to-time", .run = go_to_time },
  { .name = "set-origin", .run = set_origin, .key = GDK_KEY_o },
  { .name = "edit-marker", .run = edit_marker },
  { .name = "remove-marker", .run = remove_marker, .key = GDK_KEY_Delete },
  { .name = "previous-marker", .run = previous_marker, .key = GDK_KEY_bracketleft },
  { .name = "next-marker", .run = next_marker, .key = GDK_KEY_bracketright },
  { .name = "show-senders", .run = show_senders },
  { .name = "hide-senders", .run = hide_senders },
};

gboolean
kvs_trace_view_handle_timeline_key (KvsTraceView *self, guint key)
{
  const guint mode = key - GDK_KEY_1;

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (commands[i].key && commands[i].key == gdk_keyval_to_lower (key))
      {
        commands[i].run (self);
        return TRUE;
      }
  if (mode >= KVS_N_LANE_MODES)
    return FALSE;
  g_action_group_activate_action (G_ACTION_GROUP (self->actions), "lane-mode",
                                  g_variant_new_string (kvs_lane_mode_names[mode]));
  return TRUE;
}

static void
show_mode (KvsTraceView *self)
{
  static const char *const titles[KVS_N_LANE_MODES] = { [KVS_LANE_SHARES] = N_ ("Shares"),
                                                        [KVS_LANE_RATE] = N_ ("Rate"),
                                                        [KVS_LANE_DURATIONS] = N_ ("Durations") };
  const KvsLaneMode mode = kvs_view_state_get_mode (self->state);

  gtk_menu_button_set_label (self->mode_button,
                             self->document->shading ? _ (titles[mode]) : _ ("Timeline"));
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), "lane-mode")),
      g_variant_new_string (kvs_lane_mode_names[mode]));
}

static void
on_state_changed (KvsTraceView *self, KvsChange changes)
{
  if (changes & KVS_CHANGE_MODE)
    show_mode (self);
  kvs_trace_view_set_enabled (self, "show-senders", self->document->senders->len > 0);
  kvs_trace_view_set_enabled (self, "hide-senders", self->document->senders->len > 0);
  kvs_trace_view_set_enabled (self, "back", kvs_view_state_can_retrace (self->state, FALSE));
  kvs_trace_view_set_enabled (self, "forward", kvs_view_state_can_retrace (self->state, TRUE));
}

static void
add_mode_action (KvsTraceView *self, gboolean is_enabled)
{
  g_autoptr (GSimpleAction) action =
      g_simple_action_new_stateful ("lane-mode", G_VARIANT_TYPE_STRING, g_variant_new_string (""));

  g_simple_action_set_enabled (action, is_enabled);
  g_signal_connect_object (action, "activate", G_CALLBACK (choose_mode), self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

void
kvs_trace_view_add_timeline_actions (KvsTraceView *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    kvs_trace_view_add_action (self, commands[i].name, NULL, G_CALLBACK (commands[i].run));
  add_mode_action (self, kvs_trace_count_vcpus (self->document->trace) > 0);
  g_signal_connect_object (self->state, "changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
  on_state_changed (self, KVS_CHANGE_ALL);
}
