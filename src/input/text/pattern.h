#pragma once

#include "input/text/grammar.h"
#include "input/text/scan.h"

#define KVS_MAX_TEXT_FIELDS 16

/* The letters of grammar.h. */
typedef enum
{
  KVS_CONVERT_DECIMAL = 'd',
  KVS_CONVERT_HEX = 'x',
  KVS_CONVERT_BARE_HEX = 'h',
  KVS_CONVERT_TASK = 's',
  KVS_CONVERT_NAME = 'n',
  KVS_CONVERT_LABEL = 'l',
} KvsConversion;

/* The compiled patterns of one KvsTextEvent. */
typedef struct
{
  const KvsTextEvent *event;
  guint n_fields;
  char *fields[KVS_MAX_TEXT_FIELDS];
  KvsConversion conversions[KVS_MAX_TEXT_FIELDS];
  int implied_field; /* -1 for none */
  guint n_patterns;
  GArray *tokens[KVS_MAX_TEXT_PATTERNS];
  guint required[KVS_MAX_TEXT_PATTERNS]; /* by pattern, a bit per field */
} KvsPatterns;

/* The fields of one line. */
typedef struct
{
  guint has_value; /* a bit per field */
  guint has_text;  /* both are set for a value with a label */
  guint64 values[KVS_MAX_TEXT_FIELDS];
  KvsSlice texts[KVS_MAX_TEXT_FIELDS];
  guint n_literal_chars; /* A match with more of these is more certain. */
  const char *start;
  const char *end;
} KvsMatch;

static inline guint
kvs_match_count_fields (const KvsMatch *match)
{
  return (guint) __builtin_popcount (match->has_value | match->has_text);
}

KvsPatterns *kvs_patterns_new (const KvsTextEvent *event);
void kvs_patterns_free (KvsPatterns *patterns);

/* -1 if there is none. */
int kvs_patterns_find_field (const KvsPatterns *patterns, KvsSlice name);
gboolean kvs_patterns_match (const KvsPatterns *patterns, const char *text, KvsMatch *match);
