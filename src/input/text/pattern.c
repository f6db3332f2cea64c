#include "input/text/pattern.h"

/* These bound the backtracking. */
#define MAX_TASK_LENGTH 64
#define MAX_NAME_LENGTH 128
#define MAX_SKIP_LENGTH 512

typedef enum
{
  TOKEN_END,
  TOKEN_LITERAL,
  TOKEN_FIELD,
  TOKEN_CONSTANT,
  TOKEN_SKIP,
  TOKEN_OPTIONAL,
  TOKEN_LINE_END,
} TokenKind;

typedef struct
{
  TokenKind kind;
  KvsSlice literal;
  char first_letter; /* of @literal, after any spaces; 0 if it has none */
  guint field;
  KvsConversion conversion;
  guint64 constant;
} Token;

int
kvs_patterns_find_field (const KvsPatterns *patterns, KvsSlice name)
{
  for (guint i = 0; i < patterns->n_fields; i++)
    if (kvs_slice_equals (name, patterns->fields[i]))
      return (int) i;
  return -1;
}

static guint
add_field (KvsPatterns *patterns, KvsSlice name, KvsConversion conversion)
{
  int known = kvs_patterns_find_field (patterns, name);

  if (known >= 0)
    return known;
  g_assert (patterns->n_fields < KVS_MAX_TEXT_FIELDS);
  patterns->fields[patterns->n_fields] = g_strndup (name.start, kvs_slice_length (name));
  patterns->conversions[patterns->n_fields] = conversion;
  return patterns->n_fields++;
}

/* @at is just inside the braces. */
static Token
compile_placeholder (KvsPatterns *patterns, const char *at)
{
  KvsSlice name = { .start = at, .end = at + strcspn (at, ":=?$}") };
  Token token = { .kind = TOKEN_FIELD, .conversion = KVS_CONVERT_DECIMAL };

  if (name.start == name.end)
    return (Token){ .kind = *at == '?'   ? TOKEN_OPTIONAL
                            : *at == '$' ? TOKEN_LINE_END
                                         : TOKEN_SKIP };
  if (*name.end == ':')
    token.conversion = (guchar) name.end[1];
  else
    {
      token.kind = TOKEN_CONSTANT;
      kvs_scan_decimal (name.end + 1, &token.constant);
    }
  token.field = add_field (patterns, name, token.conversion);
  return token;
}

static void
compile (KvsPatterns *patterns, const char *at)
{
  GArray *tokens = g_array_new (TRUE, FALSE, sizeof (Token));
  gboolean is_required = TRUE;

  while (*at)
    {
      const char *end = at + strcspn (at, *at == '{' ? "}" : "{");
      Token token = *at == '{'
                        ? compile_placeholder (patterns, at + 1)
                        : (Token){ .kind = TOKEN_LITERAL, .literal = { .start = at, .end = end } };

      if (token.kind == TOKEN_LITERAL && kvs_skip_spaces (at) < end)
        token.first_letter = *kvs_skip_spaces (at);
      is_required &= token.kind != TOKEN_OPTIONAL;
      if (is_required && (token.kind == TOKEN_FIELD || token.kind == TOKEN_CONSTANT))
        patterns->required[patterns->n_patterns] |= 1U << token.field;
      g_array_append_val (tokens, token);
      at = end + (*end == '}');
    }
  patterns->tokens[patterns->n_patterns++] = tokens;
}

KvsPatterns *
kvs_patterns_new (const KvsTextEvent *event)
{
  KvsPatterns *patterns = g_new0 (KvsPatterns, 1);
  const char *implied = event->implied_field;

  patterns->event = event;
  for (guint i = 0; i < KVS_MAX_TEXT_PATTERNS && event->patterns[i]; i++)
    compile (patterns, event->patterns[i]);
  patterns->implied_field =
      implied ? (int) add_field (patterns,
                                 (KvsSlice){ .start = implied, .end = strchr (implied, '\0') },
                                 KVS_CONVERT_DECIMAL)
              : -1;
  return patterns;
}

void
kvs_patterns_free (KvsPatterns *patterns)
{
  for (guint i = 0; i < patterns->n_fields; i++)
    g_free (patterns->fields[i]);
  for (guint i = 0; i < patterns->n_patterns; i++)
    g_array_unref (patterns->tokens[i]);
  g_free (patterns);
}

static const char *
match_literal (KvsSlice literal, const char *at)
{
  for (const char *expected = literal.start; expected < literal.end; expected++)
    if (*expected == ' ')
      at = kvs_skip_spaces (at);
    else if (*at++ != *expected)
      return NULL;
  return at;
}

/* The matching functions set a field's bits only once all that follows it has matched, so that a
 * failed attempt leaves nothing behind. */
static gboolean match_tokens (const Token *token, const char *at, KvsMatch *match);

static gboolean
match_end (const char *at, KvsMatch *match)
{
  match->end = at;
  return at == match->start || !kvs_is_word_char (at[-1]) ||
         !(kvs_is_word_char (*at) || *at == '=');
}

static gboolean
is_name_char (char c)
{
  return kvs_is_word_char (c) || c == ' ' || c == '-' || c == '+' || c == '|';
}

/* Most places fail at the first letter of a literal, which is quicker to see than to try. */
static gboolean
match_rest (const Token *token, const char *at, KvsMatch *match)
{
  if (token->kind == TOKEN_LITERAL && *at != ' ' && token->first_letter &&
      *at != token->first_letter)
    return FALSE;
  return match_tokens (token, at, match);
}

/* Takes as little as lets the rest match. */
static gboolean
match_text (const Token *token, const char *start, KvsMatch *match)
{
  gboolean is_name = token->conversion == KVS_CONVERT_NAME;
  int limit = token->kind == TOKEN_SKIP               ? MAX_SKIP_LENGTH
              : token->conversion == KVS_CONVERT_TASK ? MAX_TASK_LENGTH
                                                      : MAX_NAME_LENGTH;
  const char *end = start;

  while ((is_name && end == start) || !match_rest (token + 1, end, match))
    {
      if (!*end || end - start == limit || (is_name && !is_name_char (*end)))
        return FALSE;
      end++;
    }
  if (token->kind == TOKEN_FIELD)
    {
      match->texts[token->field] = (KvsSlice){ .start = start, .end = end };
      match->has_text |= 1U << token->field;
    }
  return TRUE;
}

static gboolean
match_tokens (const Token *token, const char *at, KvsMatch *match)
{
  guint64 value = token->constant;

  switch (token->kind)
    {
    case TOKEN_END:
      return match_end (at, match);
    case TOKEN_LINE_END:
      return !*at && match_end (at, match);
    case TOKEN_OPTIONAL:
      return match_tokens (token + 1, at, match) || match_end (at, match);
    case TOKEN_SKIP:
      return match_text (token, at, match);
    case TOKEN_LITERAL:
      at = match_literal (token->literal, at);
      if (!at || !match_tokens (token + 1, at, match))
        return FALSE;
      match->n_literal_chars += kvs_slice_length (token->literal);
      return TRUE;
    case TOKEN_FIELD:
      if (token->conversion == KVS_CONVERT_DECIMAL)
        at = kvs_scan_decimal (at, &value);
      else if (token->conversion == KVS_CONVERT_HEX || token->conversion == KVS_CONVERT_BARE_HEX)
        at = kvs_scan_hex (at, &value);
      else
        return match_text (token, at, match);
      break;
    case TOKEN_CONSTANT:
      break;
    }
  if (!at || !match_tokens (token + 1, at, match))
    return FALSE;
  if (!(match->has_value & 1U << token->field))
    match->values[token->field] = value;
  match->has_value |= 1U << token->field;
  return TRUE;
}

gboolean
kvs_patterns_match (const KvsPatterns *patterns, const char *text, KvsMatch *match)
{
  match->has_value = match->has_text = match->n_literal_chars = 0;
  match->start = text;
  for (guint i = 0; i < patterns->n_patterns; i++)
    if (match_tokens (&g_array_index (patterns->tokens[i], Token, 0), text, match))
      return TRUE;
  return FALSE;
}
