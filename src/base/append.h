#pragma once

#include <glib.h>
#include <string.h>

/* Appending to a GString for lists of millions of rows, where printf () and a call into GLib for
 * each piece would take most of the time. */

/* Makes @out longer by @size bytes, and returns them for the caller to fill. */
static inline char *
kvs_append_room (GString *out, gsize size)
{
  if (out->len + size < out->allocated_len)
    {
      out->len += size;
      out->str[out->len] = '\0';
    }
  else
    g_string_set_size (out, out->len + size);
  return out->str + out->len - size;
}

static inline void
kvs_append_bytes (GString *out, const void *bytes, gsize size)
{
  memcpy (kvs_append_room (out, size), bytes, size);
}

/* The last @n_digits digits of @value, with leading zeros. */
static inline void
kvs_append_digits (GString *out, guint64 value, guint n_digits)
{
  char *digits = kvs_append_room (out, n_digits);

  for (guint i = n_digits; i > 0; i--, value /= 10)
    digits[i - 1] = (char) ('0' + value % 10);
}

static inline void
kvs_append_unsigned (GString *out, guint64 value)
{
  guint n_digits = 1;

  for (guint64 limit = 1; limit <= value / 10; limit *= 10)
    n_digits++;
  kvs_append_digits (out, value, n_digits);
}

/* Appends a minus sign if @value has one, and returns its magnitude. */
static inline guint64
kvs_append_sign (GString *out, gint64 value)
{
  if (value >= 0)
    return (guint64) value;
  g_string_append_c (out, '-');
  return -(guint64) value;
}

static inline void
kvs_append_integer (GString *out, gint64 value)
{
  kvs_append_unsigned (out, kvs_append_sign (out, value));
}

/* "0x3f8". */
static inline void
kvs_append_address (GString *out, guint64 value)
{
  const guint n_digits = (64 - __builtin_clzll (value | 1) + 3) / 4;
  char *digits;

  kvs_append_bytes (out, "0x", 2);
  digits = kvs_append_room (out, n_digits);
  for (guint i = n_digits; i > 0; i--, value /= 16)
    digits[i - 1] = "0123456789abcdef"[value % 16];
}
