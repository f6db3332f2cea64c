#include "input/text/timestamp.h"

#include "base/limits.h"
#include "input/text/scan.h"

#define NS_PER_SECOND 1000000000U
#define NS_PER_MICROSECOND 1000U
#define MIN_FLAGS 3
#define MAX_FLAGS 7
/* Three letters and the preemption depth. Later kernels and PREEMPT_RT add to them. */
#define N_BASIC_FLAGS 4
/* A shorter time is padded, so it cannot touch the flags. */
#define MIN_TOUCHING_LENGTH 10
/* The latency format puts one of these after a time, to grade the delay until the next line. */
#define DELAY_MARKS " +!#*@$"

gboolean
kvs_are_trace_flags (const char *word, gsize length)
{
  return length >= MIN_FLAGS && length <= MAX_FLAGS && strchr (".dDbX", *word) &&
         strspn (word, ".dDbXNnpLlBZzHhs0123456789acef") >= length;
}

const char *
kvs_timestamp_scan (const char *at, KvsTimestamp *time)
{
  const char *after_unit;
  guint64 value;
  guint resolution;

  if (!(at = kvs_scan_unsigned (at, &value)))
    return NULL;
  after_unit = kvs_scan_literal (at + (*at == ' '), "us");
  resolution = after_unit ? NS_PER_MICROSECOND : *at == '.' ? NS_PER_SECOND : 0;
  /* Only a large value is worth a division. */
  if (value >= KVS_MAX_TIME / NS_PER_SECOND && value >= KVS_MAX_TIME / MAX (resolution, 1))
    return NULL;
  value *= MAX (resolution, 1);
  if (*at == '.')
    for (at++; g_ascii_isdigit (*at) && resolution > 1; at++)
      {
        resolution /= 10;
        value += (guint64) (*at - '0') * resolution;
      }
  *time = (KvsTimestamp){ .value = (gint64) value, .resolution = resolution };
  return after_unit ? after_unit : at;
}

/* Where the time begins in a word such as "d..1.410022000100000", which may have the CPU first. */
static const char *
skip_flags (const char *word, const char *end, guint *n_flags)
{
  const char *flags = word + strspn (word, "0123456789");
  guint length = N_BASIC_FLAGS;

  if (end - flags < N_BASIC_FLAGS + MIN_TOUCHING_LENGTH)
    return NULL;
  for (guint i = length; i < MAX_FLAGS; i++)
    if (!g_ascii_isdigit (flags[i]))
      length = i + 1;
  /* The first three are never digits, which tells "6.....1234" from a time in seconds. */
  if (!kvs_are_trace_flags (flags, length) || g_ascii_isdigit (flags[1]) ||
      !g_ascii_isdigit (flags[length]))
    return NULL;
  *n_flags = MAX (*n_flags, length);
  return flags + *n_flags;
}

const char *
kvs_timestamp_scan_back (const char *line, const char *colon, guint *n_flags, KvsTimestamp *time)
{
  const char *end = colon, *start;

  if (end - line > 2 && end[-2] == 's' && strchr (DELAY_MARKS, end[-1]))
    end--;
  start = end;
  while (start > line && start[-1] != ' ' && start[-1] != ']' && start[-1] != ':')
    start--;
  if (start > line && start[-1] == ':')
    return NULL;
  if (kvs_timestamp_scan (start, time) == end)
    return start;
  start = skip_flags (start, end, n_flags);
  return kvs_timestamp_scan (start, time) == end ? start : NULL;
}
