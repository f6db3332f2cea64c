#pragma once

#include "input/source.h"

/* Splits a source into lines, undoing what editors, mailers and terminals do to them. */
typedef struct _KvsLines KvsLines;

typedef struct
{
  /* Never empty, NUL-terminated, and without quoting, indentation or trailing spaces. */
  const char *text;
  gsize length;
  gsize width; /* the length with quoting and indentation */
  guint64 number;
  gboolean may_be_cut;    /* no line break follows it */
  gboolean follows_hole;  /* text may be missing before it */
  gboolean follows_blank; /* a blank line comes before it */
} KvsLine;

typedef struct
{
  const char *encoding; /* NULL unless it had to be converted */
  guint64 n_read_bytes;
  guint64 n_nul_bytes;
  guint64 n_long_lines; /* skipped, as beyond KVS_MAX_LINE_LENGTH */
} KvsLinesSummary;

KvsLines *kvs_lines_new (const KvsSource *source);
void kvs_lines_free (KvsLines *lines);

/* Reads the next block of the source. */
gboolean kvs_lines_fill (KvsLines *lines, GError **error);
/* Gives it a block of UTF-8 that does not come from the source. */
void kvs_lines_add (KvsLines *lines, const char *text, gsize length);
/* Whether the last block has been read. */
gboolean kvs_lines_at_end (const KvsLines *lines);
/* FALSE after the last line of a block, so that the caller can report progress. @line is valid
 * until the next block is read. */
gboolean kvs_lines_next (KvsLines *lines, KvsLine *line);
/* Takes @spare, and returns the buffer that the block's lines point into, so that they last. */
GString *kvs_lines_exchange_text (KvsLines *lines, GString *spare);
const KvsLinesSummary *kvs_lines_get_summary (const KvsLines *lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLines, kvs_lines_free)
