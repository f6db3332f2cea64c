#pragma once

#include <glib.h>
#include <stdlib.h>
#include <time.h>

static inline double
read_ms (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static inline int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Sorts @values. */
static inline double
find_median (double *values, gsize count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}
