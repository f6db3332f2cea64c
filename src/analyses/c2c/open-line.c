#include "analyses/c2c/open-line.h"

#include "analyses/c2c/columns.h"
#include "analyses/c2c/numbering.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

static const KvsFactColumn columns[] = {
  { { "offset", N_ ("Offset"), KVS_COLUMN_ADDRESS } },
  { { "share_pct", N_ ("Share"), KVS_COLUMN_PERCENT } },
  { { "local_hitm", N_ ("Local HITM"), KVS_COLUMN_COUNT }, KVS_FACTS_LOCAL_HITM, KVS_FACTS_HITM },
  { { "remote_hitm", N_ ("Remote HITM"), KVS_COLUMN_COUNT }, KVS_FACT_REMOTE_HITM, KVS_FACTS_HITM },
  { { "peer", N_ ("Peer"), KVS_COLUMN_COUNT }, KVS_FACTS_PEER, KVS_FACTS_PEER },
  { { "loads", N_ ("Loads"), KVS_COLUMN_COUNT }, KVS_FACTS_LOADS_BY_LEVEL },
  { { "stores", N_ ("Stores"), KVS_COLUMN_COUNT }, KVS_FACT_STORE },
  { { "locked", N_ ("Locked"), KVS_COLUMN_COUNT }, KVS_FACT_LOCKED },
  { { "symbol", N_ ("Code"), KVS_COLUMN_TEXT } },
  { { "source", N_ ("Source"), KVS_COLUMN_TEXT } },
  { { "data_symbol", N_ ("Data"), KVS_COLUMN_TEXT } },
  { { "threads", N_ ("Threads"), KVS_COLUMN_TEXT } },
  { { "cpus", N_ ("CPUs"), KVS_COLUMN_TEXT } },
  { { "nodes", N_ ("Nodes"), KVS_COLUMN_TEXT } },
  { { "remote_hitm_cycles", N_ ("Remote Cycles"), KVS_COLUMN_COUNT }, 0, KVS_FACT_REMOTE_HITM },
  { { "local_hitm_cycles", N_ ("Local Cycles"), KVS_COLUMN_COUNT }, 0, KVS_FACTS_LOCAL_HITM },
  { { "remote_peer_cycles", N_ ("Remote Peer Cycles"), KVS_COLUMN_COUNT },
    0,
    KVS_FACT_REMOTE_PEER },
  { { "local_peer_cycles", N_ ("Local Peer Cycles"), KVS_COLUMN_COUNT }, 0, KVS_FACTS_LOCAL_PEER },
  { { "load_cycles", N_ ("Load Cycles"), KVS_COLUMN_COUNT } },
  { { "code_address", N_ ("Code Address"), KVS_COLUMN_ADDRESS } },
  { { "object", N_ ("Object"), KVS_COLUMN_TEXT } },
  { { "local_peer", N_ ("Local Peer"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACTS_LOCAL_PEER },
  { { "remote_peer", N_ ("Remote Peer"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_REMOTE_PEER },
  { { "store_l1_hit", N_ ("Store L1 Hit"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_STORE_L1_HIT },
  { { "store_l1_miss", N_ ("Store L1 Miss"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_STORE_L1_MISS },
  { { "store_no_level", N_ ("Store, No Level"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_STORE_NO_LEVEL },
  { { "records", N_ ("Records"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY }, KVS_FACTS_RECORDS },
  { { "thread_count", N_ ("Thread Count"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY } },
  { { "cpu_count", N_ ("CPU Count"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY } },
  { { "sharing", N_ ("Sharing"), KVS_COLUMN_TEXT, KVS_COLUMN_EXPORT_ONLY } },
  { { "address", N_ ("Line"), KVS_COLUMN_ADDRESS, KVS_COLUMN_EXPORT_ONLY } },
  { { "pid", N_ ("Process"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
  { { NULL } },
};

/* In the order of the columns. A sample's weight goes into the first of these that it has. */
static const KvsFacts latencies[] = { KVS_FACT_REMOTE_HITM, KVS_FACTS_LOCAL_HITM,
                                      KVS_FACT_REMOTE_PEER, KVS_FACTS_LOCAL_PEER, KVS_FACT_LOAD };

enum
{
  LIST_THREADS,
  LIST_CPUS,
  LIST_NODES,
  N_LISTS
};

/* The samples of one offset and code address. */
typedef struct
{
  guint32 offset;
  guint64 ip;
  KvsViewpoint first;
  KvsFactCounts counts;
  guint64 contended;
  guint64 weights[G_N_ELEMENTS (latencies)];
  guint32 n_weights[G_N_ELEMENTS (latencies)];
  GArray *lists[N_LISTS]; /* distinct gint32 */
} Site;

typedef struct
{
  const KvsMemory *memory;
  KvsFacts metric;
  GArray *sites;
  GArray *uses;
  KvsNumbering site_numbers;
  KvsNumbering use_numbers;
  KvsNumbering listed;
} Survey;

static void
site_clear (gpointer data)
{
  Site *site = data;

  for (guint i = 0; i < N_LISTS; i++)
    g_array_unref (site->lists[i]);
}

static void
survey_clear (Survey *survey)
{
  g_array_unref (survey->sites);
  g_clear_pointer (&survey->uses, g_array_unref);
  kvs_numbering_clear (&survey->site_numbers);
  kvs_numbering_clear (&survey->use_numbers);
  kvs_numbering_clear (&survey->listed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

static void
add_to_list (Survey *survey, Site *site, guint list, gint32 id)
{
  guint64 owner = (site - &g_array_index (survey->sites, Site, 0)) * N_LISTS + list;
  guint32 n_listed = survey->listed.n_keys;

  if (id >= 0 && kvs_numbering_add (&survey->listed, owner, id) == n_listed)
    g_array_append_val (site->lists[list], id);
}

static void
add_to_site (Survey *survey, const KvsSampleBlock *block, guint32 i)
{
  const KvsMemory *memory = survey->memory;
  const KvsMemoryThread *thread = &memory->threads[block->threads[i]];
  Site *site = kvs_numbering_find_element (&survey->site_numbers, survey->sites, block->offsets[i],
                                           block->ips[i]);
  gboolean is_new = !site->lists[0];

  for (guint list = 0; is_new && list < N_LISTS; list++)
    site->lists[list] = g_array_new (FALSE, FALSE, sizeof (gint32));
  if (is_new || block->times[i] < site->first.time)
    site->first =
        (KvsViewpoint){ block->times[i], thread->pid, memory->lines[block->lines[i]].cpu_mode };
  site->offset = block->offsets[i];
  site->ip = block->ips[i];
  site->contended += __builtin_popcount (block->facts[i] & survey->metric);
  kvs_fact_counts_add (&site->counts, block->facts[i], 1);
  for (guint kind = 0; kind < G_N_ELEMENTS (latencies); kind++)
    if (block->facts[i] & latencies[kind])
      {
        site->weights[kind] += block->weights[i];
        site->n_weights[kind]++;
        break;
      }
  add_to_list (survey, site, LIST_THREADS, thread->tid);
  add_to_list (survey, site, LIST_CPUS, block->cpus[i]);
  add_to_list (survey, site, LIST_NODES,
               kvs_topology_get_cpu_node (memory->topology, block->cpus[i]));
}

static void
add_to_use (Survey *survey, const KvsSampleBlock *block, guint32 i)
{
  KvsFacts facts = block->facts[i];
  KvsByteUse *use = kvs_numbering_find_element (&survey->use_numbers, survey->uses,
                                                block->threads[i], block->offsets[i]);

  use->thread = block->threads[i];
  use->offset = block->offsets[i];
  use->contended += __builtin_popcount (facts & survey->metric);
  if (facts & (KVS_FACT_STORE | KVS_FACT_LOCKED))
    use->writes++;
  else
    use->reads++;
}

static void
add_samples (gpointer data, const KvsSampleBlock *block, const guint32 *indexes, guint32 n_indexes)
{
  for (guint32 i = 0; i < n_indexes; i++)
    {
      add_to_site (data, block, indexes[i]);
      if (!(block->facts[indexes[i]] & KVS_FACT_UNPARSED))
        add_to_use (data, block, indexes[i]);
    }
}

static int
compare_sites (gconstpointer a, gconstpointer b)
{
  const Site *left = a, *right = b;

  if (left->offset != right->offset)
    return (int) left->offset - (int) right->offset;
  if (left->contended != right->contended)
    return left->contended > right->contended ? -1 : 1;
  return (left->ip > right->ip) - (left->ip < right->ip);
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return *(const gint32 *) a - *(const gint32 *) b;
}

/* As the kernel writes lists of CPUs: "0-3,8". */
static void
put_list (KvsTable *table, GArray *list)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_array_sort (list, compare_ids);
  for (guint i = 0; i < list->len; i++)
    {
      const gint32 *id = &g_array_index (list, gint32, i);

      if (i == 0 || id[-1] != *id - 1)
        g_string_append_printf (text, i ? ",%d" : "%d", *id);
      else if (i + 1 == list->len || id[1] - 1 != *id)
        g_string_append_printf (text, "-%d", *id);
    }
  kvs_table_put_text (table, list->len ? text->str : NULL);
}

static void
add_row (const KvsOpenLine *open, KvsSymbols *symbols, const Site *site)
{
  static const char *const causes[] = {
    [KVS_SHARING_FALSE] = "false sharing", [KVS_SHARING_TRUE] = "true sharing"
  };
  const KvsMemory *memory = open->memory;
  const KvsCacheLine *line = &memory->lines[open->line];
  const KvsSpot *spot = kvs_usage_find_spot (open->usage, site->offset);
  KvsSharing sharing = spot ? spot->sharing : KVS_SHARING_UNKNOWN;
  KvsTable *table = open->offsets;
  g_auto (KvsPlace) code = kvs_symbols_find_code (symbols, memory->spaces, &site->first, site->ip);
  g_auto (KvsPlace) data = kvs_symbols_find_line (symbols, memory, open->line, site->offset);

  *(KvsOffsetRow *) kvs_table_add_row (table) = (KvsOffsetRow){ site->offset, sharing };
  kvs_table_put_integer (table, site->offset);
  kvs_table_put_share (table, site->contended, open->usage->contended);
  kvs_fact_table_put_counts (table, columns, "local_hitm", &site->counts);
  kvs_table_put_text (table, code.symbol);
  kvs_table_put_text (table, code.source);
  kvs_table_put_text (table, data.symbol);
  for (guint list = 0; list < N_LISTS; list++)
    put_list (table, site->lists[list]);
  for (guint kind = 0; kind < G_N_ELEMENTS (latencies); kind++)
    kvs_table_put_integer_if (
        table, memory->has_weights && site->n_weights[kind],
        llrint ((double) site->weights[kind] / MAX (site->n_weights[kind], 1)));
  kvs_table_put_integer (table, (gint64) site->ip);
  kvs_table_put_text (table, code.object);
  kvs_fact_table_put_counts (table, columns, "local_peer", &site->counts);
  for (guint list = LIST_THREADS; list <= LIST_CPUS; list++)
    kvs_table_put_integer_if (table, site->lists[list]->len > 0, site->lists[list]->len);
  kvs_table_put_text (table, causes[sharing]);
  kvs_table_put_integer (table, (gint64) line->address);
  kvs_table_put_id (table, kvs_cache_line_get_pid (line));
}

KvsTable *
kvs_offsets_table_new (const KvsMemory *memory)
{
  return kvs_fact_table_new (columns, &memory->totals, sizeof (KvsOffsetRow));
}

KvsOpenLine *
kvs_open_line_new (const KvsLineQuery *query, guint32 line, KvsJob *job, GError **error)
{
  g_auto (Survey) survey = {
    .memory = query->memory,
    .metric = kvs_metric_get_facts (query->metric),
    .sites = g_array_new (FALSE, TRUE, sizeof (Site)),
    .uses = g_array_new (FALSE, TRUE, sizeof (KvsByteUse)),
  };

  g_array_set_clear_func (survey.sites, site_clear);
  if (!kvs_line_query_visit (query, &(KvsSampleVisitor){ add_samples, NULL, line }, &survey, job,
                             error))
    return NULL;

  KvsOpenLine *open = g_new (KvsOpenLine, 1);

  *open = (KvsOpenLine){
    .memory = kvs_memory_ref (query->memory),
    .line = line,
    .metric = query->metric,
    .place = kvs_symbols_find_line (query->symbols, query->memory, line,
                                    query->memory->lines[line].lowest_offset),
    .usage = kvs_usage_new (g_steal_pointer (&survey.uses), query->memory->line_size),
    .offsets = kvs_offsets_table_new (query->memory),
  };
  g_array_sort (survey.sites, compare_sites);
  for (guint i = 0; i < survey.sites->len; i++)
    {
      const Site *site = &g_array_index (survey.sites, Site, i);

      if (query->show_all || site->contended || kvs_fact_counts_sum (&site->counts, KVS_FACT_STORE))
        add_row (open, query->symbols, site);
    }
  return open;
}

void
kvs_open_line_free (KvsOpenLine *open)
{
  kvs_place_clear (&open->place);
  kvs_usage_free (open->usage);
  kvs_table_unref (open->offsets);
  kvs_memory_unref (open->memory);
  g_free (open);
}

char *
kvs_open_line_get_title (const KvsOpenLine *open)
{
  const char *name = open->place.symbol ? open->place.symbol : open->place.object;
  g_autofree char *safe_name = kvs_text_for_display (name ? name : "");

  return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x%s%s", open->memory->lines[open->line].address,
                          name ? " · " : "", safe_name);
}
