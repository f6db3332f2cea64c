#pragma once

#include "output/table.h"

typedef struct
{
  guint32 size;  /* in bytes */
  guint32 width; /* in terminal cells */
} KvsCellExtent;

typedef struct
{
  guint width; /* That of its widest cell. */
  gboolean has_values;
} KvsColumnExtent;

/* Consecutive rows of a table as a terminal shows them, formatted and measured. */
typedef struct
{
  guint n_rows;
  /* These two go row by row. The texts have nothing between them, and those of a column for export
   * only are empty. */
  GString *texts;
  GArray *cells; /* KvsCellExtent */
  KvsColumnExtent *columns;
} KvsCellTexts;

KvsCellTexts *kvs_cell_texts_new (void);
/* Replaces the rows, and uses their memory again. */
void kvs_cell_texts_set (KvsCellTexts *texts, const KvsTable *table, guint first_row, guint n_rows);
void kvs_cell_texts_free (KvsCellTexts *texts);
