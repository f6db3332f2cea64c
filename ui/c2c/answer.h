#pragma once

#include "analyses/c2c/contention.h"
#include "analyses/c2c/open-line.h"
#include "analyses/c2c/ranking.h"

/* All that the tab shows, worked out in one go on a worker, so that its parts always agree. */

typedef struct
{
  KvsLineQuery *query;
  guint line_size; /* the samples are read again if it is not the query's */
  char *symfs;     /* either of these replaces the one of the query's symbols */
  char *kallsyms;
  guint32 line;           /* to open if it is listed; otherwise the first is */
  gboolean opens_line;    /* FALSE leaves every line closed */
  gboolean keeps_ranking; /* only the line has changed */
  /* Earlier results that need not be made again where they still apply. Either may be NULL. */
  KvsContention *contention;
  KvsContention *chosen;
} KvsLinesQuestion;

typedef struct
{
  KvsRanking *ranking; /* NULL with keeps_ranking */
  KvsOpenLine *open;   /* these two are NULL where no line is open */
  KvsContention *chosen;
  KvsContention *contention;
  GStrv problems;
} KvsLinesAnswer;

/* Brings the memory and the symbols of the question's query up to date. */
KvsLinesAnswer *kvs_lines_answer_new (KvsLinesQuestion *question, KvsJob *job, GError **error);
void kvs_lines_answer_free (KvsLinesAnswer *answer);
void kvs_lines_question_free (KvsLinesQuestion *question);
