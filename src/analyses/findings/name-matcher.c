#include "analyses/findings/name-matcher.h"

typedef struct
{
  GRegex *regex;
  GHashTable *outcomes; /* From a name to whether it matches. */
} Pattern;

struct KvsNameMatcher
{
  GHashTable *by_address;
};

static Pattern *
pattern_new (const char *text)
{
  g_autofree char *whole = g_strconcat ("^(?:", text, ")$", NULL);
  Pattern *pattern = g_new (Pattern, 1);

  /* Names from a trace need not be UTF-8. */
  pattern->regex = g_regex_new (whole, G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, NULL);
  pattern->outcomes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return pattern;
}

static void
pattern_free (gpointer data)
{
  Pattern *pattern = data;

  g_regex_unref (pattern->regex);
  g_hash_table_unref (pattern->outcomes);
  g_free (pattern);
}

KvsNameMatcher *
kvs_name_matcher_new (void)
{
  KvsNameMatcher *self = g_new (KvsNameMatcher, 1);

  self->by_address = g_hash_table_new_full (NULL, NULL, NULL, pattern_free);
  return self;
}

void
kvs_name_matcher_free (KvsNameMatcher *self)
{
  g_hash_table_unref (self->by_address);
  g_free (self);
}

gboolean
kvs_name_matcher_match (KvsNameMatcher *self, const char *pattern, const char *name)
{
  Pattern *compiled = g_hash_table_lookup (self->by_address, pattern);
  gpointer outcome;

  if (!compiled)
    {
      compiled = pattern_new (pattern);
      g_hash_table_insert (self->by_address, (gpointer) pattern, compiled);
    }
  if (!g_hash_table_lookup_extended (compiled->outcomes, name, NULL, &outcome))
    {
      outcome =
          GINT_TO_POINTER (g_regex_match (compiled->regex, name, G_REGEX_MATCH_DEFAULT, NULL));
      g_hash_table_insert (compiled->outcomes, g_strdup (name), outcome);
    }
  return GPOINTER_TO_INT (outcome);
}
