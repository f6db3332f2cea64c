#include "analyses/c2c/sharing.h"

#include <glib/gi18n.h>
#include <stdlib.h>

/* The verdict ignores a cause with less than 1 / VERDICT_PARTS of the line's contention. */
#define VERDICT_PARTS 10
#define MAX_ACCESS_SIZE 8
#define MAX_LISTED_OFFSETS 6

static int
compare_uses (gconstpointer a, gconstpointer b)
{
  const KvsThreadUse *left = a, *right = b;

  if (left->thread != right->thread)
    return left->thread < right->thread ? -1 : 1;
  return (int) left->offset - (int) right->offset;
}

static void
find_offset_uses (KvsUsage *usage, guint line_size)
{
  g_autofree KvsOffsetUse *by_offset = g_new0 (KvsOffsetUse, line_size);

  for (guint i = 0; i < usage->uses->len; i++)
    {
      const KvsThreadUse *use = &g_array_index (usage->uses, KvsThreadUse, i);
      KvsOffsetUse *offset_use = &by_offset[use->offset];

      offset_use->n_threads++;
      offset_use->n_writers += use->writes > 0;
      offset_use->contended += use->contended;
      if (i == 0 || use[-1].thread != use->thread)
        g_array_append_val (usage->threads, use->thread);
    }
  for (guint offset = 0; offset < line_size; offset++)
    {
      KvsOffsetUse *offset_use = &by_offset[offset];
      guint alignment = 1U << __builtin_ctz (offset | MAX_ACCESS_SIZE);

      if (!offset_use->n_threads)
        continue;
      offset_use->offset = offset;
      for (offset_use->size = 1;
           offset_use->size < alignment && !offset_use[offset_use->size].n_threads;)
        offset_use->size++;
      g_array_append_val (usage->offset_uses, *offset_use);
    }
}

static KvsSharing
find_cause (const KvsUsage *usage, const KvsOffsetUse *offset_use, gboolean line_is_written)
{
  if (offset_use->n_threads > 1 && offset_use->n_writers)
    return KVS_SHARING_TRUE;
  /* These bytes are one thread's own, or nobody writes them: the cause lies beside them. */
  if (offset_use->n_threads > 1 ? line_is_written : usage->threads->len > 1)
    return KVS_SHARING_FALSE;
  return KVS_SHARING_UNKNOWN;
}

KvsUsage *
kvs_usage_new (GArray *uses, guint line_size)
{
  KvsUsage *usage = g_new0 (KvsUsage, 1);
  gboolean is_written = FALSE;

  g_array_sort (uses, compare_uses);
  usage->uses = uses;
  usage->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  usage->offset_uses = g_array_new (FALSE, FALSE, sizeof (KvsOffsetUse));
  find_offset_uses (usage, line_size);

  for (guint i = 0; i < usage->offset_uses->len; i++)
    is_written |= g_array_index (usage->offset_uses, KvsOffsetUse, i).n_writers > 0;
  for (guint i = 0; i < usage->offset_uses->len; i++)
    {
      KvsOffsetUse *offset_use = &g_array_index (usage->offset_uses, KvsOffsetUse, i);

      if (offset_use->contended)
        offset_use->sharing = find_cause (usage, offset_use, is_written);
      usage->contended += offset_use->contended;
      usage->by_cause[offset_use->sharing] += offset_use->contended;
    }
  for (KvsSharing cause = KVS_SHARING_FALSE; cause <= KVS_SHARING_TRUE; cause++)
    if (usage->contended && usage->by_cause[cause] * VERDICT_PARTS >= usage->contended)
      usage->verdict |= cause;
  return usage;
}

void
kvs_usage_free (KvsUsage *usage)
{
  g_array_unref (usage->uses);
  g_array_unref (usage->threads);
  g_array_unref (usage->offset_uses);
  g_free (usage);
}

static int
compare_with_offset (const void *offset, const void *offset_use)
{
  return (int) *(const guint *) offset - (int) ((const KvsOffsetUse *) offset_use)->offset;
}

const KvsOffsetUse *
kvs_usage_find_offset (const KvsUsage *usage, guint offset)
{
  return usage->offset_uses->len
             ? bsearch (&offset, usage->offset_uses->data, usage->offset_uses->len,
                        sizeof (KvsOffsetUse), compare_with_offset)
             : NULL;
}

const char *
kvs_usage_get_title (const KvsUsage *usage)
{
  switch (usage->verdict)
    {
    case KVS_SHARING_FALSE:
      return _ ("False sharing");
    case KVS_SHARING_TRUE:
      return _ ("True sharing");
    case KVS_SHARING_BOTH:
      return _ ("False and true sharing");
    default:
      return usage->contended ? _ ("Cause unclear") : _ ("No contention");
    }
}

static char *
list_offsets (const KvsUsage *usage, KvsSharing cause)
{
  GString *text = g_string_new (NULL);
  guint n_listed = 0;

  for (guint i = 0; i < usage->offset_uses->len && n_listed <= MAX_LISTED_OFFSETS; i++)
    {
      const KvsOffsetUse *offset_use = &g_array_index (usage->offset_uses, KvsOffsetUse, i);

      if (offset_use->sharing != cause)
        continue;
      if (n_listed++ == MAX_LISTED_OFFSETS)
        g_string_append (text, "…");
      else
        g_string_append_printf (text, "%s0x%x", text->len ? ", " : "", offset_use->offset);
    }
  return g_string_free (text, FALSE);
}

static char *
explain_cause (const KvsUsage *usage, KvsSharing cause)
{
  g_autofree char *offsets = list_offsets (usage, cause);
  double percent = 100.0 * usage->by_cause[cause] / usage->contended;

  if (cause == KVS_SHARING_FALSE)
    return g_strdup_printf (_ ("%.0f%% is false sharing: no other thread writes the bytes at %s. "
                               "Give each thread’s data its own line."),
                            percent, offsets);
  return g_strdup_printf (_ ("%.0f%% is true sharing: several threads use the bytes at %s, and "
                             "write them. Padding cannot help there."),
                          percent, offsets);
}

char *
kvs_usage_explain (const KvsUsage *usage, KvsSharing cause)
{
  if (usage->verdict)
    return usage->verdict & cause ? explain_cause (usage, cause) : NULL;
  if (cause != KVS_SHARING_UNKNOWN)
    return NULL;
  if (!usage->contended)
    return g_strdup (_ ("None of the chosen kind of contention was sampled on this line."));
  if (usage->threads->len == 1)
    return g_strdup (_ ("Only one thread was sampled on this line. It may have moved between CPUs, "
                        "or the writer was not recorded."));
  return g_strdup (_ ("Several threads read the same bytes, but no write to this line was sampled. "
                      "A longer recording, with stores, may show the writer."));
}
