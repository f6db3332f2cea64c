#pragma once

#include "base/job.h"

/* Bytes that can be read at any offset. They are never mapped: a file that shrinks would raise
 * SIGBUS, and mapped pages count against memory. */
typedef struct
{
  int fd;
  guint64 size;
  const char *compression; /* "gzip", "xz" or "zstd" where the bytes were decompressed, else NULL */
  gboolean compression_damaged; /* decompression stopped early */
  const guint8 *memory;         /* borrowed bytes, in place of a file */
  GBytes *owner;                /* of @memory; may be NULL */
  guint64 preview_size;         /* Readers take only about so many bytes of events; 0 for all. */
  _Atomic int read_errno;       /* of a read that failed, or 0 */
} KvsSource;

/* Looks at the start of a stream that is still being copied, and may refuse it. */
typedef gboolean (*KvsSourceCheck) (const KvsSource *start, gconstpointer user_data,
                                    GError **error);

/* A pipe or a compressed file is copied to a temporary file first. "-" is standard input. */
KvsSource *kvs_source_open (const char *path, KvsJob *job, GError **error);
/* The same, but calls @func once when the copy has outgrown KVS_MAX_PREAMBLE_SIZE. With a
 * @preview_size, the copy ends there. */
KvsSource *kvs_source_open_checked (const char *path, guint64 preview_size, KvsSourceCheck func,
                                    gconstpointer user_data, KvsJob *job, GError **error);
KvsSource *kvs_source_open_bytes (GBytes *bytes, KvsJob *job, GError **error);

/* Takes @fd. */
KvsSource *kvs_source_new (int fd, guint64 size);
/* An empty file without a name, in $TMPDIR or /var/tmp. */
KvsSource *kvs_source_new_temporary (GError **error);
KvsSource *kvs_source_ref (KvsSource *source);
void kvs_source_unref (KvsSource *source);

/* The bytes read, which are fewer than @size at the end of the file or after an error,
 * which is kept in read_errno. */
gsize kvs_source_read (const KvsSource *source, guint64 offset, void *buffer, gsize size);
gboolean kvs_source_append (KvsSource *source, const void *data, gsize size, GError **error);
/* Fails once @decompressed has outgrown @compressed_size by more than any real trace does. */
gboolean kvs_source_check_ratio (const KvsSource *decompressed, guint64 compressed_size,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSource, kvs_source_unref)
