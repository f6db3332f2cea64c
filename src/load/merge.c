/* A thread runs on one CPU at a time, so its runs seldom interleave: the heap is touched at
 * migrations and wake-ups, not at every step. */

#include "base/arena.h"
#include "load/steps.h"

typedef struct
{
  gint64 time; /* of the step at @word */
  guint64 order;
  const guint64 *word;
  const guint64 *end;
  gint32 pid;
  gint32 cpu;
  KvsChunk *chunk;
} Cursor;

struct _KvsMerge
{
  const KvsRun *next_run;
  const KvsRun *runs_end;
  GArray *heap; /* the Cursors of the runs that have begun */
};

static int
compare_runs (const void *a, const void *b)
{
  const KvsRun *left = a, *right = b;

  if (left->first_time != right->first_time)
    return left->first_time < right->first_time ? -1 : 1;
  return (left->order > right->order) - (left->order < right->order);
}

KvsMerge *
kvs_merge_new (GArray *runs)
{
  KvsMerge *merge = g_new0 (KvsMerge, 1);

  merge->heap = g_array_new (FALSE, FALSE, sizeof (Cursor));
  if (runs->len > 0)
    {
      g_array_sort (runs, compare_runs);
      merge->next_run = &g_array_index (runs, KvsRun, 0);
      merge->runs_end = merge->next_run + runs->len;
    }
  return merge;
}

void
kvs_merge_free (KvsMerge *merge)
{
  g_array_unref (merge->heap);
  g_free (merge);
}

static inline gboolean
is_before (const Cursor *a, const Cursor *b)
{
  return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static inline guint
get_role (guint64 word)
{
  return (word >> KVS_STEP_ROLE_SHIFT) & ((1 << KVS_STEP_ROLE_BITS) - 1);
}

static inline guint64
take_value (Cursor *cursor)
{
  guint64 value = *cursor->word++ >> KVS_STEP_VALUE_SHIFT;

  return value == KVS_STEP_WIDE ? *cursor->word++ : value;
}

/* Moves to the next real step, or is FALSE. */
static inline gboolean
settle (Cursor *cursor)
{
  while (cursor->word < cursor->end)
    {
      guint role = get_role (*cursor->word);

      if (G_LIKELY (role < KVS_STEP_SET_TIME))
        {
          cursor->time += (gint64) (*cursor->word & ((1 << KVS_STEP_DELTA_BITS) - 1));
          return TRUE;
        }
      if (role == KVS_STEP_SET_TIME)
        cursor->time = (gint64) take_value (cursor);
      else if (role == KVS_STEP_SET_CPU)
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

/* Starts the runs that are due, and returns the first that is not. */
static Cursor
start_runs (KvsMerge *merge)
{
  for (; merge->next_run < merge->runs_end; merge->next_run++)
    {
      const KvsRun *run = merge->next_run;
      Cursor cursor = { run->first_time, run->order,  run->words, run->words + run->n_words,
                        KVS_UNKNOWN,     KVS_UNKNOWN, run->chunk };

      if (merge->heap->len > 0 && is_before (&g_array_index (merge->heap, Cursor, 0), &cursor))
        return cursor;
      if (settle (&cursor))
        push (merge->heap, &cursor);
    }
  return (Cursor){ .time = G_MAXINT64 };
}

guint
kvs_merge_read (KvsMerge *merge, KvsStep *steps, guint max_steps)
{
  KvsStep *step = steps, *end = steps + max_steps;

  while (step < end)
    {
      Cursor limit = start_runs (merge);
      Cursor *heap = (gpointer) merge->heap->data;
      guint length = merge->heap->len;
      gboolean has_more;
      Cursor cursor;
      gint64 last_time;

      if (length == 0)
        break;
      for (guint child = 1; child < MIN (length, 3); child++)
        if (is_before (&heap[child], &limit))
          limit = heap[child];

      cursor = heap[0];
      last_time = limit.time - (cursor.order > limit.order);
      do
        {
          guint64 word = *cursor.word;

          step->time = cursor.time;
          step->cpu = (gint16) cursor.cpu;
          step->pid = cursor.pid;
          step->role = get_role (word);
          step->kind = (word >> KVS_STEP_KIND_SHIFT) & ((1 << KVS_STEP_KIND_BITS) - 1);
          step->value = take_value (&cursor);
          step->pc = cursor.word[0];
          cursor.word += step->role == KVS_ROLE_EXIT;
          has_more = settle (&cursor);
        }
      while (++step < end && has_more && cursor.time <= last_time);

      if (!has_more)
        {
          if (--cursor.chunk->n_unread_runs == 0)
            kvs_arena_release (cursor.chunk, cursor.chunk->size);
          cursor = heap[--length];
          g_array_set_size (merge->heap, length);
        }
      replace_top (heap, length, &cursor);
    }
  return step - steps;
}
