#include "core/index.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "input/bytes.h"

#include <glib/gi18n.h>
#include <sys/mman.h>

/* A key is a thread id, or lies in one of these ranges. The last two go by CPU number + 1. */
#define KEY_NAMELESS_THREAD (KVS_MAX_THREAD_ID + 1)
#define KEY_THREADLESS (KEY_NAMELESS_THREAD + KVS_MAX_THREADS + 2)
#define KEY_HOST_CPU (KEY_THREADLESS + KVS_MAX_CPUS + 1)
#define N_KEYS (KEY_HOST_CPU + KVS_MAX_CPUS + 1)
#define KEYS_PER_PAGE 1024

/* Each of a thread's chunks is twice its last, since most threads have only a few steps. */
#define MIN_CHUNK_WORDS 32
#define MAX_CHUNK_WORDS (16 << 10)
#define SLAB_WORDS (2 << 20)
/* The time, CPU and process, the step itself, and the word that merging reads ahead. */
#define MAX_STEP_WORDS 8

#define RECORDS_PER_SIEVE 256

/* Where one worker stands with one thread. */
typedef struct
{
  guint64 *word;
  guint64 *quick_end; /* below it a step fits in the open run; NULL without one */
  gint64 time;
  gint32 cpu;
  gint32 pid;
  gboolean is_past_range;
  guint64 *chunk_end;
  gsize chunk_words;
  KvsRun run;
  KvsThread thread;
} Writer;

typedef struct
{
  KvsIndex *index;
  Writer **pages[N_KEYS / KEYS_PER_PAGE + 1];
  GPtrArray *writers;
  GPtrArray *open_writers; /* those with a run in this segment */
  GPtrArray *slabs;
  guint64 *slab_free;
  gsize slab_words_left;
  guint segment;
  guint buffer;
  guint32 n_runs;
  guint64 n_malformed;
  gboolean has_steps[KVS_MAX_BUFFERS];
  gboolean is_out_of_memory;
  guint sieve[RECORDS_PER_SIEVE];
} Share;

struct _KvsIndex
{
  const KvsRules *rules;
  gboolean big_endian;
  gboolean is_partial;
  gint64 from;
  gint64 to;
  Share *shares[KVS_MAX_WORKERS];
  GPtrArray *threads;
};

KvsIndex *
kvs_index_new (const KvsRules *rules, gboolean big_endian, gint64 from, gint64 to)
{
  KvsIndex *index = g_new0 (KvsIndex, 1);

  *index = (KvsIndex){ rules, big_endian, from > -KVS_MAX_TIME || to < KVS_MAX_TIME, from, to };
  index->threads = g_ptr_array_new ();
  return index;
}

static void
writer_free (gpointer data)
{
  g_array_unref (((Writer *) data)->thread.runs);
  g_free (data);
}

static void
slab_free (gpointer slab)
{
  munmap (slab, SLAB_WORDS * sizeof (guint64));
}

static Share *
share_new (KvsIndex *index)
{
  Share *share = g_new0 (Share, 1);

  share->index = index;
  share->writers = g_ptr_array_new_with_free_func (writer_free);
  share->open_writers = g_ptr_array_new ();
  share->slabs = g_ptr_array_new_with_free_func (slab_free);
  return share;
}

void
kvs_index_free (KvsIndex *index)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    {
      Share *share = index->shares[i];

      if (!share)
        continue;
      for (guint page = 0; page < G_N_ELEMENTS (share->pages); page++)
        g_free (share->pages[page]);
      g_ptr_array_unref (share->writers);
      g_ptr_array_unref (share->open_writers);
      g_ptr_array_unref (share->slabs);
      g_free (share);
    }
  g_ptr_array_unref (index->threads);
  g_free (index);
}

static G_GNUC_NO_INLINE Writer *
add_writer (Share *share, guint key)
{
  Writer ***page = &share->pages[key / KEYS_PER_PAGE];
  Writer *writer = g_new0 (Writer, 1);

  writer->thread = (KvsThread){
    .tid = key < KEY_NAMELESS_THREAD ? (gint32) key
           : key < KEY_THREADLESS    ? KEY_NAMELESS_THREAD - (gint32) key
                                     : KVS_UNKNOWN,
    .host_cpu = key >= KEY_HOST_CPU ? (gint32) (key - KEY_HOST_CPU) - 1 : KVS_UNKNOWN,
    .runs = g_array_new (FALSE, FALSE, sizeof (KvsRun)),
    .exit_vcpu = KVS_ABSENT,
    .hinted_vcpu = KVS_ABSENT,
    .hinted_pid = KVS_ABSENT,
    .comm_time = G_MININT64,
  };
  if (!*page)
    *page = g_new0 (Writer *, KEYS_PER_PAGE);
  (*page)[key % KEYS_PER_PAGE] = writer;
  g_ptr_array_add (share->writers, writer);
  return writer;
}

static inline Writer *
get_writer (Share *share, guint key)
{
  Writer **page = share->pages[key / KEYS_PER_PAGE];

  return G_LIKELY (page && page[key % KEYS_PER_PAGE]) ? page[key % KEYS_PER_PAGE]
                                                      : add_writer (share, key);
}

/* Thread 0 is every CPU's idle task. */
static inline gboolean
is_thread (guint64 tid)
{
  return tid - 1 < KVS_MAX_THREAD_ID;
}

static void
close_run (Writer *writer)
{
  if (!writer->run.words)
    return;
  writer->run.n_words = writer->word - writer->run.words;
  writer->run.last_time = writer->time;
  g_array_append_val (writer->thread.runs, writer->run);
  writer->run.words = writer->quick_end = NULL;
}

static gboolean
add_chunk (Share *share, Writer *writer)
{
  gsize n_words = CLAMP (2 * writer->chunk_words, MIN_CHUNK_WORDS, MAX_CHUNK_WORDS);

  if (n_words > share->slab_words_left)
    {
      void *slab = mmap (NULL, SLAB_WORDS * sizeof (guint64), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

      if (slab == MAP_FAILED)
        return FALSE;
      /* A small trace should not pay for clearing pages that it never fills. */
      gsize skipped = share->slabs->len ? 0 : MAX_CHUNK_WORDS;
      kvs_prefer_huge_pages ((guint64 *) slab + skipped, (SLAB_WORDS - skipped) * sizeof (guint64));
      g_ptr_array_add (share->slabs, slab);
      share->slab_free = slab;
      share->slab_words_left = SLAB_WORDS;
    }
  writer->chunk_words = n_words;
  writer->word = share->slab_free;
  writer->chunk_end = share->slab_free += n_words;
  share->slab_words_left -= n_words;
  return TRUE;
}

static gboolean
open_run (Share *share, Writer *writer, gint64 time)
{
  if (!writer->run.words)
    g_ptr_array_add (share->open_writers, writer);
  close_run (writer);
  if (writer->chunk_end - writer->word < MAX_STEP_WORDS && !add_chunk (share, writer))
    {
      share->is_out_of_memory = TRUE;
      return FALSE;
    }
  writer->run = (KvsRun){ .words = writer->word,
                          .buffer = share->buffer,
                          .first_time = time,
                          .order = (guint64) share->segment << 32 | share->n_runs++ };
  writer->time = time;
  writer->cpu = writer->pid = KVS_UNKNOWN;
  writer->is_past_range = FALSE;
  /* With a range, every step has to be looked at. */
  writer->quick_end = share->index->is_partial ? NULL : writer->chunk_end - MAX_STEP_WORDS;
  return TRUE;
}

KVS_HOT_INLINE void
put (Writer *writer, guint64 delta, guint role, guint kind, guint64 value)
{
  guint64 *word = writer->word;

  word[0] = delta | (guint64) role << KVS_STEP_ROLE_SHIFT | (guint64) kind << KVS_STEP_KIND_SHIFT |
            MIN (value, KVS_STEP_WIDE) << KVS_STEP_VALUE_SHIFT;
  word[1] = value;
  writer->word = word + 1 + (value >= KVS_STEP_WIDE);
}

/* Readies @writer for a step that cannot simply be appended. FALSE if it is to be left out. */
static G_GNUC_NO_INLINE gboolean
prepare_step (Share *share, Writer *writer, gint64 time, const KvsRecord *own, guint role)
{
  gboolean is_boundary = role == KVS_ROLE_EXIT || role == KVS_ROLE_ENTRY || role == KVS_STEP_RUN;
  gboolean continues_run = writer->run.words && time >= writer->time;

  /* Before the range, pairing needs only the last exit or entry; behind it, all up to the first. */
  if (time < share->index->from ? !is_boundary : continues_run && writer->is_past_range)
    return FALSE;
  if (time < share->index->from && continues_run)
    {
      writer->word = writer->run.words;
      writer->run.first_time = writer->time = time;
      writer->cpu = writer->pid = KVS_UNKNOWN;
    }
  if ((!continues_run || writer->chunk_end - writer->word < MAX_STEP_WORDS) &&
      !open_run (share, writer, time))
    return FALSE;
  writer->is_past_range |= is_boundary && time >= share->index->to;

  if ((guint64) (time - writer->time) >> KVS_STEP_DELTA_BITS)
    {
      writer->time = time;
      put (writer, 0, KVS_STEP_SET_TIME, 0, time);
    }
  if (own && own->cpu != writer->cpu)
    {
      writer->cpu = own->cpu;
      put (writer, 0, KVS_STEP_SET_CPU, 0, own->cpu + 1);
    }
  if (own && role < KVS_N_ARCH_ROLES && own->pid != writer->pid)
    {
      writer->pid = own->pid;
      put (writer, 0, KVS_STEP_SET_PID, 0, (guint32) own->pid + 1U);
    }
  return TRUE;
}

/* The CPU and the process are those of @own, which is NULL for what another thread does to this
 * one. */
KVS_HOT_INLINE gboolean
add_step (Share *share, Writer *writer, gint64 time, const KvsRecord *own, guint role, guint kind,
          guint64 value)
{
  gboolean is_quick =
      (guintptr) writer->word < (guintptr) writer->quick_end &&
      (guint64) (time - writer->time) < 1 << KVS_STEP_DELTA_BITS &&
      (!own || (own->cpu == writer->cpu && (own->pid == writer->pid || role >= KVS_N_ARCH_ROLES)));
  guint64 delta;

  if (G_UNLIKELY (!is_quick) && !prepare_step (share, writer, time, own, role))
    return FALSE;
  delta = time - writer->time;
  writer->time = time;
  put (writer, delta, role, kind, value);
  return TRUE;
}

static inline guint64
read_field (const KvsAccessor *field, const KvsRecord *record, gboolean big_endian)
{
  return ((kvs_load64 (record->data + field->offset, big_endian) >> field->shift) & field->mask) |
         field->absent;
}

static inline void
keep_comm (KvsThread *thread, const KvsRecord *record, guint offset)
{
  if (offset && record->time >= thread->comm_time)
    {
      thread->comm_time = record->time;
      memcpy (thread->comm, record->data + offset, KVS_COMM_SIZE);
    }
}

static void
add_switch (Share *share, const KvsRecord *record, guint64 prev, guint64 state, guint64 next)
{
  const KvsRules *rules = share->index->rules;

  if (is_thread (prev))
    {
      Writer *writer = get_writer (share, prev);
      guint role = state & rules->sleeping_states ? KVS_STEP_SLEEP : KVS_STEP_PREEMPT;

      add_step (share, writer, record->time, record,
                state != KVS_ABSENT && (state & rules->dead_states) ? KVS_ROLE_THREAD_END : role, 0,
                0);
      keep_comm (&writer->thread, record, rules->prev_comm_offset);
    }
  if (is_thread (next))
    {
      Writer *writer = get_writer (share, next);

      add_step (share, writer, record->time, record, KVS_STEP_RESUME, 0, 0);
      keep_comm (&writer->thread, record, rules->next_comm_offset);
    }
  if (record->cpu != KVS_UNKNOWN && next <= KVS_MAX_THREAD_ID)
    {
      Writer *writer = get_writer (share, KEY_HOST_CPU + record->cpu + 1);

      writer->thread.n_switches +=
          add_step (share, writer, record->time, NULL, KVS_STEP_RUN, 0, next);
    }
}

static inline Writer *
get_own_writer (Share *share, const KvsRecord *record)
{
  guint nameless = -(guint) record->tid;

  if (G_LIKELY (is_thread (record->tid)))
    return get_writer (share, record->tid);
  return get_writer (share, nameless - 2 < KVS_MAX_THREADS ? KEY_NAMELESS_THREAD + (int) nameless
                                                           : KEY_THREADLESS + record->cpu + 1);
}

KVS_HOT_INLINE void
add_entry (Share *share, const KvsRule *rule, const KvsRecord *record, gboolean big_endian)
{
  Writer *writer = get_own_writer (share, record);

  add_step (share, writer, record->time, record, KVS_ROLE_ENTRY, 0,
            read_field (&rule->vcpu, record, big_endian) + 1);
  writer->thread.has_own_steps = TRUE;
}

KVS_HOT_INLINE void
add_exit (Share *share, const KvsRule *rule, const KvsRecord *record, KvsKey reason,
          gboolean big_endian)
{
  Writer *writer = get_own_writer (share, record);
  guint64 pc = read_field (&rule->pc, record, big_endian);

  if (!add_step (share, writer, record->time, record, KVS_ROLE_EXIT, reason.kind, reason.value))
    return;
  *writer->word++ = pc;
  writer->thread.n_spans[KVS_REPORT_VMEXIT]++;
  if (G_UNLIKELY (!writer->run.has_exits))
    {
      writer->run.has_exits = writer->thread.has_own_steps = TRUE;
      writer->thread.exit_vcpu =
          MIN (writer->thread.exit_vcpu, read_field (&rule->vcpu, record, big_endian));
    }
}

KVS_HOT_INLINE void
add_own_step (Share *share, const KvsRule *rule, const KvsRecord *record, guint role, KvsKey key)
{
  Writer *writer = get_own_writer (share, record);
  KvsThread *thread = &writer->thread;

  if (G_UNLIKELY (rule->pid.mask))
    thread->hinted_pid =
        MIN (thread->hinted_pid, read_field (&rule->pid, record, share->index->big_endian));

  if (!add_step (share, writer, record->time, record, role, key.kind, key.kind ? key.value : 0))
    return;
  if (role == KVS_ROLE_ACCESS || role == KVS_ROLE_READ_DONE || role == KVS_ROLE_BEGIN)
    thread->n_spans[kvs_key_get_report (key.kind)]++;
  thread->has_own_steps |= role == KVS_ROLE_BEGIN;
}

KVS_HOT_INLINE void
apply_rule (Share *share, const KvsRule *rule, const KvsRecord *record, gboolean big_endian)
{
  guint64 fields[KVS_MAX_PROBE_FIELDS];
  guint role = rule->role;
  KvsKey key;

  if (role == KVS_ROLE_ENTRY && !rule->classify)
    {
      add_entry (share, rule, record, big_endian);
      return;
    }
  fields[0] = read_field (&rule->fields[0], record, big_endian);
  fields[1] = read_field (&rule->fields[1], record, big_endian);
  fields[2] = rule->fields[2].mask ? read_field (&rule->fields[2], record, big_endian) : KVS_ABSENT;
  key = (KvsKey){ fields[0], rule->kind };
  if (rule->classify)
    role = rule->classify (fields, &key);

  if (role == KVS_ROLE_EXIT)
    add_exit (share, rule, record, key, big_endian);
  else if (role == KVS_ROLE_SWITCH)
    add_switch (share, record, fields[0], fields[1], fields[2]);
  else if (role == KVS_ROLE_WAKEUP || role == KVS_ROLE_WAKING)
    {
      if (is_thread (fields[0]))
        add_step (share, get_writer (share, fields[0]), record->time, NULL, role, 0, 0);
    }
  else if (role == KVS_ROLE_ENTRY)
    add_entry (share, rule, record, big_endian);
  else if (role == KVS_ROLE_VCPU_HINT)
    get_own_writer (share, record)->thread.hinted_vcpu =
        read_field (&rule->vcpu, record, big_endian);
  else if (role != KVS_ROLE_NONE)
    add_own_step (share, rule, record, role, key);
}

KVS_HOT_INLINE void
add_records (Share *share, const KvsBatch *batch, gboolean big_endian)
{
  KvsRule *const *by_type = share->index->rules->by_type;

  for (guint first = 0; first < batch->n_records; first += RECORDS_PER_SIEVE)
    {
      const KvsRecord *records = batch->records + first;
      guint count = MIN (RECORDS_PER_SIEVE, batch->n_records - first), n_wanted = 0;

      /* Half of all events mean nothing to us, and a branch could not tell which. */
      for (guint i = 0; i < count; i++)
        {
          share->sieve[n_wanted] = i;
          n_wanted += by_type[records[i].type] != NULL;
        }
      for (guint i = 0; i < n_wanted; i++)
        {
          const KvsRecord *record = &records[share->sieve[i]];
          const KvsRule *rule = by_type[record->type];

          do
            if (G_LIKELY (record->size >= rule->min_size))
              apply_rule (share, rule, record, big_endian);
            else
              share->n_malformed++;
          while (G_UNLIKELY ((rule = rule->next) != NULL));
        }
    }
}

gboolean
kvs_index_add_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  KvsIndex *index = user_data;
  Share *share = index->shares[worker] ? index->shares[worker] : share_new (index);

  index->shares[worker] = share;
  share->segment = batch->segment;
  share->buffer = batch->buffer;
  share->n_runs = 0;
  if (index->big_endian)
    add_records (share, batch, TRUE);
  else
    add_records (share, batch, FALSE);
  for (guint i = 0; i < share->open_writers->len; i++)
    close_run (share->open_writers->pdata[i]);
  g_ptr_array_set_size (share->open_writers, 0);
  share->has_steps[batch->buffer] |= share->n_runs > 0;

  if (share->writers->len > KVS_MAX_THREADS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                     KVS_MAX_THREADS);
  return share->is_out_of_memory ? kvs_fail_out_of_memory (error) : kvs_check_memory (error);
}

static void
absorb (KvsThread *thread, KvsThread *other)
{
  g_array_append_vals (thread->runs, other->runs->data, other->runs->len);
  g_array_unref (other->runs);
  other->runs = g_array_ref (thread->runs);
  for (guint report = 0; report < KVS_MAX_REPORTS; report++)
    thread->n_spans[report] += other->n_spans[report];
  thread->n_switches += other->n_switches;
  thread->has_own_steps |= other->has_own_steps;
  thread->exit_vcpu = MIN (thread->exit_vcpu, other->exit_vcpu);
  thread->hinted_vcpu = MIN (thread->hinted_vcpu, other->hinted_vcpu);
  thread->hinted_pid = MIN (thread->hinted_pid, other->hinted_pid);
  if (other->comm_time > thread->comm_time)
    {
      thread->comm_time = other->comm_time;
      memcpy (thread->comm, other->comm, sizeof thread->comm);
    }
}

GPtrArray *
kvs_index_finish (KvsIndex *index)
{
  for (guint page = 0; page <= N_KEYS / KEYS_PER_PAGE; page++)
    {
      KvsThread *threads[KEYS_PER_PAGE];
      gboolean is_used = FALSE;

      for (guint i = 0; i < KVS_MAX_WORKERS; i++)
        {
          Writer **writers = index->shares[i] ? index->shares[i]->pages[page] : NULL;

          if (writers && !is_used)
            memset (threads, 0, sizeof threads);
          is_used |= writers != NULL;
          for (guint slot = 0; writers && slot < KEYS_PER_PAGE; slot++)
            {
              if (!writers[slot])
                continue;

              if (threads[slot])
                absorb (threads[slot], &writers[slot]->thread);
              else
                g_ptr_array_add (index->threads, threads[slot] = &writers[slot]->thread);
            }
        }
    }
  return index->threads;
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  guintptr left = (guintptr) ((const KvsRun *) a)->words,
           right = (guintptr) ((const KvsRun *) b)->words;

  return (left > right) - (left < right);
}

void
kvs_thread_release_steps (KvsThread *thread)
{
  const gsize page_size = sysconf (_SC_PAGESIZE);
  const KvsRun *runs;

  g_array_sort (thread->runs, compare_addresses);
  runs = (gconstpointer) thread->runs->data;
  for (guint first = 0, last = 0; first < thread->runs->len; first = ++last)
    {
      gsize lead = -(guintptr) runs[first].words % page_size, size;

      while (last + 1 < thread->runs->len &&
             runs[last].words + runs[last].n_words == runs[last + 1].words)
        last++;
      size = (runs[last].words + runs[last].n_words - runs[first].words) * sizeof (guint64);
      if (size >= lead + 4 * page_size)
        madvise ((char *) runs[first].words + lead, (size - lead - 1) / page_size * page_size,
                 MADV_DONTNEED);
    }
  g_array_set_size (thread->runs, 0);
}

guint64
kvs_index_get_n_malformed (const KvsIndex *index)
{
  guint64 count = 0;

  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    count += index->shares[i] ? index->shares[i]->n_malformed : 0;
  return count;
}

gboolean
kvs_index_buffer_has_steps (const KvsIndex *index, guint buffer)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    if (index->shares[i] && index->shares[i]->has_steps[buffer])
      return TRUE;
  return FALSE;
}
