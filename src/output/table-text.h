#pragma once

#include "output/table.h"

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
/* Makes room for the rows of @table. Appends the titles the first time, and again if a column has
 * to be left out for that. */
void kvs_aligner_begin (KvsAligner *aligner, const KvsTable *table, const KvsTableLayout *layout,
                        GString *out);
void kvs_aligner_append_row (const KvsAligner *aligner, const KvsTable *table, guint row,
                             GString *out);
/* Names the columns that were left out, if any were. */
void kvs_aligner_finish (const KvsAligner *aligner, GString *out);
