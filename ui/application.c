#include "config.h"

#include "ui/application.h"

#include "base/paths.h"
#include "ui/widgets/style.h"
#include "ui/window/window.h"

#include <glib/gi18n.h>

#define N_NUMBERED_TABS 9

typedef struct
{
  const KvsRequest *options;
  const char *const *paths;
} Startup;

static gboolean
has_session_bus (void)
{
  g_autofree char *socket = g_build_filename (g_get_user_runtime_dir (), "bus", NULL);

  return g_getenv ("DBUS_SESSION_BUS_ADDRESS") || g_file_test (socket, G_FILE_TEST_EXISTS);
}

gboolean
kvs_open_display (void)
{
  /* As over ssh -X, or in a container: dconf and the accessibility bus would only complain. */
  if (!has_session_bus ())
    {
      g_setenv ("GSETTINGS_BACKEND", "keyfile", FALSE);
      if (!g_getenv ("AT_SPI_BUS_ADDRESS"))
        g_setenv ("GTK_A11Y", "none", FALSE);
    }
  /* With no GPU, OpenGL is emulated, and far slower than cairo. */
  if (!g_file_test ("/dev/dri", G_FILE_TEST_IS_DIR))
    g_setenv ("GSK_RENDERER", "cairo", FALSE);
  return gtk_init_check ();
}

static void
quit (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (application));

  for (GList *window = windows; window; window = window->next)
    gtk_window_close (window->data);
}

static void
show_help (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  GtkWindow *window = gtk_application_get_active_window (application);
  g_autofree char *path = kvs_find_data_file ("manual/window.html");
  g_autofree char *uri = path ? g_filename_to_uri (path, NULL, NULL) : NULL;

  if (uri)
    gtk_show_uri (window, uri, GDK_CURRENT_TIME);
  else
    kvs_show_toast (GTK_WIDGET (window), _ ("The manual is not installed"));
}

static void
on_startup (GtkApplication *application)
{
  static const GActionEntry actions[] = { { "quit", quit }, { "help", show_help } };
  static const char *const accelerators[][5] = {
    { "app.quit", "<Control>q" },
    { "app.help", "F1" },
    { "window.close", "<Control>w" },
    { "win.open", "<Control>o" },
    { "win.add-guest", "<Control><Shift>o" },
    { "win.save-workspace", "<Control>s" },
    { "win.new-window", "<Control>n" },
    { "win.reload", "<Control>r", "F5" },
    { "view.search", "<Control>f" },
    { "view.export-table", "<Control>e" },
    { "view.export-image", "<Control><Shift>e" },
    { "view.fit-trace", "<Control>0", "<Control>KP_0" },
    { "view.zoom-in", "<Control>plus", "<Control>equal", "<Control>KP_Add" },
    { "view.zoom-out", "<Control>minus", "<Control>KP_Subtract" },
    { "view.back", "<Alt>Left", "Back" },
    { "view.forward", "<Alt>Right", "Forward" },
    { "view.go-to-time", "<Control>g" },
    { "view.edit-marker", "<Control>m" },
    { "view.next-tab", "<Control>Page_Down" },
    { "view.previous-tab", "<Control>Page_Up" },
    { "view.show-tab::histogram", "<Control>h" },
    { "view.next-pane", "F6" },
    { "view.show-sidebar", "F9" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (application, accelerators[i][0], accelerators[i] + 1);
  for (int page = 0; page < N_NUMBERED_TABS; page++)
    {
      g_autofree char *action = g_strdup_printf ("view.focus-tab(%d)", page);
      g_autofree char *key = g_strdup_printf ("<Alt>%d", page + 1);

      gtk_application_set_accels_for_action (application, action, (const char *[]){ key, NULL });
    }
  gtk_window_set_default_icon_name (KVS_APP_ID);
}

static void
on_activate (GtkApplication *application, const Startup *startup)
{
  KvsWindow *window = kvs_window_new (application, startup->options);

  for (const char *const *path = startup->paths; path && *path; path++)
    {
      KvsRequest *request = kvs_request_copy (startup->options);

      request->path = g_strdup (*path);
      request->history_size = startup->options->history_size;
      kvs_window_open (window, request);
    }
  if (!startup->paths)
    gtk_window_present (GTK_WINDOW (window));
}

int
kvs_run_application (const KvsRequest *options, const char *const *paths)
{
  /* Not unique: each run has options, and perhaps plugins, of its own. */
  g_autoptr (AdwApplication) application =
      adw_application_new (KVS_APP_ID, G_APPLICATION_NON_UNIQUE);
  Startup startup = { options, paths };

  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), &startup);
  return g_application_run (G_APPLICATION (application), 0, NULL);
}
