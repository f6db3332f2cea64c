#include "ui/widgets/files.h"

#include "base/output.h"
#include "base/text.h"
#include "ui/state/worker.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

/* Work that takes longer gets a toast with Cancel. */
#define PATIENCE_MS 500

void
kvs_show_error (gpointer widget, const char *heading, const GError *error)
{
  g_autofree char *body = kvs_message_for_display (error->message);
  GtkWidget *dialog = adw_message_dialog_new (
      widget ? GTK_WINDOW (gtk_widget_get_root (widget)) : NULL, heading, body);

  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
  adw_message_dialog_set_default_response (ADW_MESSAGE_DIALOG (dialog), "close");
  if (!widget)
    gtk_window_set_application (GTK_WINDOW (dialog),
                                GTK_APPLICATION (g_application_get_default ()));
  gtk_window_present (GTK_WINDOW (dialog));
}

/* Choosing */

typedef struct
{
  KvsFileQuestion question;
  GWeakRef owner;
} Choosing;

static void
on_chooser_response (GtkFileChooser *chooser, int response, Choosing *choosing)
{
  g_autoptr (GtkWidget) owner = g_weak_ref_get (&choosing->owner);
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  if (owner && file && g_file_peek_path (file))
    choosing->question.chosen (owner, g_file_peek_path (file), choosing->question.data);
  else if (owner && file)
    kvs_show_toast (owner, _ ("Only local files can be used"));
  if (choosing->question.free_data)
    choosing->question.free_data (choosing->question.data);
  g_weak_ref_clear (&choosing->owner);
  g_free (choosing);
  g_object_unref (chooser);
}

void
kvs_choose_file (gpointer owner, const KvsFileQuestion *question)
{
  GtkFileChooserAction action = question->save_name   ? GTK_FILE_CHOOSER_ACTION_SAVE
                                : question->is_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                      : GTK_FILE_CHOOSER_ACTION_OPEN;
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      question->title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);
  Choosing *choosing = g_new (Choosing, 1);

  choosing->question = *question;
  g_weak_ref_init (&choosing->owner, owner);
  if (question->save_name)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), question->save_name);
  g_signal_connect (chooser, "response", G_CALLBACK (on_chooser_response), choosing);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

char *
kvs_suggest_file_name (const KvsTrace *trace, const char *ending)
{
  g_autofree char *name = g_filename_display_basename (trace->path);
  int length = (int) strcspn (name, ".");

  return g_strdelimit (length > 0 && *name != '-'
                           ? g_strdup_printf ("%.*s-%s", length, name, ending)
                           : g_strdup (ending),
                       "/:", '-');
}

/* Saving */

typedef struct
{
  GWeakRef widget;
  KvsWorker *worker;
  char *path; /* NULL for the clipboard */
  KvsSaveFunc save;
  gpointer data;
  GDestroyNotify free_data;
  guint timeout;
  AdwToast *toast;
} Saving;

static void
saving_free (gpointer data)
{
  Saving *saving = data;

  g_clear_handle_id (&saving->timeout, g_source_remove);
  if (saving->toast)
    {
      g_signal_handlers_disconnect_by_data (saving->toast, saving->worker);
      adw_toast_dismiss (saving->toast);
      g_clear_weak_pointer (&saving->toast);
    }
  saving->free_data (saving->data);
  kvs_worker_free (saving->worker);
  g_weak_ref_clear (&saving->widget);
  g_free (saving->path);
  g_free (saving);
  g_application_release (g_application_get_default ());
}

static gboolean
offer_to_cancel (gpointer data)
{
  Saving *saving = data;
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&saving->widget);
  GtkWidget *overlay = widget ? gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY) : NULL;

  saving->timeout = 0;
  if (!overlay)
    return G_SOURCE_REMOVE;
  g_set_weak_pointer (&saving->toast,
                      g_object_new (ADW_TYPE_TOAST, "title", _ ("Exporting…"), "button-label",
                                    _ ("_Cancel"), "timeout", 0, NULL));
  g_signal_connect_swapped (saving->toast, "button-clicked", G_CALLBACK (kvs_worker_cancel),
                            saving->worker);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), saving->toast);
  return G_SOURCE_REMOVE;
}

static void
start_saving (gpointer widget, const KvsWork *work, Saving *saving)
{
  g_application_hold (g_application_get_default ());
  g_weak_ref_init (&saving->widget, widget);
  saving->worker = kvs_worker_new (NULL);
  saving->timeout = g_timeout_add (PATIENCE_MS, offer_to_cancel, saving);
  kvs_worker_start (saving->worker, work, saving);
}

static gpointer
save_file (gpointer input, KvsJob *job, GError **error)
{
  Saving *saving = input;

  return saving->save (saving->path, saving->data, job, error) ? saving : NULL;
}

static void
report_saved (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  Saving *saving = input;
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&saving->widget);
  g_autofree char *name = g_filename_display_basename (saving->path);
  g_autofree char *message = g_strdup_printf (_ ("Exported to %s"), name);

  if (error)
    kvs_show_error (widget, _ ("Could Not Export"), error);
  else if (widget)
    kvs_show_toast (widget, message);
}

void
kvs_save_in_background (gpointer widget, const char *path, KvsSaveFunc save, gpointer data,
                        GDestroyNotify free_data)
{
  static const KvsWork work = { save_file, report_saved, saving_free };
  Saving *saving = g_new (Saving, 1);

  *saving = (Saving){ .path = g_strdup (path), .save = save, .data = data, .free_data = free_data };
  start_saving (widget, &work, saving);
}

/* Tables */

typedef struct
{
  KvsExport export;
  KvsJob *job;
} TableExport;

static void
table_export_free (gpointer data)
{
  TableExport *table = data;

  if (table->export.free_data)
    table->export.free_data (table->export.data);
  g_free (table);
}

/* NULL, and the user is told, if there is no table. */
static TableExport *
get_table_export (KvsTab *tab)
{
  g_autofree TableExport *table = g_new0 (TableExport, 1);

  if (KVS_TAB_GET_CLASS (tab)->get_export (tab, &table->export))
    return g_steal_pointer (&table);
  kvs_show_toast (GTK_WIDGET (tab), _ ("This tab has no table at the moment"));
  return NULL;
}

static gboolean
write_csv (GOutputStream *stream, gpointer data, GError **error)
{
  const TableExport *table = data;

  return table->export.write (table->export.data, KVS_OUTPUT_CSV, stream, table->job, error);
}

static gboolean
save_csv (const char *path, gpointer data, KvsJob *job, GError **error)
{
  ((TableExport *) data)->job = job;
  return kvs_write_file (path, write_csv, data, error);
}

void
kvs_export_tab_to (KvsTab *tab, const char *path)
{
  TableExport *table = get_table_export (tab);

  if (table)
    kvs_save_in_background (tab, path, save_csv, table, table_export_free);
}

static void
on_csv_path_chosen (gpointer tab, const char *path, gpointer data)
{
  kvs_export_tab_to (tab, path);
}

void
kvs_export_tab (KvsTab *tab)
{
  g_autofree char *ending = g_strconcat (gtk_widget_get_name (GTK_WIDGET (tab)), ".csv", NULL);
  g_autofree char *name =
      kvs_suggest_file_name (kvs_view_state_get_trace (kvs_tab_get_state (tab)), ending);
  TableExport *table = get_table_export (tab);

  if (!table)
    return;
  table_export_free (table);
  kvs_choose_file (tab, &(KvsFileQuestion){ _ ("Export Table"), name, on_csv_path_chosen });
}

static gpointer
write_text (gpointer input, KvsJob *job, GError **error)
{
  const TableExport *table = ((Saving *) input)->data;
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (stream);

  if (!table->export.write (table->export.data, KVS_OUTPUT_TSV, stream, job, error) ||
      !g_output_stream_write_all (stream, "", 1, NULL, NULL, error) ||
      !g_output_stream_close (stream, NULL, error))
    return NULL;
  return g_memory_output_stream_steal_data (memory);
}

static void
put_on_clipboard (gpointer owner, gpointer input, gpointer text, const GError *error)
{
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&((Saving *) input)->widget);

  if (!widget)
    return;
  if (error)
    {
      kvs_show_error (widget, _ ("Could Not Copy"), error);
      return;
    }
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text);
  kvs_show_toast (widget, _ ("Copied to the clipboard"));
}

void
kvs_copy_tab (KvsTab *tab)
{
  static const KvsWork work = { write_text, put_on_clipboard, saving_free, g_free };
  TableExport *table = get_table_export (tab);
  Saving *saving;

  if (!table)
    return;
  saving = g_new (Saving, 1);
  *saving = (Saving){ .data = table, .free_data = table_export_free };
  start_saving (tab, &work, saving);
}
