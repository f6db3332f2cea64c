#include "live/metrics.h"

#include "base/text.h"
#include "live/interval-table.h"
#include "query/budgets.h"
#include "query/histogram.h"
#include "query/statistics.h"

#include <inttypes.h>

#define MAX_VMS 256
#define MAX_REASONS 32
#define OTHER "other"
#define OTHER_VMS G_MAXINT32
#define NS_PER_SECOND 1000000000
/* The buckets end below 2^10, 2^12, … 2^30 ns, which is from 1 µs to 1 s. */
#define FIRST_BUCKET_BITS 10
#define BITS_PER_BUCKET 2
#define N_BUCKETS 11

typedef struct
{
  guint64 count;
  guint64 total;
} Reason;

typedef struct
{
  char *labels;
  GTree *reasons; /* name → Reason */
  guint64 buckets[N_BUCKETS];
  guint64 busy_count;
  guint64 busy_total;
  guint64 guest;
  guint64 preempted;
  guint64 n_unpaired;
  /* The rest is about the latest interval. */
  GArray *owners;
  guint64 longest;
  guint64 longest_open;
} Vm;

struct _KvsMetrics
{
  GTree *vms; /* process id → Vm */
  guint64 n_lost;
  gboolean shows_preemption;
};

static void
vm_free (gpointer data)
{
  Vm *vm = data;

  g_free (vm->labels);
  g_tree_unref (vm->reasons);
  g_array_unref (vm->owners);
  g_free (vm);
}

static int
compare_ids (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return (GPOINTER_TO_INT (a) > GPOINTER_TO_INT (b)) - (GPOINTER_TO_INT (a) < GPOINTER_TO_INT (b));
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

KvsMetrics *
kvs_metrics_new (void)
{
  KvsMetrics *self = g_new0 (KvsMetrics, 1);

  self->vms = g_tree_new_full (compare_ids, NULL, NULL, vm_free);
  return self;
}

void
kvs_metrics_free (KvsMetrics *self)
{
  g_tree_unref (self->vms);
  g_free (self);
}

static char *
escape_label (const char *text)
{
  g_autofree char *one_line = kvs_text_for_display (text ? text : "");
  GString *escaped = g_string_new (one_line);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, "\"", "\\\"", 0);
  return g_string_free (escaped, FALSE);
}

static Vm *
get_vm (KvsMetrics *self, const KvsTrace *trace, gint32 pid)
{
  g_autofree char *name = NULL;
  Vm *vm;

  if (!g_tree_lookup (self->vms, GINT_TO_POINTER (pid)) && g_tree_nnodes (self->vms) >= MAX_VMS)
    pid = OTHER_VMS;
  vm = g_tree_lookup (self->vms, GINT_TO_POINTER (pid));
  if (!vm)
    {
      vm = g_new0 (Vm, 1);
      vm->reasons = g_tree_new_full (compare_names, NULL, g_free, g_free);
      vm->owners = g_array_new (FALSE, FALSE, sizeof (gint32));
      g_tree_insert (self->vms, GINT_TO_POINTER (pid), vm);
    }
  name = escape_label (pid == OTHER_VMS
                           ? OTHER
                           : kvs_recording_get_process_name (kvs_trace_get_recording (trace), pid));
  g_free (vm->labels);
  vm->labels = pid == OTHER_VMS || pid == KVS_UNKNOWN
                   ? g_strdup_printf ("vm=\"%s\",pid=\"\"", name)
                   : g_strdup_printf ("vm=\"%s\",pid=\"%d\"", name, pid);
  return vm;
}

static Reason *
get_reason (Vm *vm, const char *name)
{
  g_autofree char *label = escape_label (name);
  Reason *reason = g_tree_lookup (vm->reasons, label);

  if (!reason && g_tree_nnodes (vm->reasons) >= MAX_REASONS && !g_str_equal (name, OTHER))
    return get_reason (vm, OTHER);
  if (!reason)
    g_tree_insert (vm->reasons, g_steal_pointer (&label), reason = g_new0 (Reason, 1));
  return reason;
}

static gboolean
add_reasons (Vm *vm, const KvsQuery *query, GError **error)
{
  g_autoptr (KvsStatistics) statistics =
      kvs_query_statistics (query, NULL, KVS_PERCENTILES_PENDING, NULL, error);

  for (guint i = 0; statistics && i < statistics->groups->len; i++)
    {
      const KvsGroup *group = statistics->groups->pdata[i];
      Reason *reason =
          get_reason (vm, kvs_trace_get_term (query->trace, group->key.reason)->description.name);

      reason->count += group->count;
      reason->total += group->total;
      vm->n_unpaired += group->n_unpaired;
    }
  return statistics != NULL;
}

static guint64
get_bucket_end (guint bucket)
{
  return G_GUINT64_CONSTANT (1) << (FIRST_BUCKET_BITS + bucket * BITS_PER_BUCKET);
}

static gboolean
add_busy_exits (Vm *vm, const KvsInterval *interval, const KvsQuery *busy, GError **error)
{
  g_autoptr (GArray) open = kvs_interval_find_open_exits (interval, busy);
  KvsHistogram histogram;
  KvsGroup total;

  if (!kvs_query_histogram (busy, &histogram, NULL, error) ||
      !kvs_query_total (busy, KVS_PERCENTILES_PENDING, &total, NULL, error))
    return FALSE;
  vm->busy_count += total.count;
  vm->busy_total += total.total;
  vm->longest = total.count ? total.max : 0;
  for (guint bin = histogram.first_bin; bin < histogram.end_bin; bin++)
    for (guint bucket = 0; bucket < N_BUCKETS; bucket++)
      if (kvs_histogram_bin_start (bin) < get_bucket_end (bucket))
        vm->buckets[bucket] += histogram.counts[bin];
  for (guint i = 0; i < open->len; i++)
    vm->longest_open =
        MAX (vm->longest_open,
             (guint64) (interval->range.to - g_array_index (open, KvsVcpuState, i).since));
  return TRUE;
}

static gboolean
add_vm (Vm *vm, const KvsInterval *interval, const KvsQuery *of_all_vms, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_query_copy (of_all_vms);
  g_autoptr (GArray) budgets = NULL;

  g_clear_pointer (&query->owners, g_array_unref);
  query->owners = g_array_copy (vm->owners);
  if (!add_reasons (vm, query, error) || !(budgets = kvs_query_budgets (query, NULL, error)))
    return FALSE;
  for (guint i = 0; i < budgets->len; i++)
    {
      vm->guest += g_array_index (budgets, KvsBudget, i).guest;
      vm->preempted += g_array_index (budgets, KvsBudget, i).parts[KVS_PART_PREEMPTED];
    }
  query->no_idle = TRUE;
  return add_busy_exits (vm, interval, query, error);
}

gboolean
kvs_metrics_add (KvsMetrics *self, const KvsInterval *interval, const KvsQuery *query,
                 GError **error)
{
  const KvsTrace *trace = interval->trace;
  g_autoptr (GPtrArray) ended = g_ptr_array_new ();

  self->n_lost += interval->n_lost;
  self->shows_preemption |= kvs_trace_get_info (trace)->has_part[KVS_PART_PREEMPTED];
  for (GTreeNode *node = g_tree_node_first (self->vms); node; node = g_tree_node_next (node))
    {
      Vm *vm = g_tree_node_value (node);

      g_array_set_size (vm->owners, 0);
      vm->longest = vm->longest_open = 0;
    }
  for (guint owner = 0; kvs_interval_has_exits (interval) && owner < kvs_trace_count_vcpus (trace);
       owner++)
    if (kvs_query_has_owner (query, owner))
      kvs_query_list_add (&get_vm (self, trace, kvs_trace_get_owner (trace, owner)->pid)->owners,
                          (gint32) owner);
  for (GTreeNode *node = g_tree_node_first (self->vms); node; node = g_tree_node_next (node))
    {
      Vm *vm = g_tree_node_value (node);

      if (vm->owners->len == 0)
        g_ptr_array_add (ended, g_tree_node_key (node));
      else if (!add_vm (vm, interval, query, error))
        return FALSE;
    }
  for (guint i = 0; i < ended->len; i++)
    g_tree_remove (self->vms, ended->pdata[i]);
  return TRUE;
}

static void
append_seconds (GString *out, guint64 nanoseconds)
{
  g_string_append_printf (out, "%" PRIu64 ".%09" PRIu64, nanoseconds / NS_PER_SECOND,
                          nanoseconds % NS_PER_SECOND);
}

/* A name that has "_seconds" takes its @value in nanoseconds. */
static void
append_sample (GString *out, const char *name, const Vm *vm, const char *reason, guint64 value)
{
  g_string_append_printf (out, "%s{%s", name, vm->labels);
  if (reason)
    g_string_append_printf (out, ",reason=\"%s\"", reason);
  g_string_append (out, "} ");
  if (strstr (name, "_seconds"))
    append_seconds (out, value);
  else
    g_string_append_printf (out, "%" PRIu64, value);
  g_string_append_c (out, '\n');
}

static void
append_exit_counts (GString *out, const char *name, const Vm *vm)
{
  for (GTreeNode *node = g_tree_node_first (vm->reasons); node; node = g_tree_node_next (node))
    append_sample (out, name, vm, g_tree_node_key (node),
                   ((const Reason *) g_tree_node_value (node))->count);
}

static void
append_exit_times (GString *out, const char *name, const Vm *vm)
{
  for (GTreeNode *node = g_tree_node_first (vm->reasons); node; node = g_tree_node_next (node))
    append_sample (out, name, vm, g_tree_node_key (node),
                   ((const Reason *) g_tree_node_value (node))->total);
}

static void
append_histogram (GString *out, const char *name, const Vm *vm)
{
  for (guint bucket = 0; bucket < N_BUCKETS; bucket++)
    {
      g_string_append_printf (out, "%s_bucket{%s,le=\"", name, vm->labels);
      append_seconds (out, get_bucket_end (bucket) - 1);
      g_string_append_printf (out, "\"} %" PRIu64 "\n", vm->buckets[bucket]);
    }
  g_string_append_printf (out, "%s_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n%s_sum{%s} ", name,
                          vm->labels, vm->busy_count, name, vm->labels);
  append_seconds (out, vm->busy_total);
  g_string_append_printf (out, "\n%s_count{%s} %" PRIu64 "\n", name, vm->labels, vm->busy_count);
}

static const struct
{
  const char *name;
  const char *type;
  const char *help;
  void (*append) (GString *out, const char *name, const Vm *vm);
  gsize offset; /* Without @append, that of the value in a Vm. */
} families[] = {
  { .name = "kvmscope_exits_total",
    .type = "counter",
    .help = "Exits that were timed.",
    .append = append_exit_counts },
  { .name = "kvmscope_exit_seconds_total",
    .type = "counter",
    .help = "Time in exits, counted as they end.",
    .append = append_exit_times },
  { .name = "kvmscope_exit_duration_seconds",
    .type = "histogram",
    .help = "Durations of the exits that are not idle.",
    .append = append_histogram },
  { .name = "kvmscope_unpaired_exits_total",
    .type = "counter",
    .help = "Exits that could not be timed.",
    .offset = offsetof (Vm, n_unpaired) },
  { .name = "kvmscope_guest_seconds_total",
    .type = "counter",
    .help = "Time in the guest.",
    .offset = offsetof (Vm, guest) },
  { .name = "kvmscope_preempted_seconds_total",
    .type = "counter",
    .help = "Time within exits in which the host ran something else.",
    .offset = offsetof (Vm, preempted) },
  { .name = "kvmscope_longest_exit_seconds",
    .type = "gauge",
    .help = "The longest exit of the last interval that is not idle.",
    .offset = offsetof (Vm, longest) },
  { .name = "kvmscope_open_exit_seconds",
    .type = "gauge",
    .help = "The age of the oldest exit that has not ended and is not idle.",
    .offset = offsetof (Vm, longest_open) },
};

GString *
kvs_metrics_format (const KvsMetrics *self)
{
  GString *out = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (families); i++)
    {
      const char *name = families[i].name;

      if (families[i].offset == offsetof (Vm, preempted) && !self->shows_preemption)
        continue;
      g_string_append_printf (out, "# HELP %s %s\n# TYPE %s %s\n", name, families[i].help, name,
                              families[i].type);
      for (GTreeNode *node = g_tree_node_first (self->vms); node; node = g_tree_node_next (node))
        {
          const Vm *vm = g_tree_node_value (node);

          if (families[i].append)
            families[i].append (out, name, vm);
          else
            append_sample (out, name, vm, NULL, G_STRUCT_MEMBER (guint64, vm, families[i].offset));
        }
    }
  g_string_append_printf (out,
                          "# HELP kvmscope_lost_events_total Events that were lost, at least.\n"
                          "# TYPE kvmscope_lost_events_total counter\n"
                          "kvmscope_lost_events_total %" PRIu64 "\n",
                          self->n_lost);
  return out;
}
