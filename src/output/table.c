#include "output/table.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

/* The cells of a table. Its sorted and selected forms share them. */
typedef struct
{
  GArray *cells;
  GByteArray *data;
  GStringChunk *texts;
  gsize data_size;
  guint n_rows;
  guint n_columns;
  guint n_put; /* How many cells of the last row have been put. */
} Store;

struct _KvsTable
{
  Store *store;
  KvsColumn *columns;
  guint *column_order;
  guint n_columns;
  guint *row_order; /* It is NULL if the rows are in the store's order. */
  gboolean in_ticks;
};

static void
store_clear (gpointer data)
{
  Store *store = data;

  g_array_unref (store->cells);
  g_byte_array_unref (store->data);
  g_string_chunk_free (store->texts);
}

static void
table_clear (gpointer data)
{
  KvsTable *table = data;

  g_atomic_rc_box_release_full (table->store, store_clear);
  g_free (table->columns);
  g_free (table->column_order);
  g_free (table->row_order);
}

KvsTable *
kvs_table_ref (KvsTable *table)
{
  return g_atomic_rc_box_acquire (table);
}

void
kvs_table_unref (KvsTable *table)
{
  g_atomic_rc_box_release_full (table, table_clear);
}

KvsTable *
kvs_table_new (const KvsColumn *columns, guint n_columns, gboolean in_ticks, gsize data_size)
{
  KvsTable *table = g_atomic_rc_box_new0 (KvsTable);
  Store *store = g_atomic_rc_box_new0 (Store);

  *store = (Store){ .cells = g_array_new (FALSE, TRUE, sizeof (KvsCell)),
                    .data = g_byte_array_new (),
                    .texts = g_string_chunk_new (4096),
                    .data_size = data_size,
                    .n_columns = n_columns };
  *table = (KvsTable){ .store = store,
                       .columns = g_new (KvsColumn, n_columns),
                       .column_order = g_new (guint, n_columns),
                       .n_columns = n_columns,
                       .in_ticks = in_ticks };
  for (guint i = 0; i < n_columns; i++)
    {
      const char *name = columns[i].name;
      g_autofree char *tick_name =
          in_ticks && g_str_has_suffix (name, "_ns")
              ? g_strdup_printf ("%.*sticks", (int) strlen (name) - 2, name)
              : NULL;

      table->columns[i] = columns[i];
      table->columns[i].name = kvs_table_keep_text (table, tick_name ? tick_name : name);
      table->column_order[i] = i;
    }
  return table;
}

gpointer
kvs_table_add_row (KvsTable *table)
{
  Store *store = table->store;

  store->n_rows++;
  store->n_put = 0;
  g_array_set_size (store->cells, store->n_rows * store->n_columns);
  if (store->data_size == 0)
    return NULL;
  g_byte_array_set_size (store->data, store->n_rows * store->data_size);
  return memset (store->data->data + store->data->len - store->data_size, 0, store->data_size);
}

static void
put (KvsTable *table, KvsCell cell)
{
  Store *store = table->store;

  g_assert (store->n_rows > 0 && store->n_put < store->n_columns);
  g_array_index (store->cells, KvsCell, store->cells->len - store->n_columns + store->n_put++) =
      cell;
}

void
kvs_table_put_integer_if (KvsTable *table, gboolean exists, gint64 value)
{
  put (table,
       (KvsCell){ .state = exists ? KVS_CELL_SET : KVS_CELL_EMPTY, .integer = exists ? value : 0 });
}

void
kvs_table_put_integer (KvsTable *table, gint64 value)
{
  kvs_table_put_integer_if (table, TRUE, value);
}

void
kvs_table_put_id (KvsTable *table, gint64 id)
{
  kvs_table_put_integer_if (table, id >= 0, id);
}

void
kvs_table_put_real (KvsTable *table, double value)
{
  put (table, isfinite (value) ? (KvsCell){ .state = KVS_CELL_SET, .real = value }
                               : (KvsCell){ .state = KVS_CELL_EMPTY });
}

void
kvs_table_put_text (KvsTable *table, const char *text)
{
  put (table, (KvsCell){ .state = text ? KVS_CELL_SET : KVS_CELL_EMPTY,
                         .text = kvs_table_keep_text (table, text) });
}

void
kvs_table_put_state (KvsTable *table, KvsCellState state)
{
  put (table, (KvsCell){ .state = state });
}

const char *
kvs_table_keep_text (KvsTable *table, const char *text)
{
  return text ? g_string_chunk_insert (table->store->texts, text) : NULL;
}

void
kvs_table_append (KvsTable *table, const KvsTable *other)
{
  for (guint row = 0; row < kvs_table_get_n_rows (other); row++)
    {
      gpointer data = kvs_table_add_row (table);

      if (data)
        memcpy (data, kvs_table_get_row_data (other, row), table->store->data_size);
      for (guint column = 0; column < other->n_columns; column++)
        {
          const KvsCell *cell = kvs_table_get_cell (other, row, column);

          if (other->columns[column].type == KVS_COLUMN_TEXT && cell->state == KVS_CELL_SET)
            kvs_table_put_text (table, cell->text);
          else
            put (table, *cell);
        }
    }
}

guint
kvs_table_get_n_rows (const KvsTable *table)
{
  return table->store->n_rows;
}

guint
kvs_table_get_n_columns (const KvsTable *table)
{
  return table->n_columns;
}

gboolean
kvs_table_is_in_ticks (const KvsTable *table)
{
  return table->in_ticks;
}

const KvsColumn *
kvs_table_get_column (const KvsTable *table, guint column)
{
  return &table->columns[column];
}

static gsize
get_stored_row (const KvsTable *table, guint row)
{
  return table->row_order ? table->row_order[row] : row;
}

static const KvsCell *
get_stored_cell (const KvsTable *table, gsize row, guint column)
{
  return &g_array_index (table->store->cells, KvsCell,
                         row * table->store->n_columns + table->column_order[column]);
}

const KvsCell *
kvs_table_get_cell (const KvsTable *table, guint row, guint column)
{
  return get_stored_cell (table, get_stored_row (table, row), column);
}

gconstpointer
kvs_table_get_row_data (const KvsTable *table, guint row)
{
  const Store *store = table->store;

  return store->data_size ? store->data->data + get_stored_row (table, row) * store->data_size
                          : NULL;
}

/* The length of @name without its unit of time. */
static gsize
get_stem_length (const char *name)
{
  return g_str_has_suffix (name, "_ns") || g_str_has_suffix (name, "_ticks")
             ? (gsize) (strrchr (name, '_') - name)
             : strlen (name);
}

int
kvs_table_find_column (const KvsTable *table, const char *name)
{
  static const struct
  {
    const char *key;
    const char *column;
  } perf_keys[] = {
    { .key = "sample", .column = "samples" },
    { .key = "time", .column = "total" },
    { .key = "avg", .column = "mean" },
    { .key = "max_t", .column = "max" },
    { .key = "min_t", .column = "min" },
    { .key = "mean_t", .column = "mean" },
    { .key = "ev_name", .column = "name" },
    { .key = "percent_sample", .column = "samples_pct" },
    { .key = "percent_time", .column = "time_pct" },
  };
  gsize length = get_stem_length (name);

  for (guint i = 0; i < table->n_columns; i++)
    if (get_stem_length (table->columns[i].name) == length &&
        strncmp (table->columns[i].name, name, length) == 0)
      return (int) i;
  for (guint i = 0; i < G_N_ELEMENTS (perf_keys); i++)
    if (g_str_equal (name, perf_keys[i].key))
      return kvs_table_find_column (table, perf_keys[i].column);
  return -1;
}

int
kvs_table_require_column (const KvsTable *table, const char *name, GError **error)
{
  const int column = kvs_table_find_column (table, name);
  g_autoptr (GString) names = NULL;

  if (column >= 0)
    return column;
  names = g_string_new (NULL);
  for (guint i = 0; i < table->n_columns; i++)
    g_string_append_printf (names, "%s%s", i ? ", " : "", table->columns[i].name);
  kvs_set_error (error, KVS_ERROR_USAGE, _ ("Unknown column “%s”. The columns are: %s"), name,
                 names->str);
  return -1;
}

gboolean
kvs_column_sorts_descending (const KvsColumn *column)
{
  return column->type == KVS_COLUMN_COUNT || column->type >= KVS_COLUMN_DURATION;
}

typedef struct
{
  const KvsTable *table;
  guint column;
  int direction;
} Order;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
compare_cells (const KvsTable *table, guint column, guint left_row, guint right_row, int direction)
{
  const KvsCell *left = get_stored_cell (table, left_row, column),
                *right = get_stored_cell (table, right_row, column);
  KvsColumnType type = table->columns[column].type;

  if (left->state != KVS_CELL_SET || right->state != KVS_CELL_SET)
    return (left->state != KVS_CELL_SET) - (right->state != KVS_CELL_SET);
  if (kvs_column_sorts_descending (&table->columns[column]))
    direction = -direction;
  if (type == KVS_COLUMN_TEXT)
    return direction * COMPARE (strcmp (left->text, right->text), 0);
  if (type == KVS_COLUMN_ADDRESS)
    return direction * COMPARE ((guint64) left->integer, (guint64) right->integer);
  return direction * (type >= KVS_COLUMN_PERCENT ? COMPARE (left->real, right->real)
                                                 : COMPARE (left->integer, right->integer));
}

static int
compare_rows (const Order *order, guint left, guint right)
{
  int result = compare_cells (order->table, order->column, left, right, order->direction);

  for (guint column = 0; result == 0 && column < order->table->n_columns; column++)
    result = compare_cells (order->table, column, left, right, order->direction);
  return result ? result : order->direction * COMPARE (left, right);
}

/* A row with what mostly decides its place: its number in the sorted column, and then its name.
 * Fetching those from the cells at each comparison would miss the cache in a large table. */
typedef struct
{
  gint64 number;
  guint row;
  guint8 has_keys;
  char name[sizeof "0xffffffffffffffff"]; /* It is cut to fit. */
} SortItem;

static SortItem
make_sort_item (const Order *order, guint row)
{
  const KvsTable *table = order->table;
  const KvsColumnType type = table->columns[order->column].type;
  const KvsCell *number = get_stored_cell (table, row, order->column);
  const KvsCell *name = get_stored_cell (table, row, 0);
  SortItem item = { .row = row };

  item.has_keys = (type == KVS_COLUMN_COUNT || type == KVS_COLUMN_DURATION) &&
                  table->columns[0].type == KVS_COLUMN_TEXT && number->state == KVS_CELL_SET &&
                  name->state == KVS_CELL_SET;
  if (item.has_keys)
    {
      item.number = number->integer;
      memcpy (item.name, name->text, strnlen (name->text, sizeof item.name));
    }
  return item;
}

static int
compare_items (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;
  const SortItem *left = a, *right = b;
  int result = 0;

  /* Counts and durations sort with the largest first. */
  if (left->has_keys && right->has_keys)
    result = left->number != right->number ? COMPARE (right->number, left->number)
                                           : memcmp (left->name, right->name, sizeof left->name);
  return result ? order->direction * COMPARE (result, 0)
                : compare_rows (order, left->row, right->row);
}

/* Returns a table with the same cells, whose order of rows and columns can be changed. */
static KvsTable *
copy_view (const KvsTable *table)
{
  KvsTable *view = g_atomic_rc_box_new (KvsTable);

  *view = *table;
  g_atomic_rc_box_acquire (table->store);
  view->columns = g_memdup2 (table->columns, table->n_columns * sizeof *table->columns);
  view->column_order =
      g_memdup2 (table->column_order, table->n_columns * sizeof *table->column_order);
  view->row_order = g_new (guint, table->store->n_rows + 1);
  for (guint row = 0; row < table->store->n_rows; row++)
    view->row_order[row] = get_stored_row (table, row);
  return view;
}

KvsTable *
kvs_table_sort (KvsTable *table, guint column, gboolean reverse)
{
  KvsTable *sorted = copy_view (table);
  Order order = { .table = table, .column = column, .direction = reverse ? -1 : 1 };
  const guint n_rows = table->store->n_rows;
  g_autofree SortItem *items = g_new (SortItem, n_rows + 1);

  for (guint row = 0; row < n_rows; row++)
    items[row] = make_sort_item (&order, sorted->row_order[row]);
  g_qsort_with_data (items, (gint) n_rows, sizeof *items, compare_items, &order);
  for (guint row = 0; row < n_rows; row++)
    sorted->row_order[row] = items[row].row;
  return sorted;
}

KvsTable *
kvs_table_reverse (KvsTable *table)
{
  KvsTable *reversed = copy_view (table);
  guint n_rows = table->store->n_rows;

  for (guint row = 0; row < n_rows; row++)
    reversed->row_order[row] = get_stored_row (table, n_rows - 1 - row);
  return reversed;
}

KvsTable *
kvs_table_select (const KvsTable *table, const char *const *names, KvsColumnFlags flags)
{
  KvsTable *selected = copy_view (table);

  for (selected->n_columns = 0; *names && selected->n_columns < table->n_columns; names++)
    {
      int column = kvs_table_find_column (table, *names);

      if (column < 0)
        continue;
      selected->columns[selected->n_columns] = table->columns[column];
      selected->columns[selected->n_columns].flags |= flags;
      selected->column_order[selected->n_columns++] = table->column_order[column];
    }
  return selected;
}

KvsTable *
kvs_table_choose_columns (const KvsTable *table, const char *list, GError **error)
{
  g_auto (GStrv) words = g_strsplit (*list ? list : ",", ",", -1);
  g_autofree const char **names = g_new0 (const char *, table->n_columns + 1);
  guint n_names = 0;
  KvsTable *chosen;

  for (char **word = words; *word && !g_str_equal (list, "all"); word++)
    {
      const int column = kvs_table_require_column (table, g_strstrip (*word), error);

      if (column < 0)
        return NULL;
      /* A repeated column would be a repeated key in JSON. */
      if (!g_strv_contains (names, table->columns[column].name))
        names[n_names++] = table->columns[column].name;
    }
  chosen = n_names > 0 ? kvs_table_select (table, names, 0) : copy_view (table);
  for (guint i = 0; i < chosen->n_columns; i++)
    chosen->columns[i].flags &= ~KVS_COLUMN_EXPORT_ONLY;
  return chosen;
}

char *
kvs_table_format_cell (const KvsTable *table, guint row, guint column)
{
  const KvsCell *cell = kvs_table_get_cell (table, row, column);
  gboolean is_signed = table->columns[column].flags & KVS_COLUMN_SIGNED;

  if (cell->state != KVS_CELL_SET)
    return g_strdup (cell->state == KVS_CELL_PENDING ? "…" : "–");
  switch (table->columns[column].type)
    {
    case KVS_COLUMN_TEXT:
      return kvs_text_for_display (cell->text);
    case KVS_COLUMN_ID:
      return g_strdup_printf ("%" PRId64, cell->integer);
    case KVS_COLUMN_COUNT:
      return g_strdup_printf (is_signed ? "%+'" PRId64 : "%'" PRId64, cell->integer);
    case KVS_COLUMN_ADDRESS:
      return g_strdup_printf ("0x%" PRIx64, (guint64) cell->integer);
    case KVS_COLUMN_TIME:
      return kvs_format_time (cell->integer, table->in_ticks);
    case KVS_COLUMN_DURATION:
      return kvs_format_duration (cell->integer, table->in_ticks);
    case KVS_COLUMN_PERCENT:
      return g_strdup_printf (is_signed ? "%+.1f%%" : "%.1f%%", cell->real);
    case KVS_COLUMN_REAL:
      break;
    }
  return g_strdup_printf (is_signed ? "%+'.1f" : "%'.1f", cell->real);
}
