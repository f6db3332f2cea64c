#pragma once

#include <glib.h>

/* The result of a query: typed columns and rows. Every front end shows, sorts and exports these,
 * so they cannot disagree. Once built, a table does not change and any thread may read it. */
typedef struct _KvsTable KvsTable;

typedef enum
{
  KVS_COLUMN_TEXT,
  KVS_COLUMN_ID, /* An integer that names something, such as a thread. */
  KVS_COLUMN_COUNT,
  KVS_COLUMN_ADDRESS, /* It is shown in hexadecimal, and is a string in JSON. */
  KVS_COLUMN_TIME,    /* A moment on the trace's clock. */
  KVS_COLUMN_DURATION,
  KVS_COLUMN_PERCENT, /* The cells of these two types use @real. */
  KVS_COLUMN_REAL,
} KvsColumnType;

typedef enum
{
  KVS_COLUMN_EXPORT_ONLY = 1 << 0, /* A terminal's table leaves it out. */
  KVS_COLUMN_SIGNED = 1 << 1,      /* It is a change, and is shown with its sign. */
  KVS_COLUMN_AS_PERF = 1 << 2,     /* A terminal shows it as perf does: 12.34us. */
} KvsColumnFlags;

typedef struct
{
  const char *name;  /* As in CSV and JSON. "_ns" becomes "_ticks" if the clock counts ticks. */
  const char *title; /* Marked with N_ (). */
  KvsColumnType type;
  KvsColumnFlags flags;
} KvsColumn;

typedef enum
{
  KVS_CELL_EMPTY,
  KVS_CELL_SET,
  KVS_CELL_PENDING, /* A percentile that has not been calculated yet. */
} KvsCellState;

typedef struct
{
  KvsCellState state;
  union
  {
    gint64 integer;
    double real;
    const char *text; /* It may hold any bytes. */
  };
} KvsCell;

/* Copies @columns. Each row has @data_size bytes of its own besides its cells. */
KvsTable *kvs_table_new (const KvsColumn *columns, guint n_columns, gboolean in_ticks,
                         gsize data_size);
KvsTable *kvs_table_ref (KvsTable *table);
void kvs_table_unref (KvsTable *table);

/* Building: begin a row, then put its cells from left to right. Cells left out stay empty.
 * Returns the row's zeroed data, valid until the next row is begun. */
gpointer kvs_table_add_row (KvsTable *table);
void kvs_table_put_integer (KvsTable *table, gint64 value);
void kvs_table_put_integer_if (KvsTable *table, gboolean exists, gint64 value);
void kvs_table_put_id (KvsTable *table, gint64 id);          /* A negative @id is empty. */
void kvs_table_put_real (KvsTable *table, double value);     /* NaN and infinity are empty. */
void kvs_table_put_text (KvsTable *table, const char *text); /* It is copied. NULL is empty. */
void kvs_table_put_state (KvsTable *table, KvsCellState state);
/* A copy of @text, or NULL, that lives as long as the table. */
const char *kvs_table_keep_text (KvsTable *table, const char *text);

guint kvs_table_get_n_rows (const KvsTable *table);
guint kvs_table_get_n_columns (const KvsTable *table);
gboolean kvs_table_is_in_ticks (const KvsTable *table);
const KvsColumn *kvs_table_get_column (const KvsTable *table, guint column);
const KvsCell *kvs_table_get_cell (const KvsTable *table, guint row, guint column);
gconstpointer kvs_table_get_row_data (const KvsTable *table, guint row);
/* Finds a column by its name, with or without the unit, or by perf's key ("sample", "time").
 * Returns -1 if there is none. */
int kvs_table_find_column (const KvsTable *table, const char *name);
/* The same, but it fails with a list of the columns. */
int kvs_table_require_column (const KvsTable *table, const char *name, GError **error);

/* Amounts sort largest first; text, ids, addresses and times ascending. */
gboolean kvs_column_sorts_descending (const KvsColumn *column);
/* The same rows, shared, in another order. Ties go by the columns from the left, empty cells come
 * last, and @reverse reverses the order. */
KvsTable *kvs_table_sort (KvsTable *table, guint column, gboolean reverse);

KvsTable *kvs_table_reverse (KvsTable *table);
/* The same rows with the columns named, in that order, and @flags added to each. */
KvsTable *kvs_table_select (const KvsTable *table, const char *const *names, KvsColumnFlags flags);
/* The same for the user's own list, such as "name,samples" or "all". It also shows the columns that
 * are otherwise for export only. */
KvsTable *kvs_table_choose_columns (const KvsTable *table, const char *list, GError **error);
/* Adds the rows of @other, which has the same columns. Their data is copied as it is. */
void kvs_table_append (KvsTable *table, const KvsTable *other);

/* A cell for people: "3.52 ms", "12,298", translated and safe for a plain label. */
char *kvs_table_format_cell (const KvsTable *table, guint row, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTable, kvs_table_unref)
