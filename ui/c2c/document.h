#pragma once

#include "analyses/c2c/contention.h"
#include "analyses/c2c/line-query.h"

/* What the tab and the lanes of one window share. The tab changes it, on the main thread; the
 * lanes hold the lock, because an exported image paints them on a worker. */
typedef struct
{
  GMutex lock;
  KvsLineQuery *query; /* of what the tab shows */
  KvsContention *contention;
  KvsContention *chosen; /* those of the open line, or NULL */

  /* The highest bar of the last range painted; 0 once @contention has changed. */
  struct
  {
    gint64 from;
    gint64 to;
    guint n_bars;
    guint64 count;
  } peak;

  /* These never change. */
  GArray *lanes;   /* guint32 threads */
  GArray *busiest; /* the few of those that set the lanes' common scale */
  KvsContention *overview;
} KvsLinesDocument;

/* Takes @query. */
KvsLinesDocument *kvs_lines_document_new (KvsLineQuery *query);
void kvs_lines_document_free (KvsLinesDocument *document);

/* Takes references to what the tab now shows. Returns whether the lanes need repainting. */
gboolean kvs_lines_document_update (KvsLinesDocument *document, const KvsLineQuery *query,
                                    KvsContention *contention, KvsContention *chosen);
