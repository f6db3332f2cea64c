#include "output/html.h"

#include "base/text.h"

#include <glib/gi18n.h>

void
kvs_append_html_text (GString *out, const char *text)
{
  g_autofree char *safe = kvs_text_for_display (text);
  g_autofree char *escaped = g_markup_escape_text (safe, -1);

  g_string_append (out, escaped);
}

void
kvs_append_html_element (GString *out, const char *tag, const char *text)
{
  g_string_append_printf (out, "<%s>", tag);
  kvs_append_html_text (out, text);
  g_string_append_printf (out, "</%.*s>", (int) strcspn (tag, " "), tag);
}

static gboolean
is_shown (const KvsTable *table, guint column, guint n_rows)
{
  if (kvs_table_get_column (table, column)->flags & KVS_COLUMN_EXPORT_ONLY)
    return FALSE;
  for (guint row = 0; row < n_rows; row++)
    if (kvs_table_get_cell (table, row, column)->state == KVS_CELL_SET)
      return TRUE;
  return FALSE;
}

static gboolean
is_text (const KvsTable *table, guint column)
{
  return kvs_table_get_column (table, column)->type == KVS_COLUMN_TEXT;
}

void
kvs_append_html_table (GString *out, const KvsTable *table, guint max_rows)
{
  const guint n_rows = MIN (kvs_table_get_n_rows (table), max_rows);
  const guint n_left = kvs_table_get_n_rows (table) - n_rows;
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (guint));

  g_string_append (out, "<table>\n<tr>");
  for (guint column = 0; column < kvs_table_get_n_columns (table); column++)
    if (is_shown (table, column, n_rows))
      {
        g_array_append_val (columns, column);
        kvs_append_html_element (out, is_text (table, column) ? "th" : "th class=\"number\"",
                                 _ (kvs_table_get_column (table, column)->title));
      }
  for (guint row = 0; row < n_rows; row++)
    {
      g_string_append (out, "</tr>\n<tr>");
      for (guint i = 0; i < columns->len; i++)
        {
          const guint column = g_array_index (columns, guint, i);
          g_autofree char *text = kvs_table_format_cell (table, row, column);

          kvs_append_html_element (out, is_text (table, column) ? "td" : "td class=\"number\"",
                                   text);
        }
    }
  g_string_append (out, "</tr>\n</table>\n");
  if (n_left > 0)
    {
      g_autofree char *text = g_strdup_printf (
          ngettext ("%u more row is left out.", "%u more rows are left out.", n_left), n_left);

      kvs_append_html_element (out, "p", text);
    }
}
