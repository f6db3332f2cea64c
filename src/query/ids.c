#include "query/ids.h"

#include "query/query.h"

#define MAX_ID_RANGE 65536

gboolean
kvs_ids_add_range (GArray **list, const char *text)
{
  g_auto (GStrv) bounds = g_strsplit (text, "-", 2);
  guint64 first, last;

  if (!bounds[0] ||
      !g_ascii_string_to_unsigned (g_strstrip (bounds[0]), 10, 0, G_MAXINT32, &first, NULL) ||
      !g_ascii_string_to_unsigned (bounds[bounds[1] != NULL], 10, first,
                                   MIN (first + MAX_ID_RANGE, G_MAXINT32), &last, NULL))
    return FALSE;
  while (first <= last)
    kvs_query_list_add (list, (gint32) first++);
  return TRUE;
}

char *
kvs_ids_format (const GArray *list)
{
  const gint32 *ids = list ? (gconstpointer) list->data : NULL;
  GString *text = g_string_new (NULL);

  for (guint first = 0, last = 0; list && first < list->len; first = ++last)
    {
      while (last + 1 < list->len && ids[last + 1] - 1 == ids[last])
        last++;
      g_string_append_printf (text, "%s%d", first ? ", " : "", ids[first]);
      if (last > first)
        g_string_append_printf (text, last - first > 1 ? "-%d" : ", %d", ids[last]);
    }
  return g_string_free (text, FALSE);
}
