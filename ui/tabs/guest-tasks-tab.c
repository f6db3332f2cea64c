#include "ui/state/describe.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"

#include <glib/gi18n.h>

#define KVS_TYPE_GUEST_TASKS_TAB (kvs_guest_tasks_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsGuestTasksTab, kvs_guest_tasks_tab, KVS, GUEST_TASKS_TAB, KvsQueryTab)

struct _KvsGuestTasksTab
{
  KvsQueryTab parent_instance;
};

G_DEFINE_FINAL_TYPE (KvsGuestTasksTab, kvs_guest_tasks_tab, KVS_TYPE_QUERY_TAB)

static KvsTable *
ask (const KvsQuestion *question, KvsJob *job, GError **error)
{
  return kvs_tabulate_guest_tasks (question->query, job, error);
}

static char *
summarize (const KvsQuestion *question, const KvsTable *table, KvsJob *job)
{
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    if (((const KvsLink *) kvs_table_get_row_data (table, row))->key.guest_task == 0)
      return g_strdup (_ ("No guest’s trace covers the row without a name"));
  return NULL;
}

static const char *
make_question (KvsQueryTab *tab, KvsQuestion *question)
{
  question->ask = ask;
  question->summarize = summarize;
  question->query = kvs_view_state_make_query (kvs_tab_get_state (KVS_TAB (tab)));
  /* No task is charged with an idle exit anyway. */
  question->query->no_idle = FALSE;
  return NULL;
}

/* The whole bar is the time for which the guest believes that the task ran. */
static guint
get_bar (const KvsTable *table, guint row, const KvsPalette *palette, KvsBarPart *parts)
{
  const double guest = (double) kvs_read_amount (table, row, "guest_ns"),
               exits = (double) kvs_read_amount (table, row, "exit_ns"),
               preempted = (double) kvs_read_amount (table, row, "preempted_ns"),
               believed = MAX (guest + exits, 1);

  parts[0] =
      (KvsBarPart){ .color = palette->parts[KVS_PART_PREEMPTED], .share = preempted / believed };
  parts[1] = (KvsBarPart){ .color = palette->shades[KVS_SHADE_OTHER],
                           .share = (exits - preempted) / believed };
  parts[2] = (KvsBarPart){ .color = palette->shades[KVS_SHADE_GUEST], .share = guest / believed };
  return 3;
}

static void
show_exits_of_task (KvsQueryTab *tab, const KvsLink *link)
{
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (tab));
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (state));

  kvs_query_narrow (filter, &link->key);
  kvs_view_state_take_filter (state, filter);
  kvs_view_state_take_highlight (state, NULL);
  gtk_widget_activate_action (GTK_WIDGET (tab), "view.show-tab", "s", "vmexit");
}

static void
kvs_guest_tasks_tab_class_init (KvsGuestTasksTabClass *klass)
{
  KVS_QUERY_TAB_CLASS (klass)->highlights = TRUE;
  KVS_QUERY_TAB_CLASS (klass)->make_question = make_question;
  KVS_QUERY_TAB_CLASS (klass)->row_activated = show_exits_of_task;
}

static void
kvs_guest_tasks_tab_init (KvsGuestTasksTab *self)
{
}

KvsTab *
kvs_guest_tasks_tab_new (KvsViewState *state)
{
  static const KvsTableStyle style = {
    .first =
        "guest_comm,guest_tid,guest_ns,exit_ns,preempted_ns,stolen_pct,samples,max_ns,top_reason",
    .optional = "preempted_ns",
    .keys = "vm,guest_tid",
    .links = "max_ns",
    .get_bar = get_bar,
    .bar_after = "guest_tid",
    .bar_title = N_ ("What the Guest Believes It Ran"),
  };
  KvsTab *self = g_object_new (KVS_TYPE_GUEST_TASKS_TAB, "state", state, "name", "tasks", "title",
                               _ ("Guest Tasks"), NULL);

  kvs_table_view_set_style (kvs_query_tab_get_view (self), &style);
  kvs_table_view_set_natural_order (kvs_query_tab_get_view (self), "exit_ns");
  kvs_query_tab_set_report (self, KVS_KIND_EXITS);
  kvs_query_tab_add_tool (self, kvs_part_key_new (KVS_PART_PREEMPTED));
  kvs_query_tab_add_tool (self, kvs_shade_key_new (KVS_SHADE_OTHER, _ ("Otherwise in exits")));
  kvs_query_tab_add_tool (self, kvs_shade_key_new (KVS_SHADE_GUEST, _ ("Really ran")));
  return self;
}
