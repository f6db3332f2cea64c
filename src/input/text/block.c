#include "input/text/block.h"

#define FIRST_CAPACITY 256
#define HEAD_BITS 10
#define TAIL_BITS 11

/* Finds a block's heads and tails by their text. Of two with one hash, it has the later. */
typedef struct
{
  KvsLineHead *heads[1 << HEAD_BITS];
  KvsLineTail *tails[1 << TAIL_BITS];
  guint n_heads, n_tails;
} Index;

KvsTextBlock *
kvs_text_block_new (void)
{
  KvsTextBlock *block = g_new0 (KvsTextBlock, 1);

  block->data = g_byte_array_new ();
  block->text = g_string_new (NULL);
  return block;
}

void
kvs_text_block_free (KvsTextBlock *block)
{
  g_byte_array_unref (block->data);
  g_string_free (block->text, TRUE);
  g_free (block->lines);
  g_free (block->heads);
  g_free (block->tails);
  g_free (block);
}

static void
grow (KvsTextBlock *block)
{
  block->capacity = MAX (FIRST_CAPACITY, 2 * block->capacity);
  block->lines = g_renew (KvsBlockLine, block->lines, block->capacity);
  block->heads = g_renew (KvsLineHead, block->heads, block->capacity);
  block->tails = g_renew (KvsLineTail, block->tails, block->capacity);
}

gboolean
kvs_text_block_fill (KvsTextBlock *block, KvsLines *lines, GError **error)
{
  block->n_lines = 0;
  g_byte_array_set_size (block->data, 0);
  if (!kvs_lines_fill (lines, error))
    return FALSE;
  for (;; block->n_lines++)
    {
      if (block->n_lines == block->capacity)
        grow (block);
      if (!kvs_lines_next (lines, &block->lines[block->n_lines].line))
        break;
    }
  block->text = kvs_lines_exchange_text (lines, block->text);
  block->end = kvs_lines_get_summary (lines)->n_read_bytes;
  return TRUE;
}

static const KvsLineHead *
find_head (KvsTextBlock *block, Index *index, KvsSlice text)
{
  KvsLineHead **slot = &index->heads[kvs_slice_hash (text) >> (64 - HEAD_BITS)];
  KvsLineHead *head = *slot;

  if (head && kvs_slices_equal (head->text, text))
    return head;
  head = *slot = &block->heads[index->n_heads++];
  head->text = text;
  kvs_prefix_parse_task (text.start, text.end, &head->prefix);
  return head;
}

static KvsLineTail *
find_tail (KvsTextBlock *block, Index *index, const KvsTextEvents *events, KvsSlice text)
{
  KvsLineTail **slot = &index->tails[kvs_slice_hash (text) >> (64 - TAIL_BITS)];
  KvsLineTail *tail = *slot;

  if (tail && kvs_slices_equal (tail->text, text))
    return tail;
  tail = *slot = &block->tails[index->n_tails++];
  tail->text = text;
  tail->is_converted = FALSE;
  tail->place = (KvsSpoolPlace){ 0 };
  tail->has_event = kvs_prefix_parse_after_time (text.start, &tail->prefix);
  if (tail->has_event)
    kvs_text_events_match_early (events, &tail->prefix, &tail->match);
  return tail;
}

static gboolean
parse_plain_line (KvsTextBlock *block, Index *index, const KvsTextEvents *events,
                  KvsBlockLine *parsed)
{
  const KvsLine *line = &parsed->line;
  guint n_flags = block->n_flags;
  KvsSlice time;

  if (line->may_be_cut || line->follows_hole ||
      !kvs_prefix_find_time (line->text, &n_flags, &time, &parsed->time) ||
      n_flags != block->n_flags)
    return FALSE;
  parsed->head = find_head (block, index, (KvsSlice){ .start = line->text, .end = time.start });
  if (parsed->head->prefix.cpu == KVS_UNKNOWN)
    return FALSE;
  parsed->tail = find_tail (block, index, events,
                            (KvsSlice){ .start = time.end, .end = line->text + line->length });
  return parsed->tail->has_event;
}

void
kvs_text_block_parse (KvsTextBlock *block, const KvsTextEvents *events)
{
  Index index = { 0 };

  for (guint i = 0; i < block->n_lines; i++)
    block->lines[i].is_plain = parse_plain_line (block, &index, events, &block->lines[i]);
}
