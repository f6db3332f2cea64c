/* A thread runs on one CPU at a time, so its runs seldom interleave: the heap is touched at
 * migrations and wake-ups, not at every token. */

#include "load/sorter.h"

#include "base/out-of-memory.h"

#define WORDS_PER_LINE 8
#define PREFETCHED_WORDS (4 * WORDS_PER_LINE)

typedef struct
{
  gint64 time; /* That of its next token. */
  guint64 order;
  KvsSlice slice;
  KvsRunBuffer *memory;
} Cursor;

struct _KvsSorter
{
  GArray *runs; /* Sorted by their first time. */
  guint n_begun;
  GArray *heap;          /* A Cursor for each run that has begun and not ended. */
  gboolean is_top_stale; /* Its slice was handed out, so its place in the heap may be wrong. */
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

/* Takes the settings up to the next real token, and finds its time. FALSE at the end of the run. */
static inline gboolean
settle (Cursor *cursor)
{
  KvsSlice *slice = &cursor->slice;

  while (slice->word < slice->end)
    {
      const guint role = slice->word->type.role;

      if (G_LIKELY (role < KVS_TOKEN_SET_TIME))
        {
          cursor->time = slice->time + slice->word->delta;
          return TRUE;
        }
      kvs_slice_apply_setting (slice, role, kvs_slice_take_value (slice));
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
  kvs_spilled_read (run->memory->spilled, run->first_word * sizeof (KvsWord), copy->words,
                    copy->n_words * sizeof (KvsWord));
  kvs_run_buffer_unref (run->memory);
  run->memory = copy;
  run->first_word = 0;
}

/* On a crowded host a run is a few cache lines, far from the last. This asks for the words of
 * @runs[0], and for where those of @runs[1] are. */
KVS_HOT_INLINE void
prefetch_runs (const KvsRun *runs)
{
  const KvsWord *words = runs->memory->words;

  for (guint i = 0; words && i < MIN (runs->n_words, PREFETCHED_WORDS); i += WORDS_PER_LINE)
    __builtin_prefetch (words + runs->first_word + i);
  __builtin_prefetch (runs[1].memory);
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
        .slice = { .time = run->first_time, .pid = KVS_UNKNOWN, .cpu = KVS_UNKNOWN },
      };

      if (sorter->heap->len > 0 && is_before (&g_array_index (sorter->heap, Cursor, 0), &cursor))
        return cursor;
      if (sorter->n_begun + 2 < sorter->runs->len)
        prefetch_runs (run + 1);
      if (run->memory->spilled)
        read_back (run);
      cursor.memory = run->memory;
      cursor.slice.word = run->memory->words + run->first_word;
      cursor.slice.end = cursor.slice.word + run->n_words;
      if (settle (&cursor))
        push (sorter->heap, &cursor);
      else
        kvs_run_buffer_unref (run->memory);
    }
  return (Cursor){ .time = G_MAXINT64 };
}

static void
move_top (KvsSorter *sorter)
{
  Cursor *heap = (gpointer) sorter->heap->data;
  Cursor cursor = heap[0];

  if (!settle (&cursor))
    {
      kvs_run_buffer_unref (cursor.memory);
      cursor = heap[sorter->heap->len - 1];
      g_array_set_size (sorter->heap, sorter->heap->len - 1);
    }
  replace_top (heap, sorter->heap->len, &cursor);
  sorter->is_top_stale = FALSE;
}

KvsSlice *
kvs_sorter_next_slice (KvsSorter *sorter, gint64 watermark)
{
  Cursor limit, *heap;

  if (sorter->is_top_stale)
    move_top (sorter);
  limit = start_runs (sorter);
  heap = (gpointer) sorter->heap->data;
  if (sorter->heap->len == 0 || heap->time >= watermark)
    return NULL;
  for (guint child = 1; child < MIN (sorter->heap->len, 3); child++)
    if (is_before (&heap[child], &limit))
      limit = heap[child];
  heap->slice.last_time = MIN (limit.time - (heap->order > limit.order), watermark - 1);
  sorter->is_top_stale = TRUE;
  return &heap->slice;
}
