#include "input/text/scan.h"

const char *
kvs_scan_literal (const char *at, const char *literal)
{
  return at && g_str_has_prefix (at, literal) ? at + strlen (literal) : NULL;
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
      sum = sum << 4 | (guint) (*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
    }
  *value = sum;
  return at;
}

const char *
kvs_scan_number (const char *at, guint64 *value)
{
  return at && kvs_has_hex_prefix (at) ? kvs_scan_hex (at, value) : kvs_scan_decimal (at, value);
}
