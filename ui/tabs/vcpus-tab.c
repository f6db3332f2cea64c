#include "output/tables.h"
#include "ui/state/describe.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"

#include <glib/gi18n.h>

#define KVS_TYPE_VCPUS_TAB (kvs_vcpus_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsVcpusTab, kvs_vcpus_tab, KVS, VCPUS_TAB, KvsQueryTab)

struct _KvsVcpusTab
{
  KvsQueryTab parent_instance;
};

G_DEFINE_FINAL_TYPE (KvsVcpusTab, kvs_vcpus_tab, KVS_TYPE_QUERY_TAB)

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_budgets (question->query, job, error);
}

/* What to record for the parts that are empty. */
static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  return kvs_describe_missing_parts (question->query->trace);
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  question->ask = ask;
  question->summarize = summarize;
  question->query = kvs_view_state_make_query (kvs_tab_get_state (KVS_TAB (tab)));
  /* Idle time has a column of its own here. */
  question->query->no_idle = FALSE;
  return NULL;
}

static guint
get_bar (const KvsTable *table, guint row, const KvsPalette *palette, KvsBarPart *parts)
{
  static const char *const columns[KVS_N_EXIT_PARTS] = { "kvm_ns", "vmm_ns", "preempted_ns",
                                                         "asleep_ns", "wakeup_ns" };
  double exits = (double) kvs_read_amount (table, row, "exit_ns");
  double guest = (double) kvs_read_amount (table, row, "guest_ns");
  double idle = (double) kvs_read_amount (table, row, "idle_ns");
  double total = MAX (exits + guest + idle, 1);
  guint n_parts = 0;

  for (KvsPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    {
      double time = (double) kvs_read_amount (table, row, columns[part]);

      parts[n_parts++] = (KvsBarPart){ palette->parts[part], time / total };
      exits -= time;
    }
  parts[n_parts++] = (KvsBarPart){ palette->shades[KVS_SHADE_OTHER], exits / total };
  parts[n_parts++] = (KvsBarPart){ palette->shades[KVS_SHADE_GUEST], guest / total };
  parts[n_parts++] = (KvsBarPart){ palette->shades[KVS_SHADE_IDLE], idle / total };
  return n_parts;
}

static void
show_exits_of_lane (KvsQueryTab *tab, const KvsLink *link)
{
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (tab));

  kvs_view_state_select_lanes (state, (guint) link->key.owner, 1, FALSE);
  kvs_view_state_take_highlight (state, NULL);
  gtk_widget_activate_action (GTK_WIDGET (tab), "view.show-tab", "s", "vmexit");
}

static void
kvs_vcpus_tab_class_init (KvsVcpusTabClass *klass)
{
  KVS_QUERY_TAB_CLASS (klass)->highlights = TRUE;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
  KVS_QUERY_TAB_CLASS (klass)->row_activated = show_exits_of_lane;
}

static void
kvs_vcpus_tab_init (KvsVcpusTab *self)
{
}

KvsTab *
kvs_vcpus_tab_new (KvsViewState *state)
{
  static const KvsTableStyle style = {
    .keys = "pid,tid,vcpu",
    .first = "vcpu,vm,tid,exit_ns,top_reason,guest_ns,idle_ns,kvm_ns,vmm_ns,"
             "preempted_ns,asleep_ns,wakeup_ns",
    .optional = "vcpu,vm,pid,unpaired",
    .get_bar = get_bar,
    .bar_after = "tid",
    .bar_title = N_ ("Where the Time Went")
  };
  KvsTab *self = g_object_new (KVS_TYPE_VCPUS_TAB, "state", state, "name", "vcpus", "title",
                               _ ("vCPUs"), NULL);

  kvs_table_view_set_style (kvs_query_tab_get_view (self), &style);
  kvs_table_view_set_natural_order (kvs_query_tab_get_view (self), "exit_ns");
  for (KvsPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    if (kvs_trace_get_info (kvs_view_state_get_trace (state))->has_part[part])
      kvs_query_tab_add_tool (self, kvs_part_key_new (part));
  return self;
}
