#pragma once

#include "input/text/events.h"
#include "input/text/wrapping.h"

/* A line of the trace is held back until the next shows whether it was wrapped. */
typedef struct
{
  KvsPrefixKind kind; /* KVS_PREFIX_NONE if no line is held */
  GString *line;      /* its first piece */
  KvsPrefix prefix;   /* of an event; points into @line */
  GString *text;      /* what follows the prefix, with the lines that continue it */
  guint n_wraps;
  gsize width; /* of the first piece */
  guint64 number;
  gboolean may_be_cut;
  KvsWrapping wrapping; /* of all lines so far */
} KvsHeldLine;

void kvs_held_line_init (KvsHeldLine *held);
void kvs_held_line_clear (KvsHeldLine *held);

/* Holds @line in place of the last. @prefix points into it, and may be NULL unless it is an event.
 */
void kvs_held_line_set (KvsHeldLine *held, const KvsLine *line, KvsPrefixKind kind,
                        const KvsPrefix *prefix);
/* Adds @line to the held event's text if it is the rest of that, and says whether it was. */
gboolean kvs_held_line_continue (KvsHeldLine *held, const KvsTextEvents *events,
                                 const KvsLine *line);
/* If the held line was wrapped before its event's name, lets go of it and returns it with @line
 * joined on. Otherwise returns NULL. */
char *kvs_held_line_complete_prefix (KvsHeldLine *held, const KvsLine *line);
/* Whether it was broken with the "=" of a mail in quoted-printable. */
gboolean kvs_held_line_has_soft_break (const KvsHeldLine *held);
