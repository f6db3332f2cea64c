#include "config.h"

#include "base/paths.h"
#include "ui/widgets/files.h"
#include "ui/widgets/prompt.h"
#include "ui/widgets/style.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

/* Opening */

static void
on_trace_chosen (gpointer self, const char *path, gpointer data)
{
  kvs_window_open_path (self, path);
}

static void
open_dialog (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_choose_file (self, &(KvsFileQuestion){ _ ("Open a Trace"), NULL, on_trace_chosen });
}

static void
open_path (GSimpleAction *action, GVariant *path, gpointer self)
{
  kvs_window_open_path (self, g_variant_get_bytestring (path));
}

static void
open_sample (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *path = kvs_find_data_file ("sample.trace.dat");

  if (path)
    kvs_window_open_path (self, path);
  else
    kvs_show_toast (self, _ ("The sample trace is not installed"));
}

static void
open_pair (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autofree char *host = kvs_find_data_file ("pair.trace.dat");
  g_autofree char *guest = kvs_find_data_file ("pair.guest.trace.dat");
  KvsRequest *request;

  if (!host || !guest)
    {
      kvs_show_toast (self, _ ("The sample trace is not installed"));
      return;
    }
  request = kvs_request_for_other (KVS_WINDOW (self)->options, host);
  kvs_request_add_guest (request, guest);
  kvs_window_open (self, request);
}

/* The guests among @files go with the first host among them, or else with the one that is open. */
static void
open_files (KvsWindow *self, const GSList *files)
{
  g_autoptr (GPtrArray) hosts = g_ptr_array_new ();
  g_autoptr (GPtrArray) guests = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (; files; files = files->next)
    {
      const char *path = g_file_peek_path (files->data);

      if (path)
        g_ptr_array_add (kvs_is_guest_file (path) ? guests : hosts, (gpointer) path);
      else
        kvs_show_toast (GTK_WIDGET (self), _ ("Only local files can be used"));
    }
  if (hosts->len == 0 && guests->len > 0 &&
      g_action_group_get_action_enabled (G_ACTION_GROUP (self), "add-guest"))
    kvs_window_add_guests (self, (const char *const *) guests->pdata);
  else if (hosts->len == 0)
    g_ptr_array_extend_and_steal (hosts, g_steal_pointer (&guests));
  for (guint i = 0; i < hosts->len; i++)
    {
      KvsRequest *request = kvs_request_for_other (self->options, hosts->pdata[i]);

      for (guint guest = 0; i == 0 && guests && guest < guests->len; guest++)
        kvs_request_add_guest (request, guests->pdata[guest]);
      kvs_window_open (self, request);
    }
}

/* Files, or the text of a trace. */
static gboolean
open_value (KvsWindow *self, const GValue *value)
{
  KvsRequest *request;
  const char *text;

  if (G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    {
      open_files (self, g_value_get_boxed (value));
      return TRUE;
    }
  text = g_value_get_string (value);
  if (!text || !*text)
    return FALSE;
  request = kvs_request_for_other (self->options, _ ("Pasted Text"));
  request->bytes = g_bytes_new (text, strlen (text));
  kvs_window_open (self, request);
  return TRUE;
}

static void
on_clipboard_read (GObject *clipboard, GAsyncResult *result, gpointer self)
{
  g_autoptr (GError) error = NULL;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, &error);

  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) &&
      !(value && open_value (self, value)))
    kvs_show_toast (self, _ ("The clipboard holds no text"));
}

static void
paste (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (self);
  gboolean has_files = gdk_content_formats_contain_mime_type (gdk_clipboard_get_formats (clipboard),
                                                              "text/uri-list");

  gdk_clipboard_read_value_async (clipboard, has_files ? GDK_TYPE_FILE_LIST : G_TYPE_STRING,
                                  G_PRIORITY_DEFAULT, KVS_WINDOW (self)->closing, on_clipboard_read,
                                  self);
}

static void
reload (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_window_reload (self, NULL);
}

static void
add_guest (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_window_choose_guest (self);
}

static void
add_offered_guests (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  if (KVS_WINDOW (self)->offered_guests)
    kvs_window_add_guests (self, (const char *const *) KVS_WINDOW (self)->offered_guests);
}

static void
save_workspace (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_window_save_workspace (self);
}

static void
use_frequency (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_window_use_frequency (self);
}

static void
cancel (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_window_cancel_loading (self);
}

static void
new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_present (
      GTK_WINDOW (kvs_window_new (gtk_window_get_application (self), KVS_WINDOW (self)->options)));
}

/* Dialogs */

static gboolean
on_pair_given (gpointer self, const char *pair, GVariant *subject, GError **error)
{
  if (*pair)
    kvs_window_reload (self, pair);
  return TRUE;
}

static void
add_pair (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_ask_for_text (
      self,
      &(KvsTextQuestion){
          .heading = _ ("Time a Pair of Events"),
          .body = _ (
              "Name the event that begins a span and the one that ends it on the same thread, and "
              "perhaps a field of the first to group by, as BEGIN:END:FIELD."),
          .label = _ ("Pair of events"),
          .button = _ ("_Add"),
          .example = "kvm_page_fault:kvm_entry:error_code",
          .answered = on_pair_given,
      });
}

static void
about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  adw_show_about_window (self, "application-name", "kvmscope", "application-icon", KVS_APP_ID,
                         "version", KVS_VERSION, "comments",
                         _ ("See where the time of KVM’s virtual CPUs goes"), "license-type",
                         GTK_LICENSE_GPL_2_0, NULL);
}

static void
show_notes (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_menu_button_popup (KVS_WINDOW (self)->notes_button);
}

static void
toast (GSimpleAction *action, GVariant *text, gpointer self)
{
  g_autofree char *markup = g_markup_escape_text (g_variant_get_string (text, NULL), -1);

  adw_toast_overlay_add_toast (KVS_WINDOW (self)->toasts,
                               g_object_new (ADW_TYPE_TOAST, "title", markup, "timeout", 3,
                                             "priority", ADW_TOAST_PRIORITY_HIGH, NULL));
}

static void
copy_command (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (self),
                          gtk_label_get_text (KVS_WINDOW (self)->record_command));
  kvs_show_toast (self, _ ("Copied to the clipboard"));
}

/* These are no accelerators, because entries come first. */
static gboolean
on_key_pressed (KvsWindow *self, guint key, guint code, GdkModifierType modifiers)
{
  const char *page = gtk_stack_get_visible_child_name (self->pages);
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));

  if (focus && gtk_widget_get_native (focus) != GTK_NATIVE (self))
    return FALSE;
  if (gdk_keyval_to_lower (key) == GDK_KEY_v && (modifiers & GDK_CONTROL_MASK))
    return gtk_widget_activate_action (GTK_WIDGET (self), "win.paste", NULL);
  if (key == GDK_KEY_Escape && g_str_equal (page, "loading"))
    return gtk_widget_activate_action (GTK_WIDGET (self), "win.cancel", NULL);
  return g_str_equal (page, "trace") &&
         kvs_trace_view_handle_key (self->view, key, code, modifiers);
}

void
kvs_window_update_actions (KvsWindow *self)
{
  gboolean can_reload = self->view && !self->live && !kvs_worker_get_job (self->loader) &&
                        (self->request->bytes || kvs_request_is_for_file (self->request));

  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self), "reload"), "enabled", can_reload,
                NULL);
  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self), "save-workspace"), "enabled",
                can_reload && !self->request->bytes, NULL);
  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self), "add-guest"), "enabled",
                can_reload && !self->request->bytes, NULL);
  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self), "use-frequency"), "enabled",
                can_reload, NULL);
  g_object_set (g_action_map_lookup_action (G_ACTION_MAP (self), "add-pair"), "enabled", can_reload,
                NULL);
}

void
kvs_window_init_actions (KvsWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", open_dialog },
    { "open-path", open_path, "ay" },
    { "open-sample", open_sample },
    { "open-pair", open_pair },
    { "add-guest", add_guest },
    { "add-offered-guests", add_offered_guests },
    { "paste", paste },
    { "reload", reload },
    { "save-workspace", save_workspace },
    { "use-frequency", use_frequency },
    { "cancel", cancel },
    { "new-window", new_window },
    { "add-pair", add_pair },
    { "about", about },
    { "show-notes", show_notes },
    { "toast", toast, "s" },
    { "copy-command", copy_command },
  };
  GtkDropTarget *drop =
      kvs_add_controller (self, gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY));

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_drop_target_set_gtypes (drop, (GType[]){ GDK_TYPE_FILE_LIST, G_TYPE_STRING }, 2);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (open_value), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
}
