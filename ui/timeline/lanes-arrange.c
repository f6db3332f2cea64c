/* Selecting, folding, pinning, resizing and renaming rows. */

#include "ui/timeline/arrows.h"
#include "ui/timeline/lanes-private.h"
#include "ui/widgets/prompt.h"

#include <glib/gi18n.h>

static KvsLaneSetting
get_setting (KvsLanes *self, const char *key)
{
  return *kvs_lane_settings_get (kvs_view_state_get_lane_settings (self->state), key);
}

void
kvs_lanes_toggle (KvsLanes *self, const char *key)
{
  KvsLaneSetting setting = get_setting (self, key);

  setting.is_toggled = !setting.is_toggled;
  kvs_view_state_set_lane_setting (self->state, key, &setting);
}

static void
show_sender (KvsLanes *self, KvsOtherSender sender, gboolean is_shown)
{
  g_autofree char *key = kvs_make_sender_key (kvs_scene_get_trace (&self->scene), sender);

  if (get_setting (self, key).is_toggled != is_shown)
    kvs_lanes_toggle (self, key);
}

void
kvs_lanes_show_senders (KvsLanes *self, gboolean are_shown)
{
  const GArray *senders = self->scene.rows->document->senders;

  for (guint i = 0; i < senders->len; i++)
    show_sender (self, g_array_index (senders, KvsOtherSender, i), are_shown);
}

void
kvs_lanes_make_room_for_span (KvsLanes *self, KvsSpanRef span)
{
  const KvsTrace *trace = kvs_scene_get_trace (&self->scene);
  const KvsRowSection *vm = kvs_rows_find_vm (self->scene.rows, span.owner);
  g_autoptr (GArray) interrupts = kvs_list_arrows_of_span (trace, span);

  if (vm && !kvs_rows_find_track (self->scene.rows, (KvsTrackRef){ .owner = span.owner }))
    kvs_lanes_toggle (self, vm->key);
  for (guint i = 0; i < interrupts->len; i++)
    {
      const KvsSpan sent = kvs_trace_get_span (trace, g_array_index (interrupts, KvsSpanRef, i));
      KvsOtherSender sender;

      if (kvs_class_get_other_sender (&kvs_trace_get_classes (trace)[sent.class_id], trace,
                                      &sender))
        show_sender (self, sender, TRUE);
    }
}

static void
select_run (KvsLanes *self, guint from, guint to)
{
  const KvsRows *rows = self->scene.rows;

  kvs_view_state_select_lanes (self->state, 0, 0, FALSE);
  for (guint i = MIN (from, to); i <= MAX (from, to) && i < rows->rows->len; i++)
    if (kvs_rows_get (rows, i)->kind == KVS_ROW_VCPU)
      kvs_view_state_select_lanes (self->state, kvs_rows_get (rows, i)->lane, 1, TRUE);
}

static void
select_lane (KvsLanes *self, const KvsRow *row, GdkModifierType modifiers)
{
  const GArray *selected = kvs_view_state_get_lanes (self->state);
  const gboolean is_only_one =
      selected && selected->len == 1 && kvs_view_state_is_lane_selected (self->state, row->lane);

  if (selected && (modifiers & GDK_SHIFT_MASK))
    {
      select_run (self, self->anchor_row, self->cursor);
      return;
    }
  self->anchor_row = self->cursor;
  kvs_view_state_select_lanes (self->state, row->lane, 1,
                               is_only_one || (modifiers & GDK_CONTROL_MASK));
}

/* Adds all of its vCPUs, or takes them away if all were selected. */
static void
toggle_vm (KvsLanes *self, const GArray *vcpus)
{
  gboolean were_all = TRUE;

  for (guint i = 0; i < vcpus->len; i++)
    were_all &= kvs_view_state_is_lane_selected (self->state, g_array_index (vcpus, guint, i));
  for (guint i = 0; i < vcpus->len; i++)
    if (were_all || !kvs_view_state_is_lane_selected (self->state, g_array_index (vcpus, guint, i)))
      kvs_view_state_select_lanes (self->state, g_array_index (vcpus, guint, i), 1, TRUE);
}

void
kvs_lanes_activate_row (KvsLanes *self, const KvsRow *row, GdkModifierType modifiers)
{
  const KvsRowSection *section = kvs_rows_get_section (self->scene.rows, row);

  self->cursor = kvs_rows_get_index (self->scene.rows, row);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  if (row->kind != KVS_ROW_HEADING)
    {
      if (section->kind == KVS_ROW_VCPU)
        select_lane (self, row, modifiers);
    }
  else if (section->kind == KVS_ROW_VCPU && (modifiers & GDK_CONTROL_MASK))
    toggle_vm (self, section->lanes);
  else
    kvs_lanes_toggle (self, row->key);
}

void
kvs_lanes_pin_row (KvsLanes *self, const KvsRow *row)
{
  KvsLaneSetting setting;

  while (row->is_sub_row)
    row--;
  setting = *row->setting;
  setting.is_pinned = !setting.is_pinned;
  if (row->kind != KVS_ROW_HEADING)
    kvs_view_state_set_lane_setting (self->state, row->key, &setting);
}

void
kvs_lanes_resize_row (KvsLanes *self, const KvsRow *row, int height)
{
  KvsLaneSetting setting = *row->setting;
  const double wanted = round (height / self->scene.unit);

  setting.height = height ? (guint) CLAMP (wanted, KVS_MIN_LANE_HEIGHT, KVS_MAX_LANE_HEIGHT) : 0;
  if (row->kind != KVS_ROW_HEADING && setting.height != row->setting->height)
    kvs_view_state_set_lane_setting (self->state, row->key, &setting);
}

static gboolean
on_named (gpointer owner, const char *name, GVariant *subject, GError **error)
{
  KvsLanes *self = owner;
  const char *key = g_variant_get_bytestring (subject);
  KvsLaneSetting setting = get_setting (self, key);

  if (*name && !kvs_rows_check_name (self->scene.rows, key, name, error))
    return FALSE;
  setting.name = *name ? (char *) name : NULL;
  kvs_view_state_set_lane_setting (self->state, key, &setting);
  return TRUE;
}

void
kvs_lanes_rename_row (KvsLanes *self, const KvsRow *row)
{
  kvs_ask_for_text (self, &(KvsTextQuestion){
                              .heading = _ ("Rename"),
                              .body = _ ("Leave the name empty to get the usual one back."),
                              .label = _ ("Name"),
                              .button = _ ("_Rename"),
                              .text = row->setting->name,
                              .answered = on_named,
                              .subject = g_variant_new_bytestring (row->key),
                          });
}
