#include "input/text/held-line.h"

#include "base/limits.h"
#include "input/text/remarks.h"

/* How many further lines a mailer may have wrapped one into. */
#define MAX_WRAPS 32
/* Quoted-printable breaks a line with "=", at one of these widths. */
#define MIN_SOFT_BREAK_WIDTH 73
#define MAX_SOFT_BREAK_WIDTH 76

void
kvs_held_line_init (KvsHeldLine *held)
{
  *held = (KvsHeldLine){ .line = g_string_new (NULL), .text = g_string_new (NULL) };
}

void
kvs_held_line_clear (KvsHeldLine *held)
{
  g_string_free (held->line, TRUE);
  g_string_free (held->text, TRUE);
}

void
kvs_held_line_set (KvsHeldLine *held, const KvsLine *line, KvsPrefixKind kind,
                   const KvsPrefix *prefix)
{
  const char **pointers[] = { &held->prefix.buffer.start, &held->prefix.buffer.end,
                              &held->prefix.comm.start,   &held->prefix.comm.end,
                              &held->prefix.system.start, &held->prefix.system.end,
                              &held->prefix.event.start,  &held->prefix.event.end,
                              &held->prefix.text };

  g_string_append_len (g_string_truncate (held->line, 0), line->text, (gssize) line->length);
  g_string_assign (held->text, prefix ? prefix->text : line->text);
  if (prefix && kind == KVS_PREFIX_EVENT)
    {
      held->prefix = *prefix;
      for (gsize i = 0; i < G_N_ELEMENTS (pointers); i++)
        *pointers[i] = held->line->str + (*pointers[i] - line->text);
    }
  held->kind = kind;
  held->n_wraps = 0;
  held->width = line->width;
  held->number = line->number;
  held->may_be_cut = line->may_be_cut;
  kvs_wrapping_add (&held->wrapping, line);
}

/* Whether @line continues the held one, whose text would then be @joined. */
static gboolean
is_continued_by (KvsHeldLine *held, const KvsTextEvents *events, const KvsLine *line,
                 const char *joined)
{
  KvsSlice event = held->prefix.event;
  gsize matched_before = 0, matched_after;

  if (held->kind == KVS_PREFIX_EVENT && kvs_text_events_have_pattern (events, event))
    {
      matched_before = kvs_text_events_measure (events, event, held->text->str);
      matched_after = kvs_text_events_measure (events, event, joined);
      if (matched_after > held->text->len + 1 && !kvs_remark_is_elision (line->text))
        {
          held->wrapping.has_wraps = TRUE;
          return TRUE;
        }
      if (matched_before > 0 && matched_after == 0)
        return FALSE;
      if (matched_before == 0)
        return !kvs_remark_is_elision (line->text);
    }
  if (kvs_remark_is_elision (line->text) || kvs_remark_is_annotation (line->text))
    return FALSE;
  if (held->kind == KVS_PREFIX_EVENT && held->prefix.in_comment)
    return !g_str_has_suffix (held->text->str, "*/");
  return (held->text->len == 0 && !line->follows_blank) ||
         kvs_wrapping_continues (&held->wrapping, line, matched_before > 0);
}

gboolean
kvs_held_line_continue (KvsHeldLine *held, const KvsTextEvents *events, const KvsLine *line)
{
  g_autofree char *joined = NULL;

  if (held->kind == KVS_PREFIX_NONE || held->n_wraps == MAX_WRAPS ||
      held->text->len + line->length >= KVS_MAX_LINE_LENGTH)
    return FALSE;
  joined = g_strconcat (held->text->str, held->text->len ? " " : "", line->text, NULL);
  if (!is_continued_by (held, events, line, joined))
    return FALSE;
  g_string_assign (held->text, joined);
  held->n_wraps++;
  held->may_be_cut = line->may_be_cut;
  kvs_wrapping_add (&held->wrapping, line);
  return TRUE;
}

char *
kvs_held_line_complete_prefix (KvsHeldLine *held, const KvsLine *line)
{
  if (held->kind == KVS_PREFIX_NONE || held->kind == KVS_PREFIX_EVENT ||
      (held->text->len > 0 && !g_str_equal (held->text->str, "/*")) ||
      held->line->len + line->length >= KVS_MAX_LINE_LENGTH || kvs_remark_is_elision (line->text))
    return NULL;
  held->kind = KVS_PREFIX_NONE;
  held->wrapping.has_wraps = TRUE;
  return g_strconcat (held->line->str, " ", line->text, NULL);
}

gboolean
kvs_held_line_has_soft_break (const KvsHeldLine *held)
{
  return held->kind == KVS_PREFIX_EVENT && held->n_wraps > 0 &&
         g_str_has_suffix (held->line->str, "=") && held->width >= MIN_SOFT_BREAK_WIDTH &&
         held->width <= MAX_SOFT_BREAK_WIDTH;
}
