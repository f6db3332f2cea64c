#pragma once

#include "input/reader.h"

/* How events read as text. A pattern is literal text, in which a space stands for any number of
 * spaces, with these in between:
 *
 *   {field:d}  a decimal number, which may be negative
 *   {field:x}  a hexadecimal number, with or without 0x
 *   {field:h}  the same, for a field that the kernel prints without
 *   {field:s}  a task's name
 *   {field:n}  a number, or a name that the event's resolve () turns into one
 *   {field:l}  the name of the value that the field already has
 *   {field=1}  no text: the field gets this value
 *   {}         any text
 *   {$}        the end of the line
 *   {?}        the match may end here
 *
 * Names and text run up to the literal text that follows. More text may follow a pattern, since
 * kernels add fields. An event's fields are those of all its patterns. */

#define KVS_MAX_TEXT_PATTERNS 8

/* Names that resolve () does not know are numbered from here, and listed in a symbol table of their
 * field. No hardware has such codes. */
#define KVS_TEXT_FIRST_SYMBOL 0x7fee0000
#define KVS_MAX_TEXT_SYMBOLS 4096

typedef struct
{
  const char *system;
  const char *name;
  const char *patterns[KVS_MAX_TEXT_PATTERNS]; /* the first that matches is used */
  /* Fills in values[0], and values[1] if the name also tells @implied_field. */
  gboolean (*resolve) (const char *name, guint64 values[2]);
  const char *implied_field;
} KvsTextEvent;

struct _KvsTextGrammar
{
  /* Several may have one name. The event's first line picks among them. */
  const KvsTextEvent *const *events;
  gsize n_events;
  /* The field that tells threads apart where the lines have no thread id. May be NULL. */
  const char *actor_field;
};
