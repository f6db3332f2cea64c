#include "analyses/events/expression.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <regex.h>

#define MAX_DEPTH 32
/* libtraceevent takes a comparison for false if the event lacks the field. */
#define FALSE_COMPARISON "kvmscope_no_field == 0"

typedef enum
{
  TAKES_NUMBER = 1 << 0,
  TAKES_TEXT = 1 << 1,
  TAKES_PATTERN = 1 << 2,
  DIVIDES = 1 << 3,
} OperatorFlags;

typedef struct
{
  const char *sign;
  OperatorFlags flags;
} Operator;

/* A sign comes before those that it begins with. */
static const Operator operators[] = {
  { .sign = "==", .flags = TAKES_NUMBER | TAKES_TEXT },
  { .sign = "!=", .flags = TAKES_NUMBER | TAKES_TEXT },
  { .sign = "=~", .flags = TAKES_TEXT | TAKES_PATTERN },
  { .sign = "!~", .flags = TAKES_TEXT | TAKES_PATTERN },
  { .sign = "<=", .flags = TAKES_NUMBER },
  { .sign = ">=", .flags = TAKES_NUMBER },
  { .sign = "<<", .flags = TAKES_NUMBER },
  { .sign = ">>", .flags = TAKES_NUMBER },
  { .sign = "<", .flags = TAKES_NUMBER },
  { .sign = ">", .flags = TAKES_NUMBER },
  { .sign = "&", .flags = TAKES_NUMBER },
  { .sign = "|", .flags = TAKES_NUMBER },
  { .sign = "^", .flags = TAKES_NUMBER },
  { .sign = "+", .flags = TAKES_NUMBER },
  { .sign = "-", .flags = TAKES_NUMBER },
  { .sign = "*", .flags = TAKES_NUMBER },
  { .sign = "/", .flags = TAKES_NUMBER | DIVIDES },
  { .sign = "%", .flags = TAKES_NUMBER | DIVIDES },
};

typedef struct
{
  const char *text;
  const char *at; /* It is never at a space. */
  KvsExpression *expression;
} Parser;

static gboolean
refuse (const Parser *parser, const char *reason, GError **error)
{
  if (!*parser->at)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("The expression “%s” ends too soon. %s"),
                     parser->text, reason);
  return kvs_fail (error, KVS_ERROR_USAGE, _ ("The expression “%s” is wrong at “%s”. %s"),
                   parser->text, parser->at, reason);
}

static void
advance (Parser *parser, gsize length)
{
  for (parser->at += length; g_ascii_isspace (*parser->at); parser->at++)
    continue;
}

static gboolean
take_logic (Parser *parser, const char *sign)
{
  if (!g_str_has_prefix (parser->at, sign))
    return FALSE;
  g_string_append_printf (parser->expression->logic, " %s ", sign);
  advance (parser, strlen (sign));
  return TRUE;
}

static gsize
measure_word (const char *text)
{
  return strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

static const Operator *
find_operator (const char *text)
{
  if (g_str_has_prefix (text, "&&") || g_str_has_prefix (text, "||"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (g_str_has_prefix (text, operators[i].sign))
      return &operators[i];
  return NULL;
}

/* libtraceevent has no negative numbers, so they are passed on in two's complement. */
static gboolean
parse_number (Parser *parser, const Operator *op, KvsComparison *comparison, GError **error)
{
  const gboolean is_negative = *parser->at == '-';
  const char *digits = parser->at + is_negative;
  char *end;
  const guint64 value = g_ascii_strtoull (digits, &end, 0);
  const gboolean is_too_large = value == G_MAXUINT64 && errno == ERANGE;

  if (!(op->flags & TAKES_NUMBER))
    return refuse (parser, _ ("Expected a regular expression in quotes."), error);
  if (!g_ascii_isdigit (*digits) || end != digits + measure_word (digits))
    return refuse (parser, _ ("Expected a number, or text in quotes."), error);
  if (is_too_large)
    return refuse (parser, _ ("The number does not fit in 64 bits."), error);
  if (op->flags & DIVIDES && value == 0)
    return refuse (parser, _ ("It divides by zero."), error);
  comparison->test = g_strdup_printf ("%s %" PRIu64, op->sign, is_negative ? -value : value);
  advance (parser, end - parser->at);
  return TRUE;
}

static gboolean
is_pattern (const char *text)
{
  regex_t compiled;

  if (regcomp (&compiled, text, REG_NOSUB) != 0)
    return FALSE;
  regfree (&compiled);
  return TRUE;
}

static gboolean
parse_text (Parser *parser, const Operator *op, KvsComparison *comparison, GError **error)
{
  const char *end = parser->at + 1;
  g_autofree char *text = NULL;
  char quote;

  while (*end && *end != *parser->at)
    end += end[0] == '\\' && end[1] ? 2 : 1;
  text = g_strndup (parser->at + 1, end - parser->at - 1);
  if (!*end)
    return refuse (parser, _ ("The closing quote is missing."), error);
  if (!(op->flags & TAKES_TEXT))
    return refuse (parser, _ ("Compare text with ==, !=, =~ or !~."), error);
  if (strchr (text, ','))
    return refuse (parser, _ ("libtraceevent allows no comma. Use =~, with a dot in its place."),
                   error);
  if (op->flags & TAKES_PATTERN && !is_pattern (text))
    return refuse (parser, _ ("This is not a valid regular expression."), error);
  /* libtraceevent misreads one character in single quotes. */
  quote = strchr (text, '"') ? *parser->at : '"';
  comparison->test = g_strdup_printf ("%s %c%s%c", op->sign, quote, text, quote);
  comparison->is_text = TRUE;
  advance (parser, end + 1 - parser->at);
  return TRUE;
}

static gboolean
parse_comparison (Parser *parser, GError **error)
{
  KvsComparison comparison = { .position = parser->expression->logic->len };
  const char *field = parser->at;
  const gsize length = measure_word (field);
  const Operator *op;

  if (length == 0 || g_ascii_isdigit (*field))
    return refuse (parser, _ ("Expected the name of a field."), error);
  advance (parser, length);
  op = find_operator (parser->at);
  if (!op)
    return refuse (parser, _ ("Expected an operator: ==, !=, <, <=, >, >=, &, =~ or !~."), error);
  advance (parser, strlen (op->sign));
  if (!(*parser->at == '"' || *parser->at == '\'' ? parse_text : parse_number) (parser, op,
                                                                                &comparison, error))
    return FALSE;
  comparison.field = g_strndup (field, length);
  g_array_append_val (parser->expression->comparisons, comparison);
  return TRUE;
}

/* Reads terms with "&&" or "||" between them, up to and with the ")" if @depth is not 0. */
static gboolean
parse_terms (Parser *parser, guint depth, GError **error)
{
  if (depth > MAX_DEPTH)
    return refuse (parser, _ ("It has too many parentheses."), error);
  do
    {
      take_logic (parser, "!");
      if (!(take_logic (parser, "(") ? parse_terms (parser, depth + 1, error)
                                     : parse_comparison (parser, error)))
        return FALSE;
    }
  while (take_logic (parser, "&&") || take_logic (parser, "||"));
  if (depth > 0)
    return take_logic (parser, ")") ||
           refuse (parser, _ ("Expected &&, || or a closing parenthesis."), error);
  return !*parser->at || refuse (parser, _ ("Expected && or ||."), error);
}

static void
comparison_clear (gpointer data)
{
  const KvsComparison *comparison = data;

  g_free (comparison->field);
  g_free (comparison->test);
}

KvsExpression *
kvs_expression_parse (const char *text, GError **error)
{
  g_autoptr (KvsExpression) expression = g_new (KvsExpression, 1);
  Parser parser = { .text = text, .at = text, .expression = expression };

  expression->logic = g_string_new (NULL);
  expression->comparisons = g_array_new (FALSE, FALSE, sizeof (KvsComparison));
  g_array_set_clear_func (expression->comparisons, comparison_clear);
  advance (&parser, 0);
  return parse_terms (&parser, 0, error) ? g_steal_pointer (&expression) : NULL;
}

void
kvs_expression_free (KvsExpression *expression)
{
  g_string_free (expression->logic, TRUE);
  g_array_unref (expression->comparisons);
  g_free (expression);
}

void
kvs_expression_append (const KvsExpression *expression, const gboolean *applies, GString *out)
{
  gsize done = 0;

  for (guint i = 0; i < expression->comparisons->len; i++)
    {
      const KvsComparison *comparison = &g_array_index (expression->comparisons, KvsComparison, i);

      g_string_append_len (out, expression->logic->str + done,
                           (gssize) (comparison->position - done));
      done = comparison->position;
      if (applies[i])
        g_string_append_printf (out, "%s %s", comparison->field, comparison->test);
      else
        g_string_append (out, FALSE_COMPARISON);
    }
  g_string_append (out, expression->logic->str + done);
}
