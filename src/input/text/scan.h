#pragma once

#include <glib.h>
#include <string.h>

/* Part of a line. */
typedef struct
{
  const char *start;
  const char *end;
} KvsSlice;

static inline gsize
kvs_slice_length (KvsSlice slice)
{
  return slice.end - slice.start;
}

static inline gboolean
kvs_slice_equals (KvsSlice slice, const char *text)
{
  return strlen (text) == kvs_slice_length (slice) &&
         memcmp (slice.start, text, kvs_slice_length (slice)) == 0;
}

static inline gboolean
kvs_slices_equal (KvsSlice a, KvsSlice b)
{
  return kvs_slice_length (a) == kvs_slice_length (b) &&
         memcmp (a.start, b.start, kvs_slice_length (a)) == 0;
}

/* Its high bits are the best. */
guint64 kvs_slice_hash (KvsSlice slice);

/* Copies as much as fits, and a NUL. */
static inline void
kvs_slice_copy (KvsSlice slice, char *buffer, gsize size)
{
  gsize length = MIN (kvs_slice_length (slice), size - 1);

  memcpy (buffer, slice.start, length);
  buffer[length] = '\0';
}

static inline gboolean
kvs_is_word_char (char c)
{
  return g_ascii_isalnum (c) || c == '_';
}

static inline const char *
kvs_skip_spaces (const char *at)
{
  while (*at == ' ')
    at++;
  return at;
}

/* These read NUL-terminated text. They return what follows, or NULL if there is no such thing at
 * @at or it does not fit. They accept a NULL @at, so that calls can be chained. */
static inline const char *
kvs_scan_literal (const char *at, const char *literal)
{
  if (!at)
    return NULL;
  while (*literal)
    if (*at++ != *literal++)
      return NULL;
  return at;
}

const char *kvs_scan_unsigned (const char *at, guint64 *value);
/* A negative number is in two's complement. */
const char *kvs_scan_decimal (const char *at, guint64 *value);
/* With or without 0x. */
const char *kvs_scan_hex (const char *at, guint64 *value);
/* Hexadecimal after 0x, and else decimal. */
const char *kvs_scan_number (const char *at, guint64 *value);

static inline gboolean
kvs_has_hex_prefix (const char *at)
{
  return at[0] == '0' && (at[1] == 'x' || at[1] == 'X');
}
