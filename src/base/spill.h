#pragma once

#include <glib.h>

/* Keeps the bulk of a trace within the memory limit. Its holders count it here, and once it has
 * used up its share they move what is complete to an unlinked temporary file. All of this is
 * thread-safe. */

/* As g_try_malloc () and g_free (), for memory that counts against the limit. */
gpointer kvs_bulk_alloc (gsize size);
void kvs_bulk_free (gpointer memory, gsize size);

/* Bytes that have moved to the file. */
typedef struct _KvsSpilled KvsSpilled;

/* If the bulk is over its share, this moves @memory to the file and frees it. Otherwise it returns
 * NULL. So it does if the file cannot be written, and kvs_spill_check () then tells why. */
KvsSpilled *kvs_spill_if_needed (gpointer memory, gsize size);
gboolean kvs_spill_check (GError **error);
void kvs_spilled_free (KvsSpilled *spilled);

/* No answer would be right without these bytes, so the process ends if they cannot be read. */
void kvs_spilled_read (const KvsSpilled *spilled, gsize offset, gpointer buffer, gsize size);
/* All the bytes, from a cache that keeps them until they are unpinned as often as pinned. */
gconstpointer kvs_spilled_pin (KvsSpilled *spilled);
void kvs_spilled_unpin (KvsSpilled *spilled);

/* Opens a new file that has no name. -1 on error. */
int kvs_open_unlinked_file (GError **error);
gboolean kvs_fail_to_write_temporary (GError **error, int write_errno);
