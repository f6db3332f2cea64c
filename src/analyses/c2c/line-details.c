#include "analyses/c2c/line-details.h"

#include "analyses/c2c/columns.h"
#include "analyses/c2c/numbering.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

static const KvsMemColumn columns[] = {
  KVS_MEM_COLUMN ("offset", N_ ("Offset"), KVS_COLUMN_ADDRESS),
  KVS_MEM_COLUMN ("share_pct", N_ ("Share"), KVS_COLUMN_PERCENT),
  KVS_MEM_COLUMN ("local_hitm", N_ ("Local HITM"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_MASK_LOCAL_HITM, .shown_with = KVS_MEM_MASK_HITM),
  KVS_MEM_COLUMN ("remote_hitm", N_ ("Remote HITM"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_REMOTE_HITM, .shown_with = KVS_MEM_MASK_HITM),
  KVS_MEM_COLUMN ("peer", N_ ("Peer"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_PEER,
                  .shown_with = KVS_MEM_MASK_PEER),
  KVS_MEM_COLUMN ("loads", N_ ("Loads"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_LOADS_BY_LEVEL),
  KVS_MEM_COLUMN ("stores", N_ ("Stores"), KVS_COLUMN_COUNT, .counted = KVS_MEM_STORE),
  KVS_MEM_COLUMN ("locked", N_ ("Locked"), KVS_COLUMN_COUNT, .counted = KVS_MEM_LOCKED),
  KVS_MEM_COLUMN ("symbol", N_ ("Code"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("source", N_ ("Source"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("data_symbol", N_ ("Data"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("threads", N_ ("Threads"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("cpus", N_ ("CPUs"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("nodes", N_ ("Nodes"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("remote_hitm_cycles", N_ ("Remote Cycles"), KVS_COLUMN_COUNT,
                  .shown_with = KVS_MEM_REMOTE_HITM),
  KVS_MEM_COLUMN ("local_hitm_cycles", N_ ("Local Cycles"), KVS_COLUMN_COUNT,
                  .shown_with = KVS_MEM_MASK_LOCAL_HITM),
  KVS_MEM_COLUMN ("remote_peer_cycles", N_ ("Remote Peer Cycles"), KVS_COLUMN_COUNT,
                  .shown_with = KVS_MEM_REMOTE_PEER),
  KVS_MEM_COLUMN ("local_peer_cycles", N_ ("Local Peer Cycles"), KVS_COLUMN_COUNT,
                  .shown_with = KVS_MEM_MASK_LOCAL_PEER),
  KVS_MEM_COLUMN ("load_cycles", N_ ("Load Cycles"), KVS_COLUMN_COUNT),
  KVS_MEM_COLUMN ("code_address", N_ ("Code Address"), KVS_COLUMN_ADDRESS),
  KVS_MEM_COLUMN ("object", N_ ("Object"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("local_peer", N_ ("Local Peer"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_MASK_LOCAL_PEER),
  KVS_MEM_COLUMN ("remote_peer", N_ ("Remote Peer"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_REMOTE_PEER),
  KVS_MEM_COLUMN ("store_l1_hit", N_ ("Store L1 Hit"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_STORE_L1_HIT),
  KVS_MEM_COLUMN ("store_l1_miss", N_ ("Store L1 Miss"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_STORE_L1_MISS),
  KVS_MEM_COLUMN ("store_no_level", N_ ("Store, No Level"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_STORE_NO_LEVEL),
  KVS_MEM_COLUMN ("records", N_ ("Records"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_MASK_RECORDS),
  KVS_MEM_COLUMN ("thread_count", N_ ("Thread Count"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY),
  KVS_MEM_COLUMN ("cpu_count", N_ ("CPU Count"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY),
  KVS_MEM_COLUMN ("sharing", N_ ("Sharing"), KVS_COLUMN_TEXT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY),
  KVS_MEM_COLUMN ("address", N_ ("Line"), KVS_COLUMN_ADDRESS,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY),
  KVS_MEM_COLUMN ("pid", N_ ("Process"), KVS_COLUMN_ID, .column.flags = KVS_COLUMN_EXPORT_ONLY),
  { .column.name = NULL },
};

/* These follow the order of the columns. A sample's weight counts for the first that matches. */
static const KvsMemFlags latencies[] = { KVS_MEM_REMOTE_HITM, KVS_MEM_MASK_LOCAL_HITM,
                                         KVS_MEM_REMOTE_PEER, KVS_MEM_MASK_LOCAL_PEER,
                                         KVS_MEM_LOAD };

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
  KvsSampleContext first;
  KvsMemCounts counts;
  guint64 contended;
  guint64 weights[G_N_ELEMENTS (latencies)];
  guint32 n_weights[G_N_ELEMENTS (latencies)];
  GArray *lists[N_LISTS]; /* distinct gint32 */
} AccessSite;

typedef struct
{
  const KvsMemory *memory;
  KvsMemFlags metric;
  GArray *sites;
  GArray *uses;
  KvsNumbering site_numbers;
  KvsNumbering use_numbers;
  KvsNumbering listed;
} Collector;

static void
site_clear (gpointer data)
{
  AccessSite *site = data;

  for (guint i = 0; i < N_LISTS; i++)
    g_array_unref (site->lists[i]);
}

static void
collector_clear (Collector *collector)
{
  g_array_unref (collector->sites);
  g_clear_pointer (&collector->uses, g_array_unref);
  kvs_numbering_clear (&collector->site_numbers);
  kvs_numbering_clear (&collector->use_numbers);
  kvs_numbering_clear (&collector->listed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collector, collector_clear)

static void
add_to_list (Collector *collector, AccessSite *site, guint list, gint32 id)
{
  guint64 owner = (site - &g_array_index (collector->sites, AccessSite, 0)) * N_LISTS + list;
  guint32 n_listed = collector->listed.n_keys;

  if (id >= 0 && kvs_numbering_add (&collector->listed, owner, id) == n_listed)
    g_array_append_val (site->lists[list], id);
}

static void
add_to_site (Collector *collector, const KvsSampleBlock *block, guint32 i)
{
  const KvsMemory *memory = collector->memory;
  const KvsMemoryThread *thread = &memory->threads[block->threads[i]];
  AccessSite *site = kvs_numbering_find_element (&collector->site_numbers, collector->sites,
                                                 block->offsets[i], block->ips[i]);
  gboolean is_new = !site->lists[0];

  for (guint list = 0; is_new && list < N_LISTS; list++)
    site->lists[list] = g_array_new (FALSE, FALSE, sizeof (gint32));
  if (is_new || block->times[i] < site->first.time)
    site->first = (KvsSampleContext){ .time = block->times[i],
                                      .pid = thread->pid,
                                      .cpu_mode = memory->lines[block->lines[i]].cpu_mode };
  site->offset = block->offsets[i];
  site->ip = block->ips[i];
  site->contended += __builtin_popcount (block->flags[i] & collector->metric);
  kvs_mem_counts_add (&site->counts, block->flags[i], 1);
  for (guint kind = 0; kind < G_N_ELEMENTS (latencies); kind++)
    if (block->flags[i] & latencies[kind])
      {
        site->weights[kind] += block->weights[i];
        site->n_weights[kind]++;
        break;
      }
  add_to_list (collector, site, LIST_THREADS, thread->tid);
  add_to_list (collector, site, LIST_CPUS, block->cpus[i]);
  add_to_list (collector, site, LIST_NODES,
               kvs_topology_get_cpu_node (memory->topology, block->cpus[i]));
}

static void
add_to_use (Collector *collector, const KvsSampleBlock *block, guint32 i)
{
  KvsMemFlags flags = block->flags[i];
  KvsThreadUse *use = kvs_numbering_find_element (&collector->use_numbers, collector->uses,
                                                  block->threads[i], block->offsets[i]);

  use->thread = block->threads[i];
  use->offset = block->offsets[i];
  use->contended += __builtin_popcount (flags & collector->metric);
  if (flags & (KVS_MEM_STORE | KVS_MEM_LOCKED))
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
      if (!(block->flags[indexes[i]] & KVS_MEM_UNPARSED))
        add_to_use (data, block, indexes[i]);
    }
}

static int
compare_sites (gconstpointer a, gconstpointer b)
{
  const AccessSite *left = a, *right = b;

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
add_row (const KvsLineDetails *details, KvsSymbols *symbols, const AccessSite *site)
{
  static const char *const causes[] = {
    [KVS_SHARING_FALSE] = "false sharing", [KVS_SHARING_TRUE] = "true sharing"
  };
  const KvsMemory *memory = details->memory;
  const KvsCacheLine *line = &memory->lines[details->line];
  const KvsOffsetUse *offset_use = kvs_usage_find_offset (details->usage, site->offset);
  KvsSharing sharing = offset_use ? offset_use->sharing : KVS_SHARING_UNKNOWN;
  KvsTable *table = details->offsets;
  g_auto (KvsLocation) code =
      kvs_symbols_find_code (symbols, memory->spaces, &site->first, site->ip);
  g_auto (KvsLocation) data = kvs_symbols_find_line (symbols, memory, details->line, site->offset);

  *(KvsOffsetRow *) kvs_table_add_row (table) =
      (KvsOffsetRow){ .offset = site->offset, .sharing = sharing };
  kvs_table_put_integer (table, site->offset);
  kvs_mem_table_put_percent (table, site->contended, details->usage->contended);
  kvs_mem_table_put_counts (table, columns, "local_hitm", &site->counts);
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
  kvs_mem_table_put_counts (table, columns, "local_peer", &site->counts);
  for (guint list = LIST_THREADS; list <= LIST_CPUS; list++)
    kvs_table_put_integer_if (table, site->lists[list]->len > 0, site->lists[list]->len);
  kvs_table_put_text (table, causes[sharing]);
  kvs_table_put_integer (table, (gint64) line->address);
  kvs_table_put_id (table, kvs_cache_line_get_pid (line));
}

KvsTable *
kvs_offsets_table_new (const KvsMemory *memory)
{
  return kvs_mem_table_new (columns, &memory->totals, sizeof (KvsOffsetRow));
}

KvsLineDetails *
kvs_line_details_new (const KvsLineQuery *query, guint32 line, KvsJob *job, GError **error)
{
  g_auto (Collector) collector = {
    .memory = query->memory,
    .metric = kvs_metric_get_mask (query->metric),
    .sites = g_array_new (FALSE, TRUE, sizeof (AccessSite)),
    .uses = g_array_new (FALSE, TRUE, sizeof (KvsThreadUse)),
  };

  g_array_set_clear_func (collector.sites, site_clear);
  if (!kvs_line_query_visit (
          query, &(KvsSampleVisitor){ .add_samples = add_samples, .add_block = NULL, .line = line },
          &collector, job, error))
    return NULL;

  KvsLineDetails *details = g_new (KvsLineDetails, 1);

  *details = (KvsLineDetails){
    .memory = kvs_memory_ref (query->memory),
    .line = line,
    .metric = query->metric,
    .location = kvs_symbols_find_line (query->symbols, query->memory, line,
                                       query->memory->lines[line].lowest_offset),
    .usage = kvs_usage_new (g_steal_pointer (&collector.uses), query->memory->line_size),
    .offsets = kvs_offsets_table_new (query->memory),
  };
  g_array_sort (collector.sites, compare_sites);
  for (guint i = 0; i < collector.sites->len; i++)
    {
      const AccessSite *site = &g_array_index (collector.sites, AccessSite, i);

      if (query->show_all || site->contended || kvs_mem_counts_sum (&site->counts, KVS_MEM_STORE))
        add_row (details, query->symbols, site);
    }
  return details;
}

void
kvs_line_details_free (KvsLineDetails *details)
{
  kvs_location_clear (&details->location);
  kvs_usage_free (details->usage);
  kvs_table_unref (details->offsets);
  kvs_memory_unref (details->memory);
  g_free (details);
}

char *
kvs_line_details_get_title (const KvsLineDetails *details)
{
  const char *name = details->location.symbol ? details->location.symbol : details->location.object;
  g_autofree char *safe_name = kvs_text_for_display (name ? name : "");

  return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x%s%s",
                          details->memory->lines[details->line].address, name ? " · " : "",
                          safe_name);
}
