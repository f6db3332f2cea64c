/* Byte strings in a chosen byte order, and files that abort on a failed write. */
#pragma once

#include <glib.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  guint8 *data;
  gsize size, capacity;
  gboolean big_endian;
} KvsBlob;

void kvs_blob_clear (KvsBlob *blob);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsBlob, kvs_blob_clear)

static inline void
kvs_store_number (guint8 *to, guint size, guint64 value, gboolean big_endian)
{
  for (guint i = 0; i < size; i++)
    to[big_endian ? size - 1 - i : i] = value >> (8 * i);
}

/* Appends SIZE zeros and returns them. */
guint8 *kvs_blob_extend (KvsBlob *blob, gsize size);
void kvs_blob_bytes (KvsBlob *blob, const void *data, gsize size);
void kvs_blob_u16 (KvsBlob *blob, guint16 value);
void kvs_blob_u32 (KvsBlob *blob, guint32 value);
void kvs_blob_u64 (KvsBlob *blob, guint64 value);
/* With its terminating zero. */
void kvs_blob_string (KvsBlob *blob, const char *text);
/* After its length, which takes LENGTH_SIZE bytes. */
void kvs_blob_counted (KvsBlob *blob, guint length_size, const void *data, gsize size);
/* Pads with zeros, or cuts. */
void kvs_blob_hex (KvsBlob *blob, const char *hex, gsize size);
void kvs_blob_align (KvsBlob *blob, gsize alignment);
void kvs_blob_set (KvsBlob *blob, gsize offset, guint size, guint64 value);

FILE *kvs_file_create (const char *path);
void kvs_file_write (FILE *file, const void *data, gsize size);
/* Writes the blob and empties it. */
void kvs_file_drain (FILE *file, KvsBlob *blob);
void kvs_file_patch (FILE *file, guint64 offset, const KvsBlob *blob);
void kvs_file_close (FILE *file);
