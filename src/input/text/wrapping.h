#pragma once

#include "input/text/lines.h"

/* Tells the rest of a wrapped line from a heading, where an event's patterns do not. */
typedef struct
{
  gsize widest;        /* of the trace's lines so far; a mailer wraps at this width or beyond */
  gsize last_width;    /* of the line before */
  gboolean has_wraps;  /* some line was certainly wrapped */
  gboolean has_blanks; /* a blank line came before the line before, as in double-spaced text */
} KvsWrapping;

/* Call this for each line of the trace, and for each piece of one. */
void kvs_wrapping_add (KvsWrapping *wrapping, const KvsLine *line);

/* Whether @line continues the last one added. That one @is_complete if it already has all the
 * fields that its event is known to have. */
gboolean kvs_wrapping_continues (const KvsWrapping *wrapping, const KvsLine *line,
                                 gboolean is_complete);
