/* A thread runs on one CPU at a time, so its runs seldom interleave: the heap is touched at
 * migrations and wake-ups, not at every token. */

#include "load/sorter.h"

#include "base/compiler.h"
#include "base/out-of-memory.h"

typedef struct
{
  gint64 time; /* That of the token at @word. */
  guint64 order;
  const guint64 *word;
  const guint64 *end;
  gint32 pid;
  gint32 cpu;
  guint64 exit_pc;
  KvsRunBuffer *memory;
} Cursor;

struct _KvsSorter
{
  GArray *runs; /* Sorted by their first time. */
  guint n_begun;
  GArray *heap; /* A Cursor for each run that has begun and not ended. */
};

static int
compare_runs (const void *a, const void *b)
{
  const KvsRun *left = a, *right = b;

  if (left->first_time != right->first_time)
    return left->first_time < right->first_time ? -1 : 1;
  return (left->order > right->order) - (left->order < right->order);
}

KvsSorter *
kvs_sorter_new (void)
{
  KvsSorter *sorter = g_new0 (KvsSorter, 1);

  sorter->runs = g_array_new (FALSE, FALSE, sizeof (KvsRun));
  sorter->heap = g_array_new (FALSE, FALSE, sizeof (Cursor));
  return sorter;
}

void
kvs_sorter_take_runs (KvsSorter *sorter, GArray *runs)
{
  gsize count;
  g_autofree KvsRun *taken = g_array_steal (runs, &count);

  if (count == 0)
    return;
  g_array_remove_range (sorter->runs, 0, sorter->n_begun);
  sorter->n_begun = 0;
  g_array_append_vals (sorter->runs, taken, count);
  g_array_sort (sorter->runs, compare_runs);
}

void
kvs_sorter_free (KvsSorter *sorter)
{
  for (guint i = sorter->n_begun; i < sorter->runs->len; i++)
    kvs_run_buffer_unref (g_array_index (sorter->runs, KvsRun, i).memory);
  for (guint i = 0; i < sorter->heap->len; i++)
    kvs_run_buffer_unref (g_array_index (sorter->heap, Cursor, i).memory);
  g_array_unref (sorter->runs);
  g_array_unref (sorter->heap);
  g_free (sorter);
}

static inline gboolean
is_before (const Cursor *a, const Cursor *b)
{
  return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static inline guint
get_role (guint64 word)
{
  return (word >> KVS_TOKEN_ROLE_SHIFT) & ((1 << KVS_TOKEN_ROLE_BITS) - 1);
}

static inline guint64
take_value (Cursor *cursor)
{
  guint64 value = *cursor->word++ >> KVS_TOKEN_VALUE_SHIFT;

  return value == KVS_TOKEN_WIDE ? *cursor->word++ : value;
}

static inline guint64
take_pc (Cursor *cursor, const KvsToken *token)
{
  if (token->role == KVS_ROLE_EXIT)
    return cursor->exit_pc = *cursor->word++;
  if (token->role != KVS_ROLE_ENTRY)
    return KVS_ABSENT;
  if (G_LIKELY (token->kind < KVS_ENTRY_PC_FOLLOWS))
    return cursor->exit_pc + token->kind;
  return token->kind == KVS_ENTRY_PC_FOLLOWS ? *cursor->word++ : KVS_ABSENT;
}

/* Takes the settings up to the next real token. FALSE at the end of the run. */
static inline gboolean
settle (Cursor *cursor)
{
  while (cursor->word < cursor->end)
    {
      guint role = get_role (*cursor->word);

      if (G_LIKELY (role < KVS_TOKEN_SET_TIME))
        {
          cursor->time += (gint64) (*cursor->word & ((1 << KVS_TOKEN_DELTA_BITS) - 1));
          return TRUE;
        }
      if (role == KVS_TOKEN_SET_TIME)
        cursor->time = (gint64) take_value (cursor);
      else if (role == KVS_TOKEN_SET_CPU)
        cursor->cpu = (gint32) take_value (cursor) - 1;
      else
        cursor->pid = (gint32) take_value (cursor) - 1;
    }
  return FALSE;
}

static void
push (GArray *array, const Cursor *cursor)
{
  guint hole = array->len;
  Cursor *heap = (gpointer) g_array_append_vals (array, cursor, 1)->data;

  for (; hole > 0 && is_before (cursor, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap[hole] = heap[(hole - 1) / 2];
  heap[hole] = *cursor;
}

static void
replace_top (Cursor *heap, guint length, const Cursor *cursor)
{
  guint hole = 0;

  for (guint child = 1; child < length; hole = child, child = 2 * child + 1)
    {
      child += child + 1 < length && is_before (&heap[child + 1], &heap[child]);
      if (!is_before (&heap[child], cursor))
        break;
      heap[hole] = heap[child];
    }
  heap[hole] = *cursor;
}

/* The other runs of a spilled buffer may be due much later, so this reads only the one. */
static void
read_back (KvsRun *run)
{
  KvsRunBuffer *copy = kvs_run_buffer_new (run->n_words);

  if (!copy)
    kvs_exit_out_of_memory ();
  kvs_spilled_read (run->memory->spilled, run->first_word * sizeof (guint64), copy->words,
                    copy->n_words * sizeof (guint64));
  kvs_run_buffer_unref (run->memory);
  run->memory = copy;
  run->first_word = 0;
}

/* Starts the runs that are due, and returns the first that is not. */
static Cursor
start_runs (KvsSorter *sorter)
{
  for (; sorter->n_begun < sorter->runs->len; sorter->n_begun++)
    {
      KvsRun *run = &g_array_index (sorter->runs, KvsRun, sorter->n_begun);
      Cursor cursor = {
        .time = run->first_time,
        .order = run->order,
        .pid = KVS_UNKNOWN,
        .cpu = KVS_UNKNOWN,
      };

      if (sorter->heap->len > 0 && is_before (&g_array_index (sorter->heap, Cursor, 0), &cursor))
        return cursor;
      if (run->memory->spilled)
        read_back (run);
      cursor.memory = run->memory;
      cursor.word = run->memory->words + run->first_word;
      cursor.end = cursor.word + run->n_words;
      if (settle (&cursor))
        push (sorter->heap, &cursor);
      else
        kvs_run_buffer_unref (run->memory);
    }
  return (Cursor){ .time = G_MAXINT64 };
}

guint
kvs_sorter_read (KvsSorter *sorter, gint64 watermark, KvsToken *tokens, guint max_tokens)
{
  KvsToken *token = tokens, *end = tokens + max_tokens;

  while (token < end)
    {
      Cursor limit = start_runs (sorter);
      Cursor *heap = (gpointer) sorter->heap->data;
      guint length = sorter->heap->len;
      gboolean has_more;
      Cursor cursor;
      gint64 last_time;

      if (length == 0 || heap[0].time >= watermark)
        break;
      for (guint child = 1; child < MIN (length, 3); child++)
        if (is_before (&heap[child], &limit))
          limit = heap[child];

      cursor = heap[0];
      last_time = MIN (limit.time - (cursor.order > limit.order), watermark - 1);
      do
        {
          guint64 word = *cursor.word;

          token->time = cursor.time;
          token->cpu = (gint16) cursor.cpu;
          token->pid = cursor.pid;
          token->role = get_role (word);
          token->kind = (word >> KVS_TOKEN_KIND_SHIFT) & ((1 << KVS_TOKEN_KIND_BITS) - 1);
          token->value = take_value (&cursor);
          token->pc = take_pc (&cursor, token);
          has_more = settle (&cursor);
        }
      while (++token < end && has_more && cursor.time <= last_time);

      if (!has_more)
        {
          kvs_run_buffer_unref (cursor.memory);
          cursor = heap[--length];
          g_array_set_size (sorter->heap, length);
        }
      replace_top (heap, length, &cursor);
    }
  return token - tokens;
}
