#pragma once

#include <glib.h>

/* Matches names against regular expressions, and remembers the outcomes: thousands of classes share
 * a few names. */
typedef struct KvsNameMatcher KvsNameMatcher;

KvsNameMatcher *kvs_name_matcher_new (void);
void kvs_name_matcher_free (KvsNameMatcher *self);
/* Whether all of @name matches. @pattern must be static. */
gboolean kvs_name_matcher_match (KvsNameMatcher *self, const char *pattern, const char *name);
