#pragma once

#include "input/spool.h"
#include "input/text/events.h"
#include "input/text/lines.h"

/* A block of lines, parsed as far as that depends on no earlier line. A trace keeps saying the same
 * about the same threads, so lines share what they have in common before and after their time. */

/* What stands before a time. */
typedef struct
{
  KvsSlice text;
  KvsPrefix prefix; /* from kvs_prefix_parse_task () */
} KvsLineHead;

/* What follows a time. */
typedef struct
{
  KvsSlice text;
  gboolean has_event;
  KvsPrefix prefix; /* from kvs_prefix_parse_after_time () */
  /* The first line that is converted leaves its result here for the others. */
  gboolean is_converted;
  guint32 type;
  guint32 size;
  guint data_offset; /* in the block's @data */
  guint64 actor;
  KvsSpoolPlace place;
  KvsEarlyMatch match;
} KvsLineTail;

typedef struct
{
  KvsLine line;
  /* It is a whole event with a time and a CPU, so it cannot be the rest of the line before. Only
   * then are the other members set. */
  gboolean is_plain;
  KvsTimestamp time;
  const KvsLineHead *head;
  KvsLineTail *tail;
} KvsBlockLine;

typedef struct
{
  KvsBlockLine *lines;
  guint n_lines;
  guint n_flags; /* The lines were parsed with this number: see kvs_timestamp_scan_back (). */
  guint64 end;   /* The bytes of the source that have been read, with this block's. */
  GByteArray *data;

  /* The rest is private. */
  GString *text;
  guint capacity;
  KvsLineHead *heads;
  KvsLineTail *tails;
} KvsTextBlock;

KvsTextBlock *kvs_text_block_new (void);
void kvs_text_block_free (KvsTextBlock *block);

/* Replaces the block's lines with the next ones. */
gboolean kvs_text_block_fill (KvsTextBlock *block, KvsLines *lines, GError **error);
/* Several threads may each parse a block while another one converts events. */
void kvs_text_block_parse (KvsTextBlock *block, const KvsTextEvents *events);

static inline KvsPrefix
kvs_block_line_get_prefix (const KvsBlockLine *line)
{
  KvsPrefix prefix = line->head->prefix;

  prefix.time = line->time;
  prefix.system = line->tail->prefix.system;
  prefix.event = line->tail->prefix.event;
  prefix.text = line->tail->prefix.text;
  return prefix;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTextBlock, kvs_text_block_free)
