#include "input/text/words.h"

static const char *
skip_word (const char *at)
{
  while (kvs_is_word_char (*at))
    at++;
  return at;
}

gboolean
kvs_words_next_number (const char **at, KvsSlice *key, guint64 *value)
{
  for (const char *start = *at; *start;)
    {
      const char *end = skip_word (start);
      const char *after = NULL;

      if (end > start && !g_ascii_isdigit (*start) &&
          (*end == '=' || *end == ' ' || (*end == ':' && end[1] == ' ')))
        after = kvs_scan_number (kvs_skip_spaces (end + 1), value);
      if (after && !kvs_is_word_char (*after))
        {
          *key = (KvsSlice){ .start = start, .end = end };
          *at = after;
          return TRUE;
        }
      start = end + (end == start);
    }
  return FALSE;
}

static gboolean
is_key (const char *at)
{
  return kvs_is_word_char (*at) && *skip_word (at) == '=';
}

static const char *
skip_failure_mark (const char *text)
{
  const char *rest = kvs_scan_literal (text, "[FAILED TO PARSE]");

  return rest ? kvs_skip_spaces (rest) : text;
}

gboolean
kvs_words_are_raw (const char *text)
{
  return is_key (skip_failure_mark (text));
}

/* A value can hold spaces, so it runs up to the next key. */
static void
split_raw (const KvsPatterns *patterns, const char *at, KvsMatch *match)
{
  match->end = at;
  while (is_key (at))
    {
      KvsSlice key = { .start = at, .end = skip_word (at) };
      KvsSlice value = { .start = key.end + 1, .end = key.end + 1 };
      int field = kvs_patterns_find_field (patterns, key);

      for (at = value.start; *at && (at == value.start || !is_key (at)); at = kvs_skip_spaces (at))
        value.end = at += strcspn (at, " ");
      if (field >= 0)
        {
          match->texts[field] = value;
          match->has_text |= 1U << field;
          match->end = value.start + strcspn (value.start, " ");
        }
    }
}

/* libtraceevent dumps a field as the event's own format prints it, which may be hexadecimal without
 * 0x. Its older versions print decimal, or 0x for a long. The fields with and without 0x tell. */
static gboolean
follows_format (const KvsPatterns *patterns, const KvsMatch *match)
{
  for (guint i = 0; i < patterns->n_fields; i++)
    if (match->has_text & 1U << i &&
        patterns->conversions[i] ==
            (kvs_has_hex_prefix (match->texts[i].start) ? KVS_CONVERT_BARE_HEX : KVS_CONVERT_HEX))
      return FALSE;
  return TRUE;
}

gboolean
kvs_words_match_raw (const KvsPatterns *patterns, const char *text, KvsMatch *match)
{
  gboolean has_bare_hex;

  match->has_value = match->has_text = match->n_literal_chars = 0;
  split_raw (patterns, skip_failure_mark (text), match);
  has_bare_hex = follows_format (patterns, match);
  for (guint i = 0; i < patterns->n_fields; i++)
    {
      KvsConversion conversion = patterns->conversions[i];
      const char *end;

      if (!(match->has_text & 1U << i) || conversion == KVS_CONVERT_TASK)
        continue;
      end = (has_bare_hex && conversion == KVS_CONVERT_BARE_HEX ? kvs_scan_hex : kvs_scan_number) (
          match->texts[i].start, &match->values[i]);
      match->has_text &= ~(1U << i);
      if (end && (*end == ' ' || !*end))
        match->has_value |= 1U << i;
    }
  for (guint i = 0; i < patterns->n_patterns; i++)
    if (patterns->required[i] &&
        (patterns->required[i] & ~(match->has_value | match->has_text)) == 0)
      return TRUE;
  return FALSE;
}
