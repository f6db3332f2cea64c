#pragma once

#include "base/notes.h"
#include "input/text/lines.h"

/* Counts the lines that have some problem, and keeps the first as an example. */
typedef struct
{
  guint64 count;
  guint64 first_number;
  char first_text[240]; /* cut to fit */
} KvsLineCount;

void kvs_line_count_add (KvsLineCount *lines, guint64 number, const char *text);

/* The ways in which a text trace is incomplete. */
typedef struct
{
  KvsLineCount unreadable;     /* look like events, and were left out */
  KvsLineCount interruptions;  /* elisions and headings between events */
  KvsLineCount unknown_prefix; /* have text before the event, but no time that could be read */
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
