/* Keeps a loader small however long it runs. What it knows of threads, tokens and classes is made
 * anew, and only the place where each vCPU and each CPU stands is carried over. */

#include "base/memory.h"
#include "load/loader-private.h"

/* Beyond this many, the names of the threads that are no vCPUs are forgotten. */
#define MAX_TASK_NAMES 32768

/* The tokenizer owns the thread, so the stream keeps a copy until the next one has met it. */
static void
detach_thread (gpointer key, gpointer value, gpointer user_data)
{
  KvsStream *stream = value;

  if (stream->thread != &stream->detached)
    {
      stream->detached = *stream->thread;
      stream->detached.runs = g_array_new (FALSE, FALSE, sizeof (KvsRun));
      stream->thread = &stream->detached;
    }
  kvs_sorter_free (stream->sorter);
  stream->sorter = kvs_sorter_new ();
}

static gboolean
has_ended (gpointer key, gpointer value, gpointer user_data)
{
  const KvsStream *stream = value;
  const KvsLoader *loader = user_data;

  return stream->pairer && !kvs_pairer_is_alive (stream->pairer, loader->recording->last_time);
}

static gboolean
is_not_in_set (gpointer key, gpointer value, gpointer set)
{
  return !g_hash_table_contains (set, key);
}

static void
forget_names (KvsLoader *loader)
{
  g_autoptr (GHashTable) needed = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer value;

  for (g_hash_table_iter_init (&iter, loader->streams);
       g_hash_table_iter_next (&iter, NULL, &value);)
    {
      const gint32 tid = ((const KvsStream *) value)->thread->tid;
      const KvsTask *task = kvs_recording_get_task (loader->recording, tid);

      g_hash_table_add (needed, GINT_TO_POINTER (tid));
      if (task)
        g_hash_table_add (needed, GINT_TO_POINTER (task->pid));
    }
  g_hash_table_foreach_remove (loader->recording->tasks, is_not_in_set, needed);
}

static void
drop_spans (KvsLoader *loader)
{
  g_autofree KvsClassCache *classes = NULL;
  GHashTableIter iter;
  gpointer value;

  g_hash_table_foreach_remove (loader->streams, has_ended, loader);
  kvs_class_table_free (loader->classes);
  loader->classes = kvs_class_table_new (loader->bindings->arch, loader->recording->schema);
  classes = kvs_class_cache_new (loader->classes);
  loader->setup.n_lanes = 0;
  for (g_hash_table_iter_init (&iter, loader->streams);
       g_hash_table_iter_next (&iter, NULL, &value);)
    {
      KvsStream *stream = value;

      if (stream->pairer)
        kvs_pairer_drop_spans (stream->pairer, classes);
      else
        kvs_track_builder_clear (stream->tasks->track);
    }
  if (g_hash_table_size (loader->recording->tasks) > MAX_TASK_NAMES)
    forget_names (loader);
}

/* A vCPU that stays in one exit logs nothing itself, but the scheduler's events about it count. */
static void
announce_vcpu (gpointer key, gpointer value, gpointer tokenizer)
{
  if (((const KvsStream *) value)->pairer)
    kvs_tokenizer_add_vcpu (tokenizer, GPOINTER_TO_UINT (key));
}

static gboolean
renew (KvsLoader *loader, gboolean keeps_spans, GError **error)
{
  const KvsArch *arch = loader->bindings->arch;
  KvsBindings *bindings;

  g_return_val_if_fail (!loader->interrupt_log && loader->bindings->n_pairs == 0, FALSE);
  bindings =
      kvs_bindings_new (loader->recording, loader->setup.contents, &(KvsLoadOptions){ 0 }, error);
  if (!bindings)
    return FALSE;
  g_hash_table_foreach (loader->streams, detach_thread, NULL);
  kvs_tokenizer_free (loader->tokenizer);
  kvs_bindings_free (loader->bindings);
  loader->bindings = bindings;
  loader->tokenizer = kvs_tokenizer_new (bindings, loader->setup.range);
  loader->setup.logs_reads_twice = bindings->arch && bindings->arch->logs_reads_twice;
  /* Classes belong to an architecture. It can change only with the first of KVM's events. */
  if (!keeps_spans || bindings->arch != arch)
    drop_spans (loader);
  g_hash_table_foreach (loader->streams, announce_vcpu, loader->tokenizer);
  return TRUE;
}

gboolean
kvs_loader_rebind (KvsLoader *loader, GError **error)
{
  return renew (loader, TRUE, error);
}

gboolean
kvs_loader_drop_history (KvsLoader *loader, GError **error)
{
  return renew (loader, FALSE, error);
}
