#include "synth-bytes.h"

#include <errno.h>

void
kvs_blob_clear (KvsBlob *blob)
{
  g_clear_pointer (&blob->data, g_free);
  blob->size = blob->capacity = 0;
}

guint8 *
kvs_blob_extend (KvsBlob *blob, gsize size)
{
  if (blob->size + size >= blob->capacity)
    {
      blob->capacity = 2 * (blob->size + size) + 64;
      blob->data = g_realloc (blob->data, blob->capacity);
    }
  blob->size += size;
  return memset (blob->data + blob->size - size, 0, size);
}

void
kvs_blob_bytes (KvsBlob *blob, const void *data, gsize size)
{
  if (size > 0)
    memcpy (kvs_blob_extend (blob, size), data, size);
}

static inline void
append_number (KvsBlob *blob, guint size, guint64 value)
{
  kvs_store_number (kvs_blob_extend (blob, size), size, value, blob->big_endian);
}

void
kvs_blob_u16 (KvsBlob *blob, guint16 value)
{
  append_number (blob, 2, value);
}

void
kvs_blob_u32 (KvsBlob *blob, guint32 value)
{
  append_number (blob, 4, value);
}

void
kvs_blob_u64 (KvsBlob *blob, guint64 value)
{
  append_number (blob, 8, value);
}

void
kvs_blob_string (KvsBlob *blob, const char *text)
{
  kvs_blob_bytes (blob, text, strlen (text) + 1);
}

void
kvs_blob_counted (KvsBlob *blob, guint length_size, const void *data, gsize size)
{
  append_number (blob, length_size, size);
  kvs_blob_bytes (blob, data, size);
}

void
kvs_blob_hex (KvsBlob *blob, const char *hex, gsize size)
{
  guint8 *to = kvs_blob_extend (blob, size);
  for (gsize i = 0; i < size && hex[2 * i]; i++)
    to[i] = g_ascii_xdigit_value (hex[2 * i]) * 16 + g_ascii_xdigit_value (hex[2 * i + 1]);
}

void
kvs_blob_align (KvsBlob *blob, gsize alignment)
{
  kvs_blob_extend (blob, -blob->size & (alignment - 1));
}

void
kvs_blob_set (KvsBlob *blob, gsize offset, guint size, guint64 value)
{
  g_assert (offset + size <= blob->size);
  kvs_store_number (blob->data + offset, size, value, blob->big_endian);
}

static void
check_write (gboolean succeeded)
{
  if (!succeeded)
    g_error ("Cannot write a recording: %s", g_strerror (errno));
}

FILE *
kvs_file_create (const char *path)
{
  FILE *file = fopen (path, "w+e");
  if (!file)
    g_error ("Cannot create %s: %s", path, g_strerror (errno));
  return file;
}

void
kvs_file_write (FILE *file, const void *data, gsize size)
{
  check_write (size == 0 || fwrite (data, size, 1, file) == 1);
}

void
kvs_file_drain (FILE *file, KvsBlob *blob)
{
  kvs_file_write (file, blob->data, blob->size);
  blob->size = 0;
}

void
kvs_file_patch (FILE *file, guint64 offset, const KvsBlob *blob)
{
  check_write (fseeko (file, offset, SEEK_SET) == 0);
  kvs_file_write (file, blob->data, blob->size);
  check_write (fseeko (file, 0, SEEK_END) == 0);
}

void
kvs_file_close (FILE *file)
{
  check_write (fclose (file) == 0);
}
