#include "base/units.h"

#include "base/append.h"
#include "base/limits.h"

#include <glib/gi18n.h>
#include <math.h>

#define NS_PER_SECOND 1000000000

char *
kvs_format_duration (guint64 duration, gboolean in_ticks)
{
  static const char *const units[] = { "ns", "µs", "ms", "s" };
  static const char *const prefixes[] = { "", "k", "M", "G" };
  double value = (double) duration;
  guint step = 0;
  int decimals = 0;

  for (; value >= 999.5 && step < G_N_ELEMENTS (units) - 1; step++)
    value /= 1000;
  if (step > 0 && value < 99.95)
    decimals = value < 9.995 ? 2 : 1;
  if (in_ticks)
    /* Translators: a number of clock cycles, with k, M or G behind it. */
    return g_strdup_printf (_ ("%.*f%s ticks"), decimals, value, prefixes[step]);
  return g_strdup_printf ("%.*f %s", decimals, value, units[step]);
}

void
kvs_append_decimal (GString *out, double value, guint n_decimals, const char *point)
{
  double whole, scale = 1, scaled, rounded, lost;
  const double fraction = modf (fabs (value), &whole);

  for (guint i = 0; i < n_decimals; i++)
    scale *= 10;
  scaled = fraction * scale;
  rounded = nearbyint (scaled);
  /* The product may only have been rounded to a tie, and fma () gives what it lost. */
  lost = fabs (scaled - rounded) == 0.5 ? fma (fraction, scale, -scaled) : 0;
  if (lost != 0)
    rounded = scaled + copysign (0.5, lost);
  if (rounded == scale)
    whole++;

  if (signbit (value))
    g_string_append_c (out, '-');
  if (whole < 0x1p64)
    kvs_append_unsigned (out, (guint64) whole);
  else
    g_string_append_printf (out, "%.0f", whole);
  kvs_append_bytes (out, point, strlen (point));
  kvs_append_digits (out, (guint64) rounded, n_decimals);
}

void
kvs_append_time (GString *out, gint64 time, gboolean in_ticks)
{
  const guint64 magnitude = kvs_append_sign (out, time);

  kvs_append_unsigned (out, in_ticks ? magnitude : magnitude / NS_PER_SECOND);
  if (in_ticks)
    return;
  g_string_append_c (out, '.');
  kvs_append_digits (out, magnitude % NS_PER_SECOND, 9);
}

char *
kvs_format_time (gint64 time, gboolean in_ticks)
{
  GString *out = g_string_new (NULL);

  kvs_append_time (out, time, in_ticks);
  return g_string_free (out, FALSE);
}

/* A decimal number times @scale, a power of ten. Floating point would lose nanoseconds. */
static gboolean
parse_scaled (const char *text, const char *end, guint64 scale, guint64 *result)
{
  gboolean has_digit = FALSE;
  guint64 value = 0;

  for (; text < end && g_ascii_isdigit (*text); text++, has_digit = TRUE)
    {
      if (value > KVS_MAX_TIME / 10)
        return FALSE;
      value = value * 10 + (*text - '0');
    }
  if (value > KVS_MAX_TIME / scale)
    return FALSE;
  value *= scale;
  if (text < end && *text == '.')
    for (text++; text < end && g_ascii_isdigit (*text); text++, has_digit = TRUE)
      {
        scale /= 10;
        value += (*text - '0') * scale;
      }
  *result = value;
  return has_digit && text == end;
}

gboolean
kvs_parse_time (const char *text, gint64 *nanoseconds)
{
  gboolean negative = *text == '-';
  guint64 value;

  if (!parse_scaled (text + negative, text + strlen (text), NS_PER_SECOND, &value))
    return FALSE;
  *nanoseconds = negative ? -(gint64) value : (gint64) value;
  return TRUE;
}

gboolean
kvs_parse_duration (const char *text, guint64 *duration)
{
  static const struct
  {
    const char *name;
    guint64 scale;
  } units[] = {
    { .name = "", .scale = 1 },         { .name = "ns", .scale = 1 },
    { .name = "ticks", .scale = 1 },    { .name = "us", .scale = 1000 },
    { .name = "µs", .scale = 1000 },    { .name = "μs", .scale = 1000 },
    { .name = "ms", .scale = 1000000 }, { .name = "s", .scale = NS_PER_SECOND },
  };
  const char *end = text + strspn (text, "0123456789.");
  const char *unit = end + strspn (end, " ");

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_equal (unit, units[i].name))
      return parse_scaled (text, end, units[i].scale, duration);
  return FALSE;
}

gboolean
kvs_parse_size (const char *text, guint64 *size)
{
  static const char units[] = "KMGT";
  char *rest;
  double value = g_ascii_strtod (text, &rest);
  const char *unit;

  rest += strspn (rest, " ");
  unit = *rest ? strchr (units, g_ascii_toupper (*rest)) : NULL;
  if (unit)
    {
      value *= (double) (G_GUINT64_CONSTANT (1) << 10 * (unit - units + 1));
      rest += g_ascii_strcasecmp (rest + 1, "iB") == 0 ? 2 : 1;
    }
  if (!g_ascii_isdigit (*text) || (*rest && g_ascii_strcasecmp (rest, "B") != 0) || value > 0x1p62)
    return FALSE;
  *size = (guint64) value;
  return TRUE;
}
