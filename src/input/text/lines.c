#include "input/text/lines.h"

#include "base/error.h"
#include "base/limits.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define BLOCK_SIZE (128 << 10)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define LINE_BREAKS "\r\n"
/* All that strip_formatting () changes begins with one of these. */
#define FORMATTING "\t\033\xc2\xef"

struct _KvsLines
{
  const KvsSource *source;
  KvsLinesSummary summary;
  GString *text; /* UTF-8; lines before @position have been handed out */
  gsize position;
  guint64 number;      /* of the line breaks so far */
  guint64 last_number; /* of the last line handed out */
  gboolean at_end, in_long_line, after_hole, after_carriage_return;
};

KvsLines *
kvs_lines_new (const KvsSource *source)
{
  KvsLines *lines = g_new0 (KvsLines, 1);
  char mark[3] = { 0 };

  lines->source = source;
  lines->text = g_string_new (NULL);
  kvs_source_read (source, 0, mark, 2);
  if (g_str_equal (mark, "\xff\xfe"))
    lines->summary.encoding = "UTF-16LE";
  else if (g_str_equal (mark, "\xfe\xff"))
    lines->summary.encoding = "UTF-16BE";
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

gboolean
kvs_lines_at_end (const KvsLines *lines)
{
  return lines->at_end;
}

gboolean
kvs_lines_fill (KvsLines *lines, GError **error)
{
  KvsLinesSummary *summary = &lines->summary;
  GString *text = g_string_erase (lines->text, 0, (gssize) lines->position);
  const gsize n_kept = text->len;
  char *block = g_string_set_size (text, n_kept + BLOCK_SIZE)->str + n_kept;
  gsize n_read = kvs_source_read (lines->source, summary->n_read_bytes, block, BLOCK_SIZE);

  lines->position = 0;
  lines->at_end = n_read < BLOCK_SIZE;
  g_string_truncate (text, n_kept + n_read);
  if (summary->encoding)
    {
      gsize length;
      /* A character that the block cuts in two is left for the next block. */
      g_autofree char *converted =
          g_convert (block, (gssize) n_read, "UTF-8", summary->encoding, &n_read, &length, NULL);

      g_string_truncate (text, n_kept);
      if (!converted)
        return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("Invalid %s text at byte %" PRIu64 "."),
                         summary->encoding, summary->n_read_bytes + n_read);
      g_string_append_len (text, converted, (gssize) length);
    }
  summary->n_read_bytes += n_read;
  return TRUE;
}

void
kvs_lines_add (KvsLines *lines, const char *text, gsize length)
{
  g_string_append_len (g_string_erase (lines->text, 0, (gssize) lines->position), text,
                       (gssize) length);
  lines->position = 0;
  lines->summary.n_read_bytes += length;
}

GString *
kvs_lines_exchange_text (KvsLines *lines, GString *spare)
{
  GString *text = lines->text;

  lines->text = g_string_append_len (g_string_truncate (spare, 0), text->str + lines->position,
                                     (gssize) (text->len - lines->position));
  lines->position = 0;
  return text;
}

/* Tabs and no-break spaces become spaces; byte order marks and a terminal's colours go. Returns
 * the new end. */
static char *
strip_formatting (char *start, const char *end)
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
clean_line (char *start, char *end, gboolean has_formatting, KvsLine *line)
{
  *end = '\0';
  if (has_formatting)
    end = strip_formatting (start, end);
  while (end > start && end[-1] == ' ')
    end--;
  *end = '\0';
  line->text = start;
  while (*line->text == ' ' || *line->text == '>' || *line->text == '|')
    line->text++;
  line->length = end - line->text;
  line->width = end - start;
  return line->length > 0;
}

gboolean
kvs_lines_next (KvsLines *lines, KvsLine *line)
{
  char *limit = lines->text->str + lines->text->len;

  while (lines->position < lines->text->len)
    {
      char *start = lines->text->str + lines->position;
      char *plain_end = start + strcspn (start, LINE_BREAKS FORMATTING);
      char *end = *plain_end == '\n' ? plain_end : plain_end + strcspn (plain_end, LINE_BREAKS);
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
      if (!is_long && end > start && clean_line (start, end, plain_end < end, line))
        {
          line->follows_blank = line->number > lines->last_number + 1;
          lines->last_number = line->number;
          lines->after_hole = ending == '\0';
          return TRUE;
        }
      lines->after_hole |= is_long || ending == '\0';
    }
  return FALSE;
}
