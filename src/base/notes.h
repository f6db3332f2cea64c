#pragma once

#include <glib.h>

typedef enum
{
  KVS_NOTE_INFO,
  KVS_NOTE_WARNING, /* some numbers may mislead */
  KVS_NOTE_DAMAGE,  /* part of the file could not be read */
} KvsNoteLevel;

typedef struct
{
  KvsNoteLevel level;
  char *text;         /* English, for CSV and JSON */
  char *display_text; /* translated, and safe for a terminal or a plain label */
} KvsNote;

/* What is doubtful about an input: a GPtrArray of KvsNote. */
typedef GPtrArray KvsNotes;

KvsNotes *kvs_notes_new (void);
KvsNotes *kvs_notes_copy (const KvsNotes *notes);

/* These translate the format themselves: pass it in N_ (). xgettext knows the plural form. */
void kvs_notes_add (KvsNotes *notes, KvsNoteLevel level, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void kvs_notes_add_plural (KvsNotes *notes, KvsNoteLevel level, guint64 count, const char *singular,
                           const char *plural, ...) G_GNUC_PRINTF (5, 6);

/* Adds a copy of @note that begins with @subject. */
void kvs_notes_add_about (KvsNotes *notes, const char *subject, const KvsNote *note);

gboolean kvs_notes_have_damage (const KvsNotes *notes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsNotes, g_ptr_array_unref)
