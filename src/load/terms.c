/* Gives the keys that pairing has met their numbers and names. */

#include "load/loader-private.h"

#include <inttypes.h>

static gboolean
is_reason (const KvsKey *key)
{
  return key->kind >= KVS_KEY_REASON && key->kind < KVS_KEY_PAIR;
}

/* The blank comes first, and then the reasons. */
static int
compare_keys (const void *a, const void *b)
{
  const KvsKey *left = a, *right = b;
  const guint left_rank = left->kind + (left->kind && !is_reason (left) ? KVS_N_KEY_KINDS : 0),
              right_rank = right->kind + (right->kind && !is_reason (right) ? KVS_N_KEY_KINDS : 0);

  if (left_rank != right_rank)
    return left_rank < right_rank ? -1 : 1;
  return left->kind ? (left->value > right->value) - (left->value < right->value) : 0;
}

/* @naming has the reasons as they were logged. Without it, they are left so. */
static void
get_class_keys (const KvsLoader *loader, const KvsNaming *naming, guint32 id,
                KvsKey terms[KVS_N_CLASS_TERMS])
{
  const KvsArch *arch = loader->bindings->arch;
  KvsKey *reason = &terms[KVS_CLASS_REASON];

  kvs_class_key_unpack (&kvs_class_table_get (loader->classes, id)->key, terms);
  if (naming && reason->kind != KVS_KEY_NONE && arch->unify_reason)
    *reason = arch->unify_reason (naming, *reason);
}

static KvsNaming
make_naming (const KvsLoader *loader, const GArray *keys)
{
  KvsNaming naming = { .schema = loader->recording->schema,
                       .reasons = &g_array_index (keys, KvsKey, 1) };

  while (1 + naming.n_reasons < keys->len && is_reason (&naming.reasons[naming.n_reasons]))
    naming.n_reasons++;
  return naming;
}

/* Returns the distinct keys of all classes, each at the index that is its term's id. Without
 * @naming, it returns only the reasons. */
static GArray *
collect_keys (const KvsLoader *loader, const KvsNaming *naming)
{
  GArray *array = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (KvsKey)), 1);
  KvsKey terms[KVS_N_CLASS_TERMS], previous[KVS_N_CLASS_TERMS] = { 0 }, *keys;
  guint n_distinct = 1;

  for (guint id = 0; id < kvs_class_table_get_length (loader->classes); id++)
    {
      get_class_keys (loader, naming, id, terms);
      /* Neighbouring classes mostly share their keys, which keeps the array short. */
      for (guint i = 0; i < (naming ? KVS_N_CLASS_TERMS : KVS_CLASS_REASON + 1); i++)
        if (compare_keys (&terms[i], &previous[i]) != 0)
          g_array_append_val (array, terms[i]);
      memcpy (previous, terms, sizeof terms);
    }
  g_array_sort (array, compare_keys);
  keys = (gpointer) array->data;
  for (guint i = 1; i < array->len; i++)
    if (compare_keys (&keys[i], &keys[n_distinct - 1]) != 0)
      keys[n_distinct++] = keys[i];
  return g_array_set_size (array, n_distinct);
}

static guint32
find_term (const GArray *keys, KvsKey key)
{
  const KvsKey *first = (gconstpointer) keys->data;

  if (key.kind == KVS_KEY_NONE)
    return 0;
  return (const KvsKey *) bsearch (&key, first, keys->len, sizeof key, compare_keys) - first;
}

static char *
spell_key (KvsKey key)
{
  static const char *const directions[KVS_N_KEY_KINDS] = {
    [KVS_KEY_MMIO_READ] = "R",   [KVS_KEY_MMIO_WRITE] = "W", [KVS_KEY_PORT_IN] = "PIN",
    [KVS_KEY_PORT_OUT] = "POUT", [KVS_KEY_MSR_READ] = "R",   [KVS_KEY_MSR_WRITE] = "W",
  };

  if (directions[key.kind])
    return g_strdup_printf ("%#" PRIx64 ":%s", key.value, directions[key.kind]);
  return g_strdup_printf ("0x%" PRIx64, key.value);
}

static void
describe_pair_key (const KvsPair *pair, KvsKey key, KvsDescription *description)
{
  const KvsField *field = pair->key_field;
  guint unused_bits = field ? 64 - 8 * field->size : 0;

  if (!field || (key.value == KVS_ABSENT && !field->is_signed))
    {
      description->name = g_strdup (pair->name);
      return;
    }
  /* A field with several tables, such as x86's exit_reason, does not say which one applies. */
  if (!kvs_format_find_table (pair->key_format, field->name, FALSE, 1))
    description->label = g_strdup (
        kvs_symbol_table_lookup (kvs_format_find_table (pair->key_format, field->name, FALSE, 0),
                                 key.value, G_MAXUINT64 >> unused_bits));
  if (field->is_signed)
    description->name =
        g_strdup_printf ("%" PRId64, (gint64) (key.value << unused_bits) >> unused_bits);
}

static void
describe_irq (const KvsLoader *loader, guint64 value, KvsDescription *description)
{
  const KvsIrqHandler *handler = kvs_tokenizer_find_handler (loader->tokenizer, value);
  char *number = g_strdup_printf ("IRQ %" PRIu64, handler ? handler->irq : value);

  if (handler && handler->name[0])
    *description = (KvsDescription){ .name = g_strdup (handler->name), .label = number };
  else
    description->name = number;
}

static void
describe_softirq (guint64 vector, KvsDescription *description)
{
  static const char *const names[] = { "HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                       "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

  description->name = vector < G_N_ELEMENTS (names) ? g_strdup (names[vector])
                                                    : g_strdup_printf ("%" PRIu64, vector);
  description->label = g_strdup ("softirq");
}

static void
describe_task (const KvsRecording *recording, gint32 tid, KvsDescription *description)
{
  const KvsTask *task = kvs_recording_get_task (recording, tid);

  if (tid == 0)
    description->name = g_strdup ("<idle>");
  else
    description->name =
        task && task->name ? g_strdup (task->name) : g_strdup_printf ("thread %d", tid);
}

static KvsDescription
describe_key (const KvsLoader *loader, const KvsNaming *naming, KvsKey key)
{
  KvsDescription description = { 0 };

  if (key.kind >= KVS_KEY_PAIR)
    describe_pair_key (&loader->bindings->pairs[key.kind - KVS_KEY_PAIR], key, &description);
  else if (key.kind == KVS_KEY_HOST_IRQ)
    describe_irq (loader, key.value, &description);
  else if (key.kind == KVS_KEY_HOST_SOFTIRQ)
    describe_softirq (key.value, &description);
  else if (key.kind == KVS_KEY_TASK)
    describe_task (loader->recording, (gint32) key.value, &description);
  else
    loader->bindings->arch->describe (naming, key, &description);
  if (!description.name)
    description.name = spell_key (key);
  return description;
}

static void
add_terms (const KvsLoader *loader, const GArray *keys, KvsTrace *trace)
{
  const KvsArch *arch = loader->bindings->arch;
  const KvsKey *all = (gconstpointer) keys->data;
  const KvsNaming naming = make_naming (loader, keys);

  for (guint i = 1; i < keys->len; i++)
    kvs_trace_add_term (trace, all[i], describe_key (loader, &naming, all[i]));
  if (arch && arch->get_vendor)
    kvs_trace_edit_info (trace)->vendor = arch->get_vendor (&naming);
}

void
kvs_loader_add_classes (const KvsLoader *loader, KvsTrace *trace)
{
  g_autoptr (GArray) logged_reasons = collect_keys (loader, NULL);
  const KvsNaming as_logged = make_naming (loader, logged_reasons);
  g_autoptr (GArray) keys = collect_keys (loader, &as_logged);
  g_autoptr (GHashTable) vcpu_tids = g_hash_table_new (NULL, NULL);
  KvsTraceInfo *info = kvs_trace_edit_info (trace);

  add_terms (loader, keys, trace);
  for (guint i = 0; i < kvs_trace_count_vcpus (trace); i++)
    g_hash_table_add (vcpu_tids, GINT_TO_POINTER (kvs_trace_get_owner (trace, i)->tid));
  for (guint id = 0; id < kvs_class_table_get_length (loader->classes); id++)
    {
      const KvsClassEntry *entry = kvs_class_table_get (loader->classes, id);
      const KvsClassKey *key = &entry->key;
      KvsKey terms[KVS_N_CLASS_TERMS];

      get_class_keys (loader, &as_logged, id, terms);
      info->has_nested_exits |= key->level != KVS_LEVEL_L1;
      info->has_endings |= key->ending != 0;
      kvs_trace_add_class (
          trace, (KvsClass){
                     .reason = find_term (keys, terms[KVS_CLASS_REASON]),
                     .detail = find_term (keys, terms[KVS_CLASS_DETAIL]),
                     .ending = find_term (keys, terms[KVS_CLASS_ENDING]),
                     .handler = find_term (keys, terms[KVS_CLASS_HANDLER]),
                     .state = key->state,
                     .level = key->level,
                     .halt = key->halt,
                     .is_idle = entry->facts.is_idle,
                     .is_doubtful = key->is_contradicted && info->has_gaps,
                     .is_fatal = kvs_ending_is_fatal (
                         kvs_ending_from_value (terms[KVS_CLASS_ENDING].value)),
                     .runs_vcpu = key->detail_kind == KVS_KEY_TASK &&
                                  g_hash_table_contains (vcpu_tids, GINT_TO_POINTER (key->detail)),
                 });
    }
}
