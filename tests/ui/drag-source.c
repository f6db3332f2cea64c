/* A small window from which the file in the argument can be dragged, as from a file manager. */

#include <gtk/gtk.h>

int
main (int argc, char **argv)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GdkContentProvider) content = NULL;
  GtkWidget *window;

  g_return_val_if_fail (argc == 2, EXIT_FAILURE);
  gtk_init ();
  file = g_file_new_for_commandline_arg (argv[1]);
  content = gdk_content_provider_new_typed (GDK_TYPE_FILE_LIST, &(GSList){ .data = file });
  window = g_object_new (GTK_TYPE_WINDOW, "title", "Drag source", "default-width", 100,
                         "default-height", 100, "decorated", FALSE, NULL);
  gtk_widget_add_controller (window, g_object_new (GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  gtk_window_present (GTK_WINDOW (window));
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}
