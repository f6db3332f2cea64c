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
remark (const KvsQuestion *question, KvsJob *job)
{
  return kvs_describe_missing_parts (question->query->trace);
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  question->ask = ask;
  question->remark = remark;
  question->query = kvs_view_state_make_query (kvs_tab_get_state (KVS_TAB (tab)));
  /* Idle time has a column of its own here. */
  question->query->no_idle = FALSE;
  return NULL;
}

/* Adds the parts from @first up to @end, and then what they leave of @whole in the colour @rest. */
static KvsBarPart *
add_bar_parts (KvsBarPart *parts, const KvsTable *table, guint row, const KvsPalette *palette,
               KvsPart first, KvsPart end, const char *whole, KvsShade rest)
{
  guint64 left = kvs_read_amount (table, row, whole);

  for (KvsPart part = first; part < end; part++)
    {
      const guint64 time = kvs_read_amount (table, row, kvs_part_get_column (part)->name);

      *parts++ = (KvsBarPart){ .color = palette->parts[part], .share = (double) time };
      left -= MIN (time, left);
    }
  *parts++ = (KvsBarPart){ .color = palette->shades[rest], .share = (double) left };
  return parts;
}

static guint
get_bar (const KvsTable *table, guint row, const KvsPalette *palette, KvsBarPart *parts)
{
  KvsBarPart *end = parts;
  double total = 1;

  end = add_bar_parts (end, table, row, palette, 0, KVS_N_EXIT_PARTS, "exit_ns", KVS_SHADE_OTHER);
  end = add_bar_parts (end, table, row, palette, 0, 0, "guest_ns", KVS_SHADE_GUEST);
  end = add_bar_parts (end, table, row, palette, KVS_PART_POLL, KVS_PART_RESUME + 1, "idle_ns",
                       KVS_SHADE_IDLE);
  for (const KvsBarPart *part = parts; part < end; part++)
    total += part->share;
  for (KvsBarPart *part = parts; part < end; part++)
    part->share /= total;
  return (guint) (end - parts);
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
    .first = "vcpu,vm,tid,exit_ns,guest_ns,idle_ns,resume_ns,poll_ns,preempted_ns,throttled_ns,"
             "irq_ns,migrations,top_reason,kvm_ns,vmm_ns,asleep_ns,wakeup_ns,sleep_ns,"
             "poll_success_pct",
    .optional =
        "vcpu,vm,pid,unpaired,kvm_ns,vmm_ns,preempted_ns,asleep_ns,wakeup_ns,poll_success_pct",
    .get_bar = get_bar,
    .bar_after = "tid",
    .bar_title = N_ ("Where the Time Went")
  };
  KvsTab *self = g_object_new (KVS_TYPE_VCPUS_TAB, "state", state, "name", "vcpus", "title",
                               _ ("vCPUs"), NULL);

  kvs_table_view_set_style (kvs_query_tab_get_view (self), &style);
  kvs_table_view_set_natural_order (kvs_query_tab_get_view (self), "exit_ns");
  kvs_query_tab_set_report (self, KVS_KIND_EXITS);
  for (KvsPart part = 0; part <= KVS_PART_RESUME; part++)
    if (kvs_trace_get_info (kvs_view_state_get_trace (state))->has_part[part])
      kvs_query_tab_add_tool (self, kvs_part_key_new (part));
  return self;
}
