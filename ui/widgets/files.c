#include "ui/widgets/files.h"

#include "base/text.h"
#include "ui/state/trace-paths.h"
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
  g_autofree char *name = g_filename_display_basename (kvs_trace_get_path (trace));
  int length = (int) strcspn (name, ".");

  return g_strdelimit (length > 0 && *name != '-'
                           ? g_strdup_printf ("%.*s-%s", length, name, ending)
                           : g_strdup (ending),
                       "/:", '-');
}

/* Exporting to a file or the clipboard */

typedef struct
{
  GWeakRef widget;
  KvsWorker *worker;
  char *path; /* NULL for the clipboard */
  KvsSaveFunc save;
  KvsTextFunc make_text;
  gpointer data;
  GDestroyNotify free_data;
  guint timeout;
  AdwToast *toast;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  g_clear_handle_id (&export->timeout, g_source_remove);
  if (export->toast)
    {
      g_signal_handlers_disconnect_by_data (export->toast, export->worker);
      adw_toast_dismiss (export->toast);
      g_clear_weak_pointer (&export->toast);
    }
  export->free_data (export->data);
  kvs_worker_free (export->worker);
  g_weak_ref_clear (&export->widget);
  g_free (export->path);
  g_free (export);
  g_application_release (g_application_get_default ());
}

static gboolean
offer_to_cancel (gpointer data)
{
  Export *export = data;
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&export->widget);
  GtkWidget *overlay = widget ? gtk_widget_get_ancestor (widget, ADW_TYPE_TOAST_OVERLAY) : NULL;

  export->timeout = 0;
  if (!overlay)
    return G_SOURCE_REMOVE;
  g_set_weak_pointer (&export->toast,
                      g_object_new (ADW_TYPE_TOAST, "title", _ ("Exporting…"), "button-label",
                                    _ ("_Cancel"), "timeout", 0, NULL));
  g_signal_connect_swapped (export->toast, "button-clicked", G_CALLBACK (kvs_worker_cancel),
                            export->worker);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), export->toast);
  return G_SOURCE_REMOVE;
}

static void
start_export (gpointer widget, const KvsWork *work, Export *export)
{
  g_application_hold (g_application_get_default ());
  g_weak_ref_init (&export->widget, widget);
  export->worker = kvs_worker_new (NULL);
  export->timeout = g_timeout_add (PATIENCE_MS, offer_to_cancel, export);
  kvs_worker_start (export->worker, work, export);
}

static gpointer
save_file (gpointer input, KvsJob *job, GError **error)
{
  Export *export = input;

  if (!kvs_check_output_path (export->path, error))
    return NULL;
  return export->save (export->path, export->data, job, error) ? export : NULL;
}

static void
report_saved (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  Export *export = input;
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&export->widget);
  g_autofree char *name = g_filename_display_basename (export->path);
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
  static const KvsWork work = {
    .run = save_file,
    .done = report_saved,
    .free_input = export_free,
  };
  Export *export = g_new (Export, 1);

  *export = (Export){ .path = g_strdup (path), .save = save, .data = data, .free_data = free_data };
  start_export (widget, &work, export);
}

static gpointer
make_text (gpointer input, KvsJob *job, GError **error)
{
  const Export *export = input;

  return export->make_text (export->data, job, error);
}

static void
put_on_clipboard (gpointer owner, gpointer input, gpointer text, const GError *error)
{
  Export *export = input;
  g_autoptr (GtkWidget) widget = g_weak_ref_get (&export->widget);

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
kvs_copy_in_background (gpointer widget, KvsTextFunc func, gpointer data, GDestroyNotify free_data)
{
  static const KvsWork work = {
    .run = make_text,
    .done = put_on_clipboard,
    .free_input = export_free,
    .free_result = g_free,
  };
  Export *export = g_new (Export, 1);

  *export = (Export){ .make_text = func, .data = data, .free_data = free_data };
  start_export (widget, &work, export);
}
