#include "column-view.h"

#define COLUMN_WIDTH 78

#define KVS_TYPE_TABLE_MODEL (kvs_table_model_get_type ())
G_DECLARE_FINAL_TYPE (KvsTableModel, kvs_table_model, KVS, TABLE_MODEL, GObject)

struct _KvsTableModel
{
  GObject parent_instance;

  KvsTable *table;         /* borrowed */
  GHashTable *bound_cells; /* from each GtkListItem to its column */
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return kvs_table_get_n_rows (KVS_TABLE_MODEL (model)->table);
}

/* An item needs no content, because its cells know their position. */
static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (KvsTableModel, kvs_table_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
kvs_table_model_finalize (GObject *object)
{
  g_hash_table_unref (KVS_TABLE_MODEL (object)->bound_cells);
  G_OBJECT_CLASS (kvs_table_model_parent_class)->finalize (object);
}

static void
kvs_table_model_class_init (KvsTableModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kvs_table_model_finalize;
}

static void
kvs_table_model_init (KvsTableModel *self)
{
  self->bound_cells = g_hash_table_new (NULL, NULL);
}

static void
write_cell (const KvsTableModel *model, GtkListItem *cell, guint column)
{
  g_autofree char *text =
      kvs_table_format_cell (model->table, gtk_list_item_get_position (cell), column);

  gtk_inscription_set_text (GTK_INSCRIPTION (gtk_list_item_get_child (cell)), text);
}

static void
on_setup (GObject *factory, GtkListItem *cell)
{
  gtk_list_item_set_child (cell, gtk_inscription_new (NULL));
}

static void
on_bind (GObject *factory, GtkListItem *cell, KvsTableModel *model)
{
  gpointer column = g_object_get_data (factory, "column");

  g_hash_table_insert (model->bound_cells, cell, column);
  write_cell (model, cell, GPOINTER_TO_UINT (column));
}

static void
on_unbind (GObject *factory, GtkListItem *cell, KvsTableModel *model)
{
  g_hash_table_remove (model->bound_cells, cell);
}

GtkWidget *
kvs_column_view_new (KvsTable *table)
{
  KvsTableModel *model = g_object_new (KVS_TYPE_TABLE_MODEL, NULL);
  GtkWidget *view, *scroller;

  model->table = table;
  view = gtk_column_view_new (NULL);
  gtk_widget_add_css_class (view, "data-table");
  for (guint i = 0; i < kvs_table_get_n_columns (table); i++)
    {
      GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
      g_autoptr (GtkColumnViewColumn) column =
          gtk_column_view_column_new (kvs_table_get_column (table, i)->title, factory);

      g_object_set_data (G_OBJECT (factory), "column", GUINT_TO_POINTER (i));
      g_signal_connect (factory, "setup", G_CALLBACK (on_setup), NULL);
      g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), model, 0);
      g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), model, 0);
      gtk_column_view_column_set_fixed_width (column, COLUMN_WIDTH);
      gtk_column_view_append_column (GTK_COLUMN_VIEW (view), column);
    }

  g_autoptr (GtkNoSelection) selection = gtk_no_selection_new (G_LIST_MODEL (model));

  gtk_column_view_set_model (GTK_COLUMN_VIEW (view), GTK_SELECTION_MODEL (selection));
  scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL);
  g_object_set_data (G_OBJECT (scroller), "model", model);
  return scroller;
}

void
kvs_column_view_replace_rows (GtkWidget *scroller, KvsTable *table)
{
  KvsTableModel *model = g_object_get_data (G_OBJECT (scroller), "model");
  guint n_rows = kvs_table_get_n_rows (table);

  model->table = table;
  g_list_model_items_changed (G_LIST_MODEL (model), 0, n_rows, n_rows);
}

void
kvs_column_view_rewrite_cells (GtkWidget *scroller, KvsTable *table)
{
  KvsTableModel *model = g_object_get_data (G_OBJECT (scroller), "model");
  GtkAdjustment *scroll = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller));
  double row_height = gtk_adjustment_get_upper (scroll) / kvs_table_get_n_rows (table);
  double top = gtk_adjustment_get_value (scroll);
  double bottom = top + gtk_adjustment_get_page_size (scroll);
  GHashTableIter iter;
  gpointer cell, column;

  model->table = table;
  g_hash_table_iter_init (&iter, model->bound_cells);
  while (g_hash_table_iter_next (&iter, &cell, &column))
    {
      double y = gtk_list_item_get_position (cell) * row_height;

      if (y + row_height > top && y < bottom)
        write_cell (model, cell, GPOINTER_TO_UINT (column));
    }
}
