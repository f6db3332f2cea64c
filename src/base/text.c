#include "base/text.h"

#include "base/append.h"

static gboolean
is_unsafe (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);
  gboolean reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

  return reorders || type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
         type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

/* Whether all of @text is printable ASCII, as nearly every text is. The loop does not stop early,
 * so that the compiler can test many bytes at once. */
static gboolean
is_plain (const char *text, gsize length)
{
  guint8 highest = 0;

  for (gsize i = 0; i < length; i++)
    {
      const guint8 rank = text[i] - ' ';

      highest = MAX (highest, rank);
    }
  return highest <= '~' - ' ';
}

/* Appends @text, escaping all that is unsafe but for the ASCII characters in @allowed. Returns
 * whether it was plain. */
static gboolean
append_escaped (GString *out, const char *text, const char *allowed)
{
  const gsize length = strlen (text);

  if (is_plain (text, length))
    {
      kvs_append_bytes (out, text, length);
      return TRUE;
    }
  while (*text)
    {
      gunichar c;

      if (g_ascii_isprint (*text) || strchr (allowed, *text))
        {
          g_string_append_c (out, *text++);
          continue;
        }
      c = g_utf8_get_char_validated (text, -1);
      if (!g_unichar_validate (c) || is_unsafe (c))
        {
          g_string_append_printf (out, "\\x%02x", (guchar) *text++);
          continue;
        }
      g_string_append_unichar (out, c);
      text = g_utf8_next_char (text);
    }
  return FALSE;
}

static char *
escape (const char *text, const char *allowed)
{
  GString *out = g_string_new (NULL);

  append_escaped (out, text, allowed);
  return g_string_free (out, FALSE);
}

char *
kvs_text_for_display (const char *text)
{
  return escape (text, "");
}

guint
kvs_append_for_display (GString *out, const char *text)
{
  const gsize start = out->len;

  return append_escaped (out, text, "") ? out->len - start : kvs_text_width (out->str + start);
}

char *
kvs_message_for_display (const char *message)
{
  return escape (message, "\n");
}

void
kvs_append_csv_text (GString *out, const char *text)
{
  gboolean quoted = strpbrk (text, ",\"\r\n") != NULL;
  gsize start;

  if (quoted)
    g_string_append_c (out, '"');
  if (*text && strchr ("=+-@\t\r", *text))
    g_string_append_c (out, '\'');
  start = out->len;
  append_escaped (out, text, "\t\r\n");
  if (!quoted)
    return;
  for (gsize i = start; i < out->len; i++)
    if (out->str[i] == '"')
      g_string_insert_c (out, (gssize) i++, '"');
  g_string_append_c (out, '"');
}

void
kvs_append_json_text (GString *out, const char *text)
{
  const gsize length = strlen (text);

  g_string_append_c (out, '"');
  if (is_plain (text, length) && !strpbrk (text, "\"\\"))
    {
      kvs_append_bytes (out, text, length);
      text += length;
    }
  while (*text)
    {
      gunichar c = (guchar) *text < 0x80 ? (guchar) *text : g_utf8_get_char_validated (text, -1);

      if (c >= 0x80 && !g_unichar_validate (c))
        {
          g_string_append_printf (out, "\\\\x%02x", (guchar) *text++);
          continue;
        }
      if (c == '"' || c == '\\')
        g_string_append_c (out, '\\');
      if (c < 0x80 && g_ascii_isprint (c))
        g_string_append_c (out, (char) c);
      else if (is_unsafe (c))
        g_string_append_printf (out, "\\u%04x", c);
      else
        g_string_append_unichar (out, c);
      text = g_utf8_next_char (text);
    }
  g_string_append_c (out, '"');
}

guint
kvs_text_width (const char *text)
{
  guint width = 0;

  while (*text)
    {
      gunichar c;

      if ((guchar) *text < 0x80)
        {
          width++;
          text++;
          continue;
        }
      c = g_utf8_get_char (text);
      if (!g_unichar_iszerowidth (c))
        width += g_unichar_iswide (c) ? 2 : 1;
      text = g_utf8_next_char (text);
    }
  return width;
}

char *
kvs_text_ellipsize (const char *text, guint width)
{
  const char *end = text;

  for (guint used = 1; *end; end = g_utf8_next_char (end))
    {
      char character[8] = { 0 };

      used += kvs_text_width (g_utf8_strncpy (character, end, 1));
      if (used > width)
        break;
    }
  return g_strdup_printf ("%.*s…", (int) (end - text), text);
}

void
kvs_append_wrapped (GString *out, const char *text, guint indent, guint width)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  guint used = indent;

  for (char **word = words; *word; word++)
    {
      const guint needed = kvs_text_width (*word);

      if (word != words && ++used + needed > width)
        {
          g_string_append_printf (out, "\n%*s", (int) indent, "");
          used = indent;
        }
      else if (word != words)
        g_string_append_c (out, ' ');
      g_string_append (out, *word);
      used += needed;
    }
  g_string_append_c (out, '\n');
}
