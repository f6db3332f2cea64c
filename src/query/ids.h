#pragma once

#include <glib.h>

/* Lists of ids as people write them, for the lists of a KvsQuery. */

/* Adds "7" or "2-5" to @list, which it makes if need be. FALSE for anything else. */
gboolean kvs_ids_add_range (GArray **list, const char *text);
/* "0, 1, 4-7". Accepts a NULL @list. */
char *kvs_ids_format (const GArray *list);
