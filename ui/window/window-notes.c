#include "ui/widgets/style.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

static const char *const icons[] = {
  [KVS_NOTE_INFO] = "dialog-information-symbolic",
  [KVS_NOTE_WARNING] = "dialog-warning-symbolic",
  [KVS_NOTE_DAMAGE] = "dialog-error-symbolic",
};

static GtkWidget *
create_note_row (const KvsNote *note)
{
  static const char *const styles[] = { "dim-label", "warning", "error" };
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", icons[note->level], "valign",
                                  GTK_ALIGN_START, "margin-top", 2, NULL);

  gtk_widget_add_css_class (icon, styles[note->level]);
  gtk_box_append (GTK_BOX (row), icon);
  gtk_box_append (GTK_BOX (row),
                  g_object_new (GTK_TYPE_LABEL, "label", note->display_text, "wrap", TRUE,
                                "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0f, "width-chars",
                                48, "max-width-chars", 48, NULL));
  return row;
}

static void
offer_frequency (KvsWindow *self, const KvsTrace *trace)
{
  const guint64 khz = kvs_trace_get_info (trace)->estimated_khz;
  g_autofree char *text = g_strdup_printf (
      _ ("Times are in ticks. By the lengths of the halts, the clock runs at about %.3f GHz."),
      (double) khz / 1e6);

  gtk_label_set_text (self->clock_label, text);
  gtk_info_bar_set_revealed (self->clock_bar, khz > 0);
}

void
kvs_window_show_notes (KvsWindow *self, const KvsDocument *document)
{
  const KvsNotes *sources[] = { kvs_trace_get_notes (document->trace), document->notes };
  const KvsNote *gravest = NULL;
  g_autofree char *title = NULL;
  GtkWidget *child;
  guint count = 0;

  offer_frequency (self, document->trace);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->notes_list))))
    gtk_box_remove (self->notes_list, child);
  for (int level = KVS_NOTE_DAMAGE; level >= KVS_NOTE_INFO; level--)
    for (guint source = 0; source < G_N_ELEMENTS (sources); source++)
      for (guint i = 0; i < sources[source]->len; i++)
        {
          const KvsNote *note = sources[source]->pdata[i];

          if ((int) note->level != level)
            continue;
          gtk_box_append (self->notes_list, create_note_row (note));
          gravest = count++ ? gravest : note;
        }

  gtk_widget_set_visible (GTK_WIDGET (self->notes_button), gravest != NULL);
  gtk_info_bar_set_revealed (self->notes_bar, gravest && gravest->level != KVS_NOTE_INFO);
  if (!gravest)
    return;
  title = g_strdup_printf (
      ngettext ("%u Note About This Trace", "%u Notes About This Trace", count), count);
  gtk_menu_button_set_icon_name (self->notes_button, icons[gravest->level]);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->notes_button), title);
  kvs_set_accessible_label (self->notes_button, title);
  gtk_info_bar_set_message_type (
      self->notes_bar, gravest->level == KVS_NOTE_DAMAGE ? GTK_MESSAGE_ERROR : GTK_MESSAGE_WARNING);
  gtk_label_set_text (self->notes_label, gravest->display_text);
}
