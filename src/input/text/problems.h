#pragma once

#include "base/notes.h"
#include "input/text/lines.h"

/* The lines of a text that have one thing in common. */
typedef struct
{
  guint64 count;
  guint64 first_number;
  char first_text[240]; /* cut to fit */
} KvsLineTally;

void kvs_line_tally_add (KvsLineTally *tally, guint64 number, const char *text);

/* What keeps a text from telling as much as its recording would. */
typedef struct
{
  KvsLineTally unreadable;     /* look like events, and were left out */
  KvsLineTally interruptions;  /* elisions and headings between events */
  KvsLineTally unknown_prefix; /* have text before the event, but no time that could be read */
  guint64 cut_line;            /* 0 for none */
  gboolean lacks_times;
  gboolean lacks_thread_ids;
} KvsTextProblems;

/* @size is that of the source. */
void kvs_text_problems_add_notes (const KvsTextProblems *problems, const KvsLinesSummary *summary,
                                  guint64 size, KvsNotes *notes);
/* Says why a text gave no trace. */
void kvs_text_problems_set_error (const KvsTextProblems *problems, const KvsLinesSummary *summary,
                                  GError **error);
