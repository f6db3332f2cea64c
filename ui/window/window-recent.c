#include "base/text.h"
#include "ui/window/window-private.h"

#define APPLICATION "kvmscope"
#define MAX_IN_MENU 10
#define MAX_ON_START_PAGE 3

void
kvs_add_recent_file (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);
  char name[] = APPLICATION, command[] = APPLICATION " %f", type[] = "application/octet-stream";

  /* GTK does not make the folder of its list. */
  if (g_mkdir_with_parents (g_get_user_data_dir (), 0700) == 0)
    gtk_recent_manager_add_full (
        gtk_recent_manager_get_default (), uri,
        &(GtkRecentData){ .mime_type = type, .app_name = name, .app_exec = command });
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static void
add_entry (KvsWindow *self, const char *path, gboolean on_start_page)
{
  g_autofree char *base = g_path_get_basename (path), *parent = g_path_get_dirname (path);
  g_autofree char *name = kvs_text_for_display (base), *folder = kvs_text_for_display (parent);
  g_autofree char *folder_markup = g_markup_escape_text (folder, -1),
                  *name_markup = g_markup_escape_text (name, -1);
  g_autoptr (GString) label = g_string_new (name);
  g_autoptr (GMenuItem) item = NULL;
  GtkWidget *row;

  /* A menu takes an underscore for a mnemonic. */
  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target_value (item, "win.open-path", g_variant_new_bytestring (path));
  g_menu_append_item (self->recent_menu, item);
  if (!on_start_page)
    return;
  row = g_object_new (ADW_TYPE_ACTION_ROW, "title", name_markup, "subtitle", folder_markup,
                      "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (row), g_variant_new_bytestring (path));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  gtk_list_box_append (self->recent_list, row);
}

static void
list_recent_files (KvsWindow *self)
{
  g_autolist (GtkRecentInfo) items = g_list_sort (
      gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_newest_first);
  GtkListBoxRow *row;
  guint count = 0;

  g_menu_remove_all (self->recent_menu);
  while ((row = gtk_list_box_get_row_at_index (self->recent_list, 0)))
    gtk_list_box_remove (self->recent_list, GTK_WIDGET (row));
  for (GList *item = items; item && count < MAX_IN_MENU; item = item->next)
    {
      g_autofree char *path =
          gtk_recent_info_has_application (item->data, APPLICATION)
              ? g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL)
              : NULL;

      if (path && g_file_test (path, G_FILE_TEST_EXISTS))
        add_entry (self, path, count++ < MAX_ON_START_PAGE);
    }
  gtk_widget_set_visible (self->recent_group, count > 0);
}

void
kvs_window_init_recent (KvsWindow *self)
{
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed",
                           G_CALLBACK (list_recent_files), self, G_CONNECT_SWAPPED);
  list_recent_files (self);
}
