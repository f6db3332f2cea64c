#include "input/text/scan.h"

static guint64
mix (guint64 hash, guint64 word)
{
  return ((hash << 32 | hash >> 32) ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

guint64
kvs_slice_hash (KvsSlice slice)
{
  guint64 hash = 0, word = 0;

  if (kvs_slice_length (slice) < sizeof word)
    {
      for (const char *at = slice.start; at < slice.end; at++)
        word = word << 8 | (guchar) *at;
      return mix (hash, word);
    }
  for (const char *at = slice.start; at + sizeof word < slice.end; at += sizeof word)
    {
      memcpy (&word, at, sizeof word);
      hash = mix (hash, word);
    }
  memcpy (&word, slice.end - sizeof word, sizeof word);
  return mix (hash, word);
}

const char *
kvs_scan_unsigned (const char *at, guint64 *value)
{
  guint64 sum = 0;

  if (!at || !g_ascii_isdigit (*at))
    return NULL;
  for (; g_ascii_isdigit (*at); at++)
    if (!g_uint64_checked_mul (&sum, sum, 10) || !g_uint64_checked_add (&sum, sum, *at - '0'))
      return NULL;
  *value = sum;
  return at;
}

const char *
kvs_scan_decimal (const char *at, guint64 *value)
{
  if (!at || *at != '-')
    return kvs_scan_unsigned (at, value);
  at = kvs_scan_unsigned (at + 1, value);
  if (at)
    *value = -*value;
  return at;
}

/* Digits and letters come in any order, so a branch would often be mispredicted. */
static guint
hex_value (guchar digit)
{
  return (digit & 0xfU) + 9U * (digit >= 'A');
}

const char *
kvs_scan_hex (const char *at, guint64 *value)
{
  guint64 sum = 0;

  if (at && kvs_has_hex_prefix (at))
    at += 2;
  if (!at || !g_ascii_isxdigit (*at))
    return NULL;
  for (; g_ascii_isxdigit (*at); at++)
    {
      if (sum >> 60)
        return NULL;
      sum = sum << 4 | hex_value (*at);
    }
  *value = sum;
  return at;
}

const char *
kvs_scan_number (const char *at, guint64 *value)
{
  return at && kvs_has_hex_prefix (at) ? kvs_scan_hex (at, value) : kvs_scan_decimal (at, value);
}
