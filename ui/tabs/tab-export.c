#include "ui/tabs/tab-export.h"

#include "base/output.h"
#include "ui/widgets/files.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

typedef struct
{
  KvsExport export;
  KvsJob *job;
} TableExport;

static void
table_export_free (gpointer data)
{
  TableExport *table = data;

  if (table->export.free_data)
    table->export.free_data (table->export.data);
  g_free (table);
}

/* Returns NULL, and tells the user, if there is no table. */
static TableExport *
get_table_export (KvsTab *tab)
{
  g_autofree TableExport *table = g_new0 (TableExport, 1);

  if (KVS_TAB_GET_CLASS (tab)->get_export (tab, &table->export))
    return g_steal_pointer (&table);
  kvs_show_toast (GTK_WIDGET (tab), _ ("This tab has no table at the moment"));
  return NULL;
}

static gboolean
write_csv (GOutputStream *stream, gpointer data, GError **error)
{
  const TableExport *table = data;

  return table->export.write (table->export.data, KVS_OUTPUT_CSV, stream, table->job, error);
}

static gboolean
save_csv (const char *path, gpointer data, KvsJob *job, GError **error)
{
  TableExport *table = data;

  table->job = job;
  return kvs_write_file (path, write_csv, table, error);
}

void
kvs_export_tab_to (KvsTab *tab, const char *path)
{
  TableExport *table = get_table_export (tab);

  if (table)
    kvs_save_in_background (tab, path, save_csv, table, table_export_free);
}

static void
on_csv_path_chosen (gpointer tab, const char *path, gpointer data)
{
  kvs_export_tab_to (tab, path);
}

void
kvs_export_tab (KvsTab *tab)
{
  g_autofree char *ending = g_strconcat (gtk_widget_get_name (GTK_WIDGET (tab)), ".csv", NULL);
  g_autofree char *name =
      kvs_suggest_file_name (kvs_view_state_get_trace (kvs_tab_get_state (tab)), ending);
  TableExport *table = get_table_export (tab);

  if (!table)
    return;
  table_export_free (table);
  kvs_choose_file (tab, &(KvsFileQuestion){ .title = _ ("Export Table"),
                                            .save_name = name,
                                            .chosen = on_csv_path_chosen });
}

static char *
make_tsv (gpointer data, KvsJob *job, GError **error)
{
  const TableExport *table = data;
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

  if (!table->export.write (table->export.data, KVS_OUTPUT_TSV, stream, job, error) ||
      !g_output_stream_write_all (stream, "", 1, NULL, NULL, error) ||
      !g_output_stream_close (stream, NULL, error))
    return NULL;
  return g_memory_output_stream_steal_data (G_MEMORY_OUTPUT_STREAM (stream));
}

void
kvs_copy_tab (KvsTab *tab)
{
  TableExport *table = get_table_export (tab);

  if (table)
    kvs_copy_in_background (tab, make_tsv, table, table_export_free);
}
