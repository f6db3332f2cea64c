/* Gives reasons and details their numbers and names. */

#include "load/loader.h"

#include <inttypes.h>

static int
compare_keys (const void *a, const void *b)
{
  const KvsKey *left = a, *right = b;

  if (left->kind != right->kind)
    return left->kind < right->kind ? -1 : 1;
  return (left->value > right->value) - (left->value < right->value);
}

/* Sorted, so that numbers do not depend on which worker met a key first. The blank comes first. */
static GArray *
collect_keys (const KvsClassTable *classes, KvsKey (*get_key) (const KvsClassKey *))
{
  GArray *array = g_array_sized_new (FALSE, TRUE, sizeof (KvsKey), classes->keys->len + 1);
  KvsKey *keys = (gpointer) g_array_set_size (array, classes->keys->len + 1)->data;
  guint n_distinct = 1;

  for (guint i = 0; i < classes->keys->len; i++)
    keys[i + 1] = get_key (classes->keys->pdata[i]);
  g_array_sort (array, compare_keys);
  for (guint i = 1; i < array->len; i++)
    if (compare_keys (&keys[i], &keys[n_distinct - 1]) != 0)
      keys[n_distinct++] = keys[i];
  return g_array_set_size (array, n_distinct);
}

static guint32
find_key (const GArray *keys, KvsKey key)
{
  const KvsKey *first = (gconstpointer) keys->data;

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

static KvsTerm *
make_terms (const KvsRules *rules, const KvsNaming *naming, const GArray *keys)
{
  KvsTerm *terms = g_new0 (KvsTerm, keys->len);

  terms[0].description.name = g_strdup ("");
  for (guint i = 1; i < keys->len; i++)
    {
      KvsKey key = terms[i].key = g_array_index (keys, KvsKey, i);
      KvsDescription *description = &terms[i].description;

      if (key.kind >= KVS_KEY_PAIR)
        describe_pair_key (&rules->pairs[key.kind - KVS_KEY_PAIR], key, description);
      else
        rules->arch->describe (naming, key, description);
      if (!description->name)
        description->name = spell_key (key);
    }
  return terms;
}

void
kvs_terms_free (KvsTerm *terms, guint n_terms)
{
  for (guint i = 0; i < n_terms; i++)
    {
      g_free (terms[i].description.name);
      g_free (terms[i].description.label);
    }
  g_free (terms);
}

typedef struct
{
  KvsTerm *reason;
  guint64 time;
  guint64 count;
} Cost;

static int
compare_costs (const void *a, const void *b)
{
  const Cost *left = a, *right = b;

  if (left->reason->description.is_idle != right->reason->description.is_idle)
    return left->reason->description.is_idle ? 1 : -1;
  if (left->time != right->time)
    return left->time > right->time ? -1 : 1;
  if (left->count != right->count)
    return left->count > right->count ? -1 : 1;
  return left->reason < right->reason ? -1 : 1;
}

static void
add_costs (const KvsTrace *trace, const KvsTrack *exits, Cost *costs)
{
  KvsTotalsIter iter = kvs_track_iterate (exits, 0, exits->length, TRUE);
  KvsTotals totals;

  while (kvs_totals_iter_next (&iter, &totals))
    {
      Cost *cost = &costs[trace->classes[totals.class_id].reason];

      cost->time += totals.total;
      cost->count += totals.count;
    }
}

static void
rank_reasons (KvsTrace *trace)
{
  g_autofree Cost *costs = g_new0 (Cost, trace->n_reasons);

  for (guint i = 0; i < trace->n_lanes; i++)
    add_costs (trace, &trace->lanes[i].tracks[KVS_REPORT_VMEXIT], costs);
  for (guint i = 1; i < trace->n_reasons; i++)
    {
      costs[i].reason = &trace->reasons[i];
      trace->n_exits += costs[i].count;
    }
  qsort (costs + 1, trace->n_reasons - 1, sizeof *costs, compare_costs);
  trace->reasons[0].rank = G_MAXUINT;
  for (guint i = 1; i < trace->n_reasons; i++)
    costs[i].reason->rank = i - 1;
}

void
kvs_loader_name_classes (KvsLoader *loader)
{
  KvsTrace *trace = loader->trace;
  g_autoptr (GArray) reasons = collect_keys (&loader->classes, kvs_class_key_get_reason);
  g_autoptr (GArray) details = collect_keys (&loader->classes, kvs_class_key_get_detail);
  KvsNaming naming = { trace->recording->schema, &g_array_index (reasons, KvsKey, 1),
                       reasons->len - 1 };

  trace->reasons = make_terms (loader->rules, &naming, reasons);
  trace->n_reasons = reasons->len;
  trace->details = make_terms (loader->rules, &naming, details);
  trace->n_details = details->len;
  if (trace->arch && trace->arch->get_vendor)
    trace->vendor = trace->arch->get_vendor (&naming);

  trace->n_classes = loader->classes.keys->len;
  trace->classes = g_new0 (KvsClass, trace->n_classes + 1);
  for (guint i = 0; i < trace->n_classes; i++)
    {
      const KvsClassKey *key = loader->classes.keys->pdata[i];

      trace->classes[i] = (KvsClass){ find_key (reasons, kvs_class_key_get_reason (key)),
                                      find_key (details, kvs_class_key_get_detail (key)),
                                      kvs_class_key_get_state (key) };
    }
  rank_reasons (trace);
}
