#pragma once

#include "input/text/pattern.h"

/* Text that names its own fields. */

/* Finds the next "key=5", "key 0x5" or "key: 5" from *@at on. */
gboolean kvs_words_next_number (const char **at, KvsSlice *key, guint64 *value);

/* Whether @text is libtraceevent's dump of the fields, "exit_reason=44 guest_rip=0xc0101000". */
gboolean kvs_words_are_raw (const char *text);
/* Reads such a dump. It matches if it has all that one of the patterns would give. */
gboolean kvs_words_match_raw (const KvsPatterns *patterns, const char *text, KvsMatch *match);
