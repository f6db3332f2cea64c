#include "ui/widgets/report-choice.h"

#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

static void
on_chosen (GtkDropDown *choice, GParamSpec *spec, KvsViewState *state)
{
  const KvsTrace *trace = kvs_view_state_get_trace (state);

  for (guint kind = 0, position = 0; kind < kvs_trace_count_kinds (trace); kind++)
    if (kvs_trace_has_report (trace, kind) && position++ == gtk_drop_down_get_selected (choice))
      kvs_view_state_set_report (state, kind);
}

static void
on_state_changed (KvsViewState *state, KvsChange changes, GtkDropDown *choice)
{
  guint position = 0;

  if (!(changes & KVS_CHANGE_REPORT))
    return;
  for (guint kind = 0; kind < kvs_view_state_get_report (state); kind++)
    position += kvs_trace_has_report (kvs_view_state_get_trace (state), kind);
  g_signal_handlers_block_by_func (choice, on_chosen, state);
  gtk_drop_down_set_selected (choice, position);
  g_signal_handlers_unblock_by_func (choice, on_chosen, state);
}

GtkWidget *
kvs_report_choice_new (KvsViewState *state)
{
  const KvsTrace *trace = kvs_view_state_get_trace (state);
  GtkStringList *titles = gtk_string_list_new (NULL);
  GtkWidget *choice;

  for (guint kind = 0; kind < kvs_trace_count_kinds (trace); kind++)
    if (kvs_trace_has_report (trace, kind))
      gtk_string_list_take (titles, kvs_text_for_display (kvs_get_report_title (trace, kind)));
  choice = gtk_drop_down_new (G_LIST_MODEL (titles), NULL);
  gtk_widget_set_visible (choice, g_list_model_get_n_items (G_LIST_MODEL (titles)) > 1);
  kvs_set_accessible_label (choice, _ ("Report"));
  g_signal_connect_object (choice, "notify::selected", G_CALLBACK (on_chosen), state, 0);
  g_signal_connect_object (state, "changed", G_CALLBACK (on_state_changed), choice, 0);
  on_state_changed (state, KVS_CHANGE_REPORT, GTK_DROP_DOWN (choice));
  return choice;
}
