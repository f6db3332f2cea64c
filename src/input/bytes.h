#pragma once

#include <glib.h>
#include <string.h>

/* Unaligned loads in either byte order. */

#define KVS_SWAPS(big_endian) (!!(big_endian) != (G_BYTE_ORDER == G_BIG_ENDIAN))

static inline guint16
kvs_load16 (const guint8 *data, gboolean big_endian)
{
  guint16 value;

  memcpy (&value, data, sizeof value);
  return KVS_SWAPS (big_endian) ? __builtin_bswap16 (value) : value;
}

static inline guint32
kvs_load32 (const guint8 *data, gboolean big_endian)
{
  guint32 value;

  memcpy (&value, data, sizeof value);
  return KVS_SWAPS (big_endian) ? __builtin_bswap32 (value) : value;
}

static inline guint64
kvs_load64 (const guint8 *data, gboolean big_endian)
{
  guint64 value;

  memcpy (&value, data, sizeof value);
  return KVS_SWAPS (big_endian) ? __builtin_bswap64 (value) : value;
}

/* Reads through memory. Reading past the end gives zeros and sets @overrun, which stays set, so a
 * parser needs to check only once. */
typedef struct
{
  const guint8 *at;
  gsize left;
  gboolean big_endian;
  gboolean overrun;
} KvsCursor;

static inline KvsCursor
kvs_cursor_for_bytes (GBytes *bytes, gboolean big_endian)
{
  KvsCursor cursor = { .big_endian = big_endian };

  cursor.at = g_bytes_get_data (bytes, &cursor.left);
  return cursor;
}

/* Returns NULL on overrun, and after one. */
static inline const guint8 *
kvs_cursor_take (KvsCursor *cursor, guint64 size)
{
  const guint8 *data = cursor->at;

  if (G_UNLIKELY (size > cursor->left || !data || cursor->overrun))
    {
      cursor->overrun |= size > 0;
      cursor->left = 0;
      return NULL;
    }
  cursor->at += size;
  cursor->left -= size;
  return data;
}

static inline guint16
kvs_cursor_u16 (KvsCursor *cursor)
{
  const guint8 *data = kvs_cursor_take (cursor, 2);

  return data ? kvs_load16 (data, cursor->big_endian) : 0;
}

static inline guint32
kvs_cursor_u32 (KvsCursor *cursor)
{
  const guint8 *data = kvs_cursor_take (cursor, 4);

  return data ? kvs_load32 (data, cursor->big_endian) : 0;
}

static inline guint64
kvs_cursor_u64 (KvsCursor *cursor)
{
  const guint8 *data = kvs_cursor_take (cursor, 8);

  return data ? kvs_load64 (data, cursor->big_endian) : 0;
}

/* A NUL-terminated string; "" on overrun. */
static inline const char *
kvs_cursor_string (KvsCursor *cursor)
{
  gsize length = cursor->left ? strnlen ((const char *) cursor->at, cursor->left) : 0;
  const guint8 *data = kvs_cursor_take (cursor, length + 1);

  return data ? (const char *) data : "";
}
