#pragma once

#include <glib.h>

/* One ELF file on this machine. Not thread-safe. */
typedef struct _KvsBinary KvsBinary;

/* NULL unless @path is a regular ELF file. */
KvsBinary *kvs_binary_open (const char *path);
void kvs_binary_free (KvsBinary *binary);

/* In hexadecimal, or NULL. */
const char *kvs_binary_get_build_id (const KvsBinary *binary);
/* The link-time address of the byte mapped from @offset. With @zeroed, @offset counts on past the
 * file's part of a segment, and must lie in its zero-filled end. */
gboolean kvs_binary_get_address (const KvsBinary *binary, guint64 offset, gboolean zeroed,
                                 guint64 *address);
/* "counters+0x18", or NULL. */
char *kvs_binary_find_symbol (KvsBinary *binary, guint64 address);
/* "main.c:42", or NULL. */
char *kvs_binary_find_source (KvsBinary *binary, guint64 address);

char *kvs_format_build_id (const guint8 *bytes, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsBinary, kvs_binary_free)
