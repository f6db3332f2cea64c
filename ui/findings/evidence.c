#include "ui/findings/evidence.h"

/* The view has this much of the evidence's length on either side of it. */
#define MARGIN_DIVISOR 20

static const char *
get_tab_name (KvsView view)
{
  switch (view)
    {
    case KVS_VIEW_CPUS:
    case KVS_VIEW_VCPUS:
      return "vcpus";
    case KVS_VIEW_PREEMPTORS:
      return "preemptors";
    case KVS_VIEW_WAKEUPS:
      return kvs_builtin_kinds[KVS_KIND_RESUME].name;
    default:
      return kvs_builtin_kinds[KVS_KIND_EXITS].name;
    }
}

void
kvs_show_evidence (GtkWidget *widget, KvsViewState *state, const KvsFinding *finding)
{
  const KvsRange range = finding->range;
  const gint64 margin = (range.to - range.from) / MARGIN_DIVISOR + 1;
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (state));

  kvs_query_narrow (filter, &finding->key);
  kvs_view_state_take_filter (state, filter);
  kvs_view_state_take_highlight (state, NULL);
  kvs_view_state_select_lanes (state, finding->owner, 1, FALSE);
  kvs_view_state_set_visible (state,
                              (KvsRange){ .from = range.from - margin, .to = range.to + margin });
  kvs_view_state_set_selection (state, NULL);
  gtk_widget_activate_action (widget, "view.show-tab", "s", get_tab_name (finding->view));
  if (finding->has_exit)
    kvs_view_state_set_span (state, &finding->exit);
}
