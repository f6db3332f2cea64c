#include "ui/widgets/prompt.h"

#include "base/text.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define QUESTION_KEY "kvs-question"

static void present (gpointer owner, const KvsTextQuestion *question, const GError *error);

static void
question_free (gpointer data)
{
  KvsTextQuestion *question = data;

  g_clear_pointer (&question->subject, g_variant_unref);
  g_free (question);
}

static void
on_confirmed (gpointer owner, const char *response, AdwMessageDialog *dialog)
{
  KvsTextQuestion question =
      *(KvsTextQuestion *) g_object_get_data (G_OBJECT (dialog), QUESTION_KEY);
  g_autofree char *text = g_strstrip (g_strdup (
      gtk_editable_get_text (GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog)))));
  g_autoptr (GError) error = NULL;

  question.text = text;
  if (!question.answered (owner, text, question.subject, &error))
    present (owner, &question, error);
}

static void
present (gpointer owner, const KvsTextQuestion *question, const GError *error)
{
  g_autofree char *message = error ? kvs_message_for_display (error->message) : NULL;
  g_autofree char *body =
      g_strconcat (error ? message : "", error ? "\n\n" : "", question->body, NULL);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (owner)), question->heading, body));
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", question->text ? question->text : "",
                                   "placeholder-text", question->example, "activates-default", TRUE,
                                   "width-chars", 36, NULL);
  KvsTextQuestion *kept = g_memdup2 (question, sizeof *question);

  kept->text = NULL;
  if (kept->subject)
    g_variant_ref_sink (kept->subject);
  g_object_set_data_full (G_OBJECT (dialog), QUESTION_KEY, kept, question_free);
  kvs_set_accessible_label (entry, question->label);
  if (error)
    gtk_widget_add_css_class (entry, "error");
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "confirm", question->button,
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "confirm", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "confirm");
  g_signal_connect_object (dialog, "response::confirm", G_CALLBACK (on_confirmed), owner,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}

void
kvs_ask_for_text (gpointer owner, const KvsTextQuestion *question)
{
  present (owner, question, NULL);
}
