#include "ui/widgets/table-view.h"

#include "base/text.h"
#include "ui/state/worker.h"
#include "ui/widgets/table-grid.h"
#include "ui/widgets/table-layout.h"

#include <glib/gi18n.h>

/* Longer tables are sorted and searched on the worker. */
#define MAX_ROWS_AT_ONCE 2000

/* A row of a table that may be gone from the view. */
typedef struct
{
  KvsTable *table; /* NULL for no row */
  guint row;
} Choice;

struct _KvsTableView
{
  GtkWidget parent_instance;

  GtkWidget *scroller;
  KvsTableGrid *grid;
  GtkWidget *message;
  KvsWorker *worker;
  const KvsTableStyle *style;

  KvsTable *source; /* in its own order */
  char *natural_column;
  char *sorted_column; /* NULL for the table's own order */
  gboolean is_reversed;
  Choice choice;
};

G_DEFINE_FINAL_TYPE (KvsTableView, kvs_table_view, GTK_TYPE_WIDGET)

enum
{
  ROW_CHOSEN,
  ROW_ACTIVATED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];
static const KvsTableStyle plain_style;

/* Putting a table in the user's order, and finding the chosen row in it. */
typedef struct
{
  KvsTable *table;
  int column;
  gboolean reverse;
  const char *keys;
  Choice choice;
  int chosen;
} Arrangement;

static void
set_choice (Choice *choice, KvsTable *table, guint row)
{
  if (table)
    kvs_table_ref (table);
  g_clear_pointer (&choice->table, kvs_table_unref);
  *choice = (Choice){ table, row };
}

static gboolean
is_key (const KvsColumn *column, const char *keys)
{
  if (keys)
    return kvs_column_is_listed (keys, column->name);
  return column->type == KVS_COLUMN_TEXT || column->type == KVS_COLUMN_ID ||
         column->type == KVS_COLUMN_ADDRESS || column->type == KVS_COLUMN_TIME;
}

static gboolean
is_same_row (const Choice *choice, const KvsTable *table, guint row, const char *keys)
{
  for (guint i = 0; i < kvs_table_get_n_columns (table); i++)
    {
      const KvsColumn *column = kvs_table_get_column (table, i);
      const KvsCell *a = kvs_table_get_cell (choice->table, choice->row, i);
      const KvsCell *b = kvs_table_get_cell (table, row, i);

      if (column->type != kvs_table_get_column (choice->table, i)->type)
        return FALSE;
      if (!is_key (column, keys) || (a->state != KVS_CELL_SET && b->state != KVS_CELL_SET))
        continue;
      if (a->state != b->state || (column->type == KVS_COLUMN_TEXT ? !g_str_equal (a->text, b->text)
                                                                   : a->integer != b->integer))
        return FALSE;
    }
  return TRUE;
}

static gpointer
arrange (gpointer input, KvsJob *job, GError **error)
{
  Arrangement *task = input;
  KvsTable *table = task->column < 0
                        ? kvs_table_ref (task->table)
                        : kvs_table_sort (task->table, (guint) task->column, task->reverse);

  task->chosen = -1;
  if (!task->choice.table ||
      kvs_table_get_n_columns (task->choice.table) != kvs_table_get_n_columns (table))
    return table;
  for (guint row = 0; row < kvs_table_get_n_rows (table) && task->chosen < 0; row++)
    if (is_same_row (&task->choice, table, row, task->keys))
      task->chosen = (int) row;
  return table;
}

static void
arrangement_free (gpointer data)
{
  Arrangement *task = data;

  set_choice (&task->choice, NULL, 0);
  kvs_table_unref (task->table);
  g_free (task);
}

static int
find_column (const KvsTableView *self, const char *name)
{
  return self->source && name ? kvs_table_find_column (self->source, name) : -1;
}

static void
show_arranged (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsTableView *self = owner;
  const Arrangement *task = input;
  int column = task->column < 0 ? find_column (self, self->natural_column) : task->column;
  gboolean is_descending =
      column >= 0 &&
      kvs_column_sorts_descending (kvs_table_get_column (result, (guint) column)) != task->reverse;

  kvs_table_grid_set_table (self->grid, result, column, is_descending);
  kvs_table_grid_set_chosen (self->grid, task->chosen);
}

static void
rearrange (KvsTableView *self)
{
  static const KvsWork work = { arrange, show_arranged, arrangement_free,
                                (GDestroyNotify) kvs_table_unref };
  Arrangement *task = g_new0 (Arrangement, 1);
  g_autoptr (KvsTable) table = NULL;

  task->table = kvs_table_ref (self->source);
  task->column = find_column (self, self->sorted_column);
  task->reverse = task->column >= 0 && self->is_reversed;
  task->keys = self->style->keys;
  set_choice (&task->choice, self->choice.table, self->choice.row);
  if (kvs_table_get_n_rows (self->source) > MAX_ROWS_AT_ONCE)
    {
      kvs_worker_start (self->worker, &work, task);
      return;
    }
  kvs_worker_cancel (self->worker);
  table = arrange (task, NULL, NULL);
  show_arranged (self, task, table, NULL);
  arrangement_free (task);
}

static void
on_heading_clicked (KvsTableView *self, guint column)
{
  const char *name = kvs_table_get_column (kvs_table_view_get_table (self), column)->name;
  gboolean is_sorted = find_column (self, self->sorted_column) >= 0;
  gboolean is_same =
      find_column (self, is_sorted ? self->sorted_column : self->natural_column) == (int) column;

  self->is_reversed = is_same && !(is_sorted && self->is_reversed);
  g_free (self->sorted_column);
  self->sorted_column = g_strdup (name);
  kvs_table_grid_reveal_row (self->grid, 0);
  rearrange (self);
}

static void
on_row_activated (KvsTableView *self, guint row, int column)
{
  g_signal_emit (self, signals[ROW_ACTIVATED], 0, row, column);
}

static gboolean
kvs_table_view_grab_focus (GtkWidget *widget)
{
  KvsTableView *self = KVS_TABLE_VIEW (widget);

  return gtk_widget_get_visible (self->scroller) && gtk_widget_grab_focus (GTK_WIDGET (self->grid));
}

static void
kvs_table_view_dispose (GObject *object)
{
  KvsTableView *self = KVS_TABLE_VIEW (object);

  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->scroller, gtk_widget_unparent);
  g_clear_pointer (&self->message, gtk_widget_unparent);
  g_clear_pointer (&self->source, kvs_table_unref);
  g_clear_pointer (&self->natural_column, g_free);
  g_clear_pointer (&self->sorted_column, g_free);
  set_choice (&self->choice, NULL, 0);
  G_OBJECT_CLASS (kvs_table_view_parent_class)->dispose (object);
}

static void
kvs_table_view_class_init (KvsTableViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_table_view_dispose;
  widget_class->grab_focus = kvs_table_view_grab_focus;
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name (widget_class, "tableview");
  signals[ROW_CHOSEN] = g_signal_new ("row-chosen", KVS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
  signals[ROW_ACTIVATED] = g_signal_new ("row-activated", KVS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_INT);
}

static void
kvs_table_view_init (KvsTableView *self)
{
  self->worker = kvs_worker_new (self);
  g_object_set (self, "hexpand", TRUE, "vexpand", TRUE, NULL);
  self->grid = g_object_new (KVS_TYPE_TABLE_GRID, NULL);
  kvs_table_view_set_style (self, &plain_style);
  kvs_set_accessible_label (self->grid, _ ("Table"));
  g_signal_connect_swapped (self->grid, "heading-clicked", G_CALLBACK (on_heading_clicked), self);
  g_signal_connect_swapped (self->grid, "row-clicked", G_CALLBACK (kvs_table_view_choose_row),
                            self);
  g_signal_connect_swapped (self->grid, "row-activated", G_CALLBACK (on_row_activated), self);

  self->scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->grid, "focusable", FALSE, NULL);
  gtk_widget_set_parent (self->scroller, GTK_WIDGET (self));
  self->message =
      g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "justify",
                    GTK_JUSTIFY_CENTER, "selectable", TRUE, "valign", GTK_ALIGN_CENTER, "halign",
                    GTK_ALIGN_CENTER, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->message, "dim-label");
  gtk_widget_set_parent (self->message, GTK_WIDGET (self));
}

GtkWidget *
kvs_table_view_new (void)
{
  return g_object_new (KVS_TYPE_TABLE_VIEW, NULL);
}

void
kvs_table_view_set_style (KvsTableView *self, const KvsTableStyle *style)
{
  self->style = style;
  kvs_table_grid_set_style (self->grid, style);
}

static void
show_message (KvsTableView *self, const char *message)
{
  g_autofree char *safe = kvs_message_for_display (message ? message : "");

  if (!g_str_equal (safe, gtk_label_get_text (GTK_LABEL (self->message))))
    gtk_label_set_text (GTK_LABEL (self->message), safe);
  gtk_widget_set_visible (self->message, message != NULL);
}

void
kvs_table_view_set_table (KvsTableView *self, KvsTable *table, const char *empty_text)
{
  kvs_table_ref (table);
  g_clear_pointer (&self->source, kvs_table_unref);
  self->source = table;
  gtk_widget_set_visible (self->scroller, TRUE);
  show_message (self, kvs_table_get_n_rows (table) == 0 ? empty_text : NULL);
  rearrange (self);
}

void
kvs_table_view_set_message (KvsTableView *self, const char *message)
{
  kvs_worker_cancel (self->worker);
  g_clear_pointer (&self->source, kvs_table_unref);
  kvs_table_grid_set_table (self->grid, NULL, -1, FALSE);
  kvs_table_grid_set_chosen (self->grid, -1);
  gtk_widget_set_visible (self->scroller, FALSE);
  show_message (self, message);
}

KvsTable *
kvs_table_view_get_table (KvsTableView *self)
{
  return kvs_table_grid_get_table (self->grid);
}

gboolean
kvs_table_view_get_order (KvsTableView *self, guint *column, gboolean *reverse)
{
  int found = find_column (self, self->sorted_column);

  *column = (guint) MAX (found, 0);
  *reverse = self->is_reversed;
  return found >= 0;
}

void
kvs_table_view_set_natural_order (KvsTableView *self, const char *column)
{
  g_free (self->natural_column);
  self->natural_column = g_strdup (column);
}

void
kvs_table_view_sort (KvsTableView *self, const char *column)
{
  g_free (self->sorted_column);
  self->sorted_column = g_strdup (column);
}

int
kvs_table_view_get_chosen_row (KvsTableView *self)
{
  return kvs_table_grid_get_chosen (self->grid);
}

void
kvs_table_view_choose_row (KvsTableView *self, int row)
{
  if (row < 0 && !self->choice.table)
    return;
  set_choice (&self->choice, row < 0 ? NULL : kvs_table_view_get_table (self),
              (guint) MAX (row, 0));
  kvs_table_grid_set_chosen (self->grid, row);
  /* A table on its way is looking for the row before. */
  if (kvs_worker_get_job (self->worker))
    rearrange (self);
  g_signal_emit (self, signals[ROW_CHOSEN], 0);
}

void
kvs_table_view_show_reasons (KvsTableView *self, const KvsTrace *trace)
{
  kvs_table_grid_show_reasons (self->grid, trace);
}

gboolean
kvs_table_view_shows_reasons (KvsTableView *self)
{
  return kvs_table_grid_shows_reasons (self->grid);
}
