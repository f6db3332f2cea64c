#include "analyses/events/viewport.h"

/* Kept on either side, so that scrolling seldom decodes. */
#define MARGIN_ROWS 4096

struct _KvsEventViewport
{
  KvsEventList *list;
  KvsPrinter *printer;
  KvsEventPage *page;
  GPtrArray *texts; /* by row of the page; NULL until shown */
};

KvsEventViewport *
kvs_event_viewport_new (KvsEventList *list, KvsPrinter *printer)
{
  KvsEventViewport *viewport = g_atomic_rc_box_new0 (KvsEventViewport);

  viewport->list = kvs_event_list_ref (list);
  viewport->printer = kvs_printer_ref (printer);
  viewport->texts = g_ptr_array_new_with_free_func (g_free);
  return viewport;
}

KvsEventViewport *
kvs_event_viewport_ref (KvsEventViewport *viewport)
{
  return g_atomic_rc_box_acquire (viewport);
}

static void
viewport_clear (gpointer data)
{
  KvsEventViewport *viewport = data;

  g_ptr_array_unref (viewport->texts);
  g_clear_pointer (&viewport->page, kvs_event_page_free);
  kvs_printer_unref (viewport->printer);
  kvs_event_list_unref (viewport->list);
}

void
kvs_event_viewport_unref (KvsEventViewport *viewport)
{
  g_atomic_rc_box_release_full (viewport, viewport_clear);
}

KvsEventList *
kvs_event_viewport_get_list (const KvsEventViewport *viewport)
{
  return viewport->list;
}

static gboolean
cover_rows (KvsEventViewport *viewport, guint64 first_row, guint n_rows, KvsJob *job,
            GError **error)
{
  const KvsEventPage *page = viewport->page;

  if (page && first_row >= page->first_row &&
      first_row + n_rows <= page->first_row + page->n_records)
    return TRUE;
  g_clear_pointer (&viewport->page, kvs_event_page_free);
  g_ptr_array_set_size (viewport->texts, 0);
  viewport->page = kvs_event_list_read (viewport->list, first_row - MIN (first_row, MARGIN_ROWS),
                                        n_rows + 2 * MARGIN_ROWS, job, error);
  if (viewport->page)
    g_ptr_array_set_size (viewport->texts, (int) viewport->page->n_records);
  return viewport->page != NULL;
}

/* @start and @end count from the page's first row. */
static gboolean
print_missing (KvsEventViewport *viewport, guint start, guint end, KvsJob *job, GError **error)
{
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (KvsRecord));
  g_autoptr (GString) texts = g_string_new (NULL);
  const char *text;

  for (guint i = start; i < end; i++)
    if (!viewport->texts->pdata[i])
      g_array_append_val (missing, viewport->page->records[i]);
  if (!kvs_printer_print (viewport->printer, (gconstpointer) missing->data, missing->len, texts,
                          job, error))
    return FALSE;
  text = texts->str;
  for (guint i = start; i < end; i++)
    if (!viewport->texts->pdata[i])
      {
        viewport->texts->pdata[i] = g_strdup (text);
        text += strlen (text) + 1;
      }
  return TRUE;
}

KvsTable *
kvs_event_viewport_read (KvsEventViewport *viewport, guint64 first_row, guint n_rows, KvsJob *job,
                         GError **error)
{
  const KvsWorkspace *workspace = kvs_event_list_get_workspace (viewport->list);
  guint64 n_listed = kvs_event_list_get_n_rows (viewport->list);
  KvsTable *table;
  guint start;

  first_row = MIN (first_row, n_listed);
  n_rows = MIN (n_rows, n_listed - first_row);
  if (!cover_rows (viewport, first_row, n_rows, job, error))
    return NULL;
  start = first_row - viewport->page->first_row;
  if (!print_missing (viewport, start, start + n_rows, job, error))
    return NULL;
  table = kvs_events_new_table (workspace);
  for (guint i = start; i < start + n_rows; i++)
    kvs_events_add_row (table, workspace, &viewport->page->records[i], viewport->texts->pdata[i]);
  return table;
}
