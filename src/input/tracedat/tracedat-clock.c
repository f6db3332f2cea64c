#include "input/tracedat/tracedat-clock.h"

#include "base/limits.h"

#define SYNC_INTERPOLATES 1

typedef struct
{
  guint64 time;
  gint64 offset;
  guint64 scaling;
  guint64 fraction;
} SyncSample;

static int
compare_syncs (gconstpointer a, gconstpointer b)
{
  const SyncSample *left = a, *right = b;

  return (left->time > right->time) - (left->time < right->time);
}

static GArray *
read_syncs (KvsCursor *option)
{
  GArray *syncs = g_array_new (FALSE, TRUE, sizeof (SyncSample));
  guint32 count = kvs_cursor_u32 (option);

  if (count > option->left / (3 * sizeof (guint64)))
    {
      option->overrun = TRUE;
      return syncs;
    }
  g_array_set_size (syncs, count);
  for (guint i = 0; i < count; i++)
    g_array_index (syncs, SyncSample, i).time = kvs_cursor_u64 (option);
  for (guint i = 0; i < count; i++)
    g_array_index (syncs, SyncSample, i).offset = (gint64) kvs_cursor_u64 (option);
  for (guint i = 0; i < count; i++)
    g_array_index (syncs, SyncSample, i).scaling = kvs_cursor_u64 (option);
  return syncs;
}

void
kvs_clock_read_host_sync (KvsClock *clock, KvsCursor *option, KvsHostLink *link)
{
  g_autoptr (GPtrArray) cpus = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  guint32 n_cpus;

  link->trace_id = kvs_cursor_u64 (option);
  clock->interpolates = kvs_cursor_u32 (option) & SYNC_INTERPOLATES;
  n_cpus = kvs_cursor_u32 (option);
  option->overrun |= n_cpus > KVS_MAX_CPUS;
  for (guint cpu = 0; cpu < n_cpus && !option->overrun; cpu++)
    g_ptr_array_add (cpus, read_syncs (option));
  if (option->overrun)
    return;

  for (guint cpu = 0; cpu < n_cpus; cpu++)
    {
      GArray *syncs = cpus->pdata[cpu];

      /* Older files end before the fraction bits. */
      for (guint i = 0; i < syncs->len && option->left >= sizeof (guint64); i++)
        g_array_index (syncs, SyncSample, i).fraction = kvs_cursor_u64 (option) % 64;
      g_array_sort (syncs, compare_syncs);
      link->is_synchronised |= syncs->len > 0;
      for (guint i = 0; i < syncs->len; i++)
        link->is_scaled |= g_array_index (syncs, SyncSample, i).scaling !=
                           G_GUINT64_CONSTANT (1) << g_array_index (syncs, SyncSample, i).fraction;
    }
  kvs_clock_clear (clock);
  clock->host_syncs = g_steal_pointer (&cpus);
}

void
kvs_clock_read_conversion (KvsClock *clock, KvsCursor *option)
{
  clock->conversion.multiplier = kvs_cursor_u32 (option);
  clock->conversion.shift = kvs_cursor_u32 (option);
  if (clock->conversion.shift > 32 || option->overrun)
    {
      clock->conversion.multiplier = 0;
      option->overrun = TRUE;
    }
}

void
kvs_clock_clear (KvsClock *clock)
{
  g_clear_pointer (&clock->host_syncs, g_ptr_array_unref);
}

/* Unsigned throughout: a damaged option may wrap, but must not be undefined. */
static guint64
sync_to_host (const GArray *syncs, gboolean interpolates, guint64 time)
{
  const SyncSample *before = (gconstpointer) syncs->data, *after;
  guint64 correction;
  gint64 span;

  if (syncs->len < 2)
    return syncs->len ? time + before->offset : time;
  for (guint count = syncs->len - 1; count > 1; count -= count / 2)
    if (before[count / 2].time <= time)
      before += count / 2;
  after = before + 1;

  correction = before->offset;
  span = (gint64) (after->time - before->time);
  if (interpolates && span > 0)
    correction +=
        (gint64) ((time - before->time) * ((guint64) after->offset - before->offset) + span / 2) /
        span;
  return ((time * before->scaling) >> before->fraction) + correction;
}

gint64
kvs_clock_apply (const KvsClock *clock, guint cpu, guint64 time)
{
  if (clock->host_syncs && cpu < clock->host_syncs->len)
    time = sync_to_host (clock->host_syncs->pdata[cpu], clock->interpolates, time);
  return kvs_clock_convert (&clock->conversion, time);
}

char *
kvs_clock_parse_name (const char *text)
{
  const char *chosen = strchr (text, '[');
  const char *name = chosen ? chosen + 1 : text;
  gsize length = strcspn (name, "] \n");

  return length ? g_strndup (name, length) : NULL;
}

gboolean
kvs_clock_counts_ticks (const char *name)
{
  static const char *const clocks[] = {
    "x86-tsc", "ppc-tb", "s390-tod", "counter", "uptime", NULL
  };

  return name && g_strv_contains (clocks, name);
}
