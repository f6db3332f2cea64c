#include "input/text/lines.h"

#include "base/limits.h"
#include "input/bytes.h"

#define BLOCK_SIZE (128 << 10)
#define SNIFF_SIZE 64
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define REPLACEMENT_CHARACTER 0xfffd

struct _KvsLines
{
  const KvsSource *source;
  KvsLinesSummary summary;
  GString *text; /* UTF-8; lines before @position have been handed out */
  gsize position;
  guint64 number;
  gboolean is_utf16, is_big_endian;
  gunichar high_surrogate;
  gboolean at_end, in_long_line, after_hole, after_carriage_return;
};

/* By the mark, or by the zero half of ASCII's characters. */
static gboolean
is_utf16 (const guint8 *head, gsize size, gboolean big_endian)
{
  if (size >= 2 && kvs_load16 (head, big_endian) == 0xfeff)
    return TRUE;
  for (gsize i = 0; i + 1 < size; i += 2)
    if (kvs_load16 (head + i, big_endian) - 1U >= 0xff)
      return FALSE;
  return size == SNIFF_SIZE;
}

KvsLines *
kvs_lines_new (const KvsSource *source)
{
  KvsLines *lines = g_new0 (KvsLines, 1);
  guint8 head[SNIFF_SIZE];
  gsize size = kvs_source_read (source, 0, head, sizeof head);

  lines->source = source;
  lines->text = g_string_new (NULL);
  lines->is_big_endian = is_utf16 (head, size, TRUE);
  lines->is_utf16 = lines->is_big_endian || is_utf16 (head, size, FALSE);
  lines->summary.encoding = lines->is_utf16 ? "UTF-16" : NULL;
  return lines;
}

void
kvs_lines_free (KvsLines *lines)
{
  g_string_free (lines->text, TRUE);
  g_free (lines);
}

const KvsLinesSummary *
kvs_lines_get_summary (const KvsLines *lines)
{
  return &lines->summary;
}

/* Unlike GLib's converters, this goes on past NULs and broken pairs. */
static void
append_utf16 (KvsLines *lines, const guint8 *bytes, gsize size)
{
  for (gsize i = 0; i + 1 < size; i += 2)
    {
      gunichar unit = kvs_load16 (bytes + i, lines->is_big_endian);
      gunichar high = lines->high_surrogate;

      lines->high_surrogate = (unit & 0xfc00) == 0xd800 ? unit : 0;
      if ((unit & 0xfc00) == 0xdc00)
        unit = high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : REPLACEMENT_CHARACTER;
      if (!lines->high_surrogate)
        g_string_append_unichar (lines->text, unit);
    }
}

gboolean
kvs_lines_fill (KvsLines *lines)
{
  g_autofree guint8 *block = NULL;
  gsize size;

  if (lines->at_end)
    return FALSE;
  block = g_malloc (BLOCK_SIZE);
  size = kvs_source_read (lines->source, lines->summary.n_read_bytes, block, BLOCK_SIZE);
  lines->summary.n_read_bytes += size;
  lines->at_end = size < BLOCK_SIZE;
  g_string_erase (lines->text, 0, (gssize) lines->position);
  lines->position = 0;
  if (lines->is_utf16)
    append_utf16 (lines, block, size);
  else
    g_string_append_len (lines->text, (const char *) block, (gssize) size);
  return TRUE;
}

/* Tabs and no-break spaces become spaces; byte order marks and a terminal's colours go. Returns
 * the new end. */
static char *
plain_text (char *start, const char *end)
{
  char *out = start;

  for (const char *at = start; at < end;)
    {
      gsize n_parameters =
          at[0] == '\033' && at[1] == '[' ? strspn (at + 2, "0123456789;") : G_MAXSIZE;

      if (n_parameters != G_MAXSIZE && (at[2 + n_parameters] == 'm' || at[2 + n_parameters] == 'K'))
        at += n_parameters + 3;
      else if (g_str_has_prefix (at, BYTE_ORDER_MARK))
        at += strlen (BYTE_ORDER_MARK);
      else if (*at == '\t' || g_str_has_prefix (at, NO_BREAK_SPACE))
        {
          at += *at == '\t' ? 1 : strlen (NO_BREAK_SPACE);
          *out++ = ' ';
        }
      else
        *out++ = *at++;
    }
  return out;
}

/* FALSE if nothing is left. */
static gboolean
tidy (char *start, char *end, KvsLine *line)
{
  *end = '\0';
  if (strpbrk (start, "\t\033\xc2\xef"))
    end = plain_text (start, end);
  while (end > start && end[-1] == ' ')
    end--;
  *end = '\0';
  line->text = start + strspn (start, " >|");
  line->length = end - line->text;
  return line->length > 0;
}

gboolean
kvs_lines_next (KvsLines *lines, KvsLine *line)
{
  char *limit = lines->text->str + lines->text->len;

  while (lines->position < lines->text->len)
    {
      char *start = lines->text->str + lines->position;
      char *end = start + strcspn (start, "\r\n");
      char ending = *end;
      gboolean is_long = lines->in_long_line || end - start > KVS_MAX_LINE_LENGTH;
      gboolean is_open = end == limit && !lines->at_end;

      if (is_open && !is_long)
        return FALSE;
      lines->position = MIN (end + 1, limit) - lines->text->str;
      lines->summary.n_long_lines += is_long && !lines->in_long_line;
      lines->in_long_line = is_open;
      lines->summary.n_nul_bytes += end < limit && ending == '\0';
      line->number = lines->number + 1;
      lines->number +=
          ending == '\r' || (ending == '\n' && !(lines->after_carriage_return && end == start));
      lines->after_carriage_return = ending == '\r';
      line->may_be_cut = ending == '\0';
      line->follows_hole = lines->after_hole;
      if (!is_long && end > start && tidy (start, end, line))
        {
          lines->after_hole = ending == '\0';
          return TRUE;
        }
      lines->after_hole |= is_long || ending == '\0';
    }
  return FALSE;
}
