#pragma once

#include <glib.h>

/* A filter on fields in libtraceevent's syntax, such as "port == 0x3f8 && rw == 1". libtraceevent
 * evaluates it, but crashes on some mistakes and reads others as something else, so the syntax is
 * checked here first. */
typedef struct
{
  char *field;
  char *test;       /* The operator and the value, as libtraceevent is to get them. */
  gboolean is_text; /* The value is text, and not a number. */
  gsize position;   /* Where it belongs in the expression's logic. */
} KvsComparison;

typedef struct
{
  GString *logic;      /* The parentheses, "!", "&&" and "||" around the comparisons. */
  GArray *comparisons; /* KvsComparison, from left to right */
} KvsExpression;

/* Fails with KVS_ERROR_USAGE. */
KvsExpression *kvs_expression_parse (const char *text, GError **error);
void kvs_expression_free (KvsExpression *expression);

/* Appends it for libtraceevent. The comparisons for which @applies is FALSE become false. */
void kvs_expression_append (const KvsExpression *expression, const gboolean *applies, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsExpression, kvs_expression_free)
