#pragma once

#include <glib.h>

/* "174 ms", "3.52 µs" or, with @in_ticks, "12.8 M ticks": three digits, in the user's locale. */
char *kvs_format_duration (guint64 duration, gboolean in_ticks);
/* "17.556745123", as trace-cmd prints it, or the plain count of ticks. The same in every locale. */
char *kvs_format_time (gint64 time, gboolean in_ticks);
void kvs_append_time (GString *out, gint64 time, gboolean in_ticks);
/* The digits that "%.*f" gives for a finite @value, with @point as the decimal separator.
 * @n_decimals is 1 to 9. */
void kvs_append_decimal (GString *out, double value, guint n_decimals, const char *point);

/* Seconds with up to nine decimals, exactly. */
gboolean kvs_parse_time (const char *text, gint64 *nanoseconds);
/* "250ns", "1.5 us", "3ms", "2s". A bare number is nanoseconds, or ticks. */
gboolean kvs_parse_duration (const char *text, guint64 *duration);
/* "256M", "1.5 GiB", "900k". The units are powers of 1024, and a bare number is bytes. */
gboolean kvs_parse_size (const char *text, guint64 *size);
