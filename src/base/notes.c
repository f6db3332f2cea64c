#include "config.h"

#include "base/notes.h"

#include "base/text.h"

static void
note_free (gpointer data)
{
  KvsNote *note = data;

  g_free (note->text);
  g_free (note->display_text);
  g_free (note);
}

KvsNotes *
kvs_notes_new (void)
{
  return g_ptr_array_new_with_free_func (note_free);
}

G_GNUC_PRINTF (3, 0)
G_GNUC_PRINTF (4, 0)
static void
add (KvsNotes *notes, KvsNoteLevel level, const char *english, const char *translated, va_list args)
{
  KvsNote *note = g_new (KvsNote, 1);
  g_autofree char *display_text = NULL;
  va_list again;

  va_copy (again, args);
  note->level = level;
  note->text = g_strdup_vprintf (english, args);
  display_text = g_strdup_vprintf (translated, again);
  note->display_text = kvs_text_for_display (display_text);
  va_end (again);
  g_ptr_array_add (notes, note);
}

void
kvs_notes_add (KvsNotes *notes, KvsNoteLevel level, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  add (notes, level, format, g_dgettext (GETTEXT_PACKAGE, format), args);
  va_end (args);
}

void
kvs_notes_add_plural (KvsNotes *notes, KvsNoteLevel level, guint64 count, const char *singular,
                      const char *plural, ...)
{
  va_list args;

  va_start (args, plural);
  add (notes, level, count == 1 ? singular : plural,
       g_dngettext (GETTEXT_PACKAGE, singular, plural, count), args);
  va_end (args);
}

gboolean
kvs_notes_have_damage (const KvsNotes *notes)
{
  for (guint i = 0; i < notes->len; i++)
    {
      const KvsNote *note = notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE)
        return TRUE;
    }
  return FALSE;
}

KvsNotes *
kvs_notes_copy (const KvsNotes *notes)
{
  KvsNotes *copies = kvs_notes_new ();

  for (guint i = 0; i < notes->len; i++)
    {
      KvsNote *copy = g_memdup2 (notes->pdata[i], sizeof *copy);

      copy->text = g_strdup (copy->text);
      copy->display_text = g_strdup (copy->display_text);
      g_ptr_array_add (copies, copy);
    }
  return copies;
}

void
kvs_notes_add_about (KvsNotes *notes, const char *subject, const KvsNote *note)
{
  g_autofree char *safe = kvs_text_for_display (subject);
  KvsNote *copy = g_new (KvsNote, 1);

  *copy = (KvsNote){ .level = note->level,
                     .text = g_strjoin (": ", subject, note->text, NULL),
                     .display_text = g_strjoin (": ", safe, note->display_text, NULL) };
  g_ptr_array_add (notes, copy);
}
