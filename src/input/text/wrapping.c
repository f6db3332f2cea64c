#include "input/text/wrapping.h"

#include "input/text/scan.h"

/* Mailers and editors wrap at this width or less. */
#define MAX_MAIL_WIDTH 100

void
kvs_wrapping_add (KvsWrapping *wrapping, const KvsLine *line)
{
  wrapping->widest = MAX (wrapping->widest, line->width);
  wrapping->last_width = line->width;
  wrapping->has_blanks = line->follows_blank;
}

/* "After the patch", "with ept=0:", "=== run 2 ===" or "$ trace-cmd report". */
static gboolean
looks_like_heading (const KvsLine *line)
{
  const char *text = line->text;

  return text[line->length - 1] == ':' ||
         (g_ascii_isupper (text[0]) && g_ascii_islower (text[1])) ||
         (strchr ("#$%=*-~_`", text[0]) && !g_ascii_isalnum (text[1]));
}

/* "0x1f" or "key=value". */
static gboolean
has_fields (const char *text)
{
  const char *equals = strchr (text, '=');

  return strstr (text, "0x") || (equals && equals > text && kvs_is_word_char (equals[-1]));
}

gboolean
kvs_wrapping_continues (const KvsWrapping *wrapping, const KvsLine *line, gboolean is_complete)
{
  gboolean is_data = has_fields (line->text);
  gboolean did_not_fit = wrapping->last_width + 1 + strcspn (line->text, " ") > wrapping->widest &&
                         (is_data || wrapping->last_width <= MAX_MAIL_WIDTH);
  gboolean is_expected = wrapping->has_wraps || !is_complete;

  if (line->follows_blank && !wrapping->has_blanks)
    return FALSE;
  if (looks_like_heading (line))
    return did_not_fit && wrapping->has_wraps && !is_complete;
  /* Each of these signs can mislead, so two must agree. */
  return is_data + did_not_fit + is_expected >= 2;
}
