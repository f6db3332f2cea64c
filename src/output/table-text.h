#pragma once

#include "output/table-cells.h"

/* Which columns of a table are written. Zeros give all the usual ones. */
typedef struct
{
  const char *columns; /* The user's choice, such as "name,samples" or "all". It may be NULL. */
  /* Aligned text is made to fit this many terminal cells, by leaving out columns and by cutting
   * long text. 0 is no limit. */
  guint width;
  /* The columns to keep longest, the most useful first, such as "name,total". The others follow
   * from left to right. It may be NULL, and may name columns that the table lacks. */
  const char *priorities;
} KvsTableLayout;

/* Writes tables of the same columns as aligned text. */
typedef struct _KvsAligner KvsAligner;

KvsAligner *kvs_aligner_new (void);
void kvs_aligner_free (KvsAligner *aligner);
/* Widens the columns for @texts, which are rows of @table. */
void kvs_aligner_widen (KvsAligner *aligner, const KvsTable *table, const KvsCellTexts *texts);
/* Does the same, and appends the rows. The titles come before them the first time, and again if a
 * column has to be left out. */
void kvs_aligner_append (KvsAligner *aligner, const KvsTable *table, const KvsCellTexts *texts,
                         const KvsTableLayout *layout, GString *out);
/* Names the columns that were left out, if any were. */
void kvs_aligner_finish (const KvsAligner *aligner, GString *out);
