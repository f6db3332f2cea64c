#pragma once

#include "analyses/c2c/contention.h"
#include "analyses/c2c/line-details.h"
#include "analyses/c2c/ranking.h"

/* A worker computes all that the tab shows in one request, so that its parts always agree. */

typedef struct
{
  KvsLineQuery *query;
  guint line_size; /* the samples are read again if it is not the query's */
  char *symfs;     /* If set, these two replace the options of the query's symbols. */
  char *kallsyms;
  guint32 line;           /* to open if it is listed; otherwise the first is */
  gboolean opens_line;    /* FALSE leaves every line closed */
  gboolean keeps_ranking; /* only the line has changed */
  /* Earlier results that need not be made again where they still apply. Either may be NULL. */
  KvsContention *contention;
  KvsContention *chosen;
} KvsLinesRequest;

typedef struct
{
  KvsRanking *ranking;     /* NULL with keeps_ranking */
  KvsLineDetails *details; /* these two are NULL where no line is open */
  KvsContention *chosen;
  KvsContention *contention;
  GStrv problems;
} KvsLinesResult;

/* Brings the memory and the symbols of the request's query up to date. */
KvsLinesResult *kvs_lines_result_new (KvsLinesRequest *request, KvsJob *job, GError **error);
void kvs_lines_result_free (KvsLinesResult *result);
void kvs_lines_request_free (KvsLinesRequest *request);
