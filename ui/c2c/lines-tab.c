#include "ui/c2c/lines-tab.h"

#include "analyses/c2c/summary.h"
#include "ui/c2c/line-pane.h"
#include "ui/c2c/request.h"
#include "ui/c2c/summary-grid.h"
#include "ui/state/worker.h"
#include "ui/widgets/files.h"
#include "ui/widgets/split.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

struct _KvsLinesTab
{
  KvsTab parent_instance;

  GtkLabel *headline;
  GtkPopover *summary_popover;
  GtkStack *pages;
  GtkWidget *tables;
  KvsTableView *lines;
  KvsTableView *offsets;
  AdwStatusPage *empty_page;
  KvsLinePane *pane;

  KvsLinesDocument *document;
  KvsWorker *worker;
  GSimpleActionGroup *actions; /* their states are the options */

  char *symfs; /* chosen, and not yet in use */
  char *kallsyms;

  KvsTable *summary;
  KvsTableView *exported; /* the table that had the focus last */
  guint32 line;           /* the user's choice, or KVS_NO_LINE to follow the first */
  gboolean opens_line;
  gboolean has_ranking; /* for the present range and options */
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE (KvsLinesTab, kvs_lines_tab, KVS_TYPE_TAB)

static const KvsTableStyle lines_style = { .first = "address,symbol,share_pct",
                                           .optional = "symbol",
                                           .meters = "share_pct",
                                           .keys = "address,pid,mode,object" };

static void
set_option (KvsLinesTab *self, const char *name, GVariant *value)
{
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name)), value);
}

/* Makes the menu show what is in use. */
static void
show_options (KvsLinesTab *self)
{
  const KvsLineQuery *query = self->document->query;

  set_option (self, "metric", g_variant_new_string (kvs_metric_get_name (query->metric)));
  set_option (self, "show-all", g_variant_new_boolean (query->show_all));
  set_option (self, "line-size", g_variant_new_uint32 (query->memory->line_size));
}

static void
fill_summary (KvsLinesTab *self)
{
  if (self->summary)
    gtk_popover_set_child (self->summary_popover, kvs_summary_grid_new (self->summary));
}

static void
show_empty_page (KvsLinesTab *self, const KvsRanking *ranking)
{
  KvsEmptyReason reason = kvs_summary_get_empty_reason (ranking);
  g_autofree char *text = kvs_summary_explain_empty (ranking);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  adw_status_page_set_icon_name (self->empty_page, reason == KVS_EMPTY_NO_CONTENTION
                                                       ? "emblem-ok-symbolic"
                                                       : "dialog-information-symbolic");
  adw_status_page_set_title (self->empty_page, reason == KVS_EMPTY_NO_CONTENTION
                                                   ? _ ("No Contention")
                                                   : _ ("No Lines to Show"));
  adw_status_page_set_description (self->empty_page, markup);
}

static void
show_ranking (KvsLinesTab *self, const KvsRanking *ranking)
{
  gboolean is_empty = ranking->n_contended_lines == 0 && kvs_table_get_n_rows (ranking->lines) == 0;
  g_autofree char *headline = kvs_summary_get_headline (ranking);

  g_clear_pointer (&self->summary, kvs_table_unref);
  self->summary = kvs_summary_new (ranking);
  if (gtk_widget_get_visible (GTK_WIDGET (self->summary_popover)))
    fill_summary (self);
  gtk_label_set_text (self->headline, headline);
  kvs_table_view_set_table (self->lines, ranking->lines,
                            _ ("No line has as much as 0.1% of the contention"));
  if (is_empty)
    show_empty_page (self, ranking);
  gtk_stack_set_visible_child (self->pages,
                               is_empty ? GTK_WIDGET (self->empty_page) : self->tables);
  gtk_widget_set_visible (GTK_WIDGET (self->pane), !is_empty);
}

static void start_request (KvsLinesTab *self);

static void
on_result (gpointer owner, gpointer input, gpointer output, const GError *error)
{
  KvsLinesTab *self = owner;
  const KvsLinesRequest *request = input;
  KvsLinesResult *result = output;

  g_clear_pointer (&self->symfs, g_free);
  g_clear_pointer (&self->kallsyms, g_free);
  if (!result)
    {
      /* Only a new line size or new symbols can fail; go on without them. */
      kvs_show_toast (GTK_WIDGET (self), error->message);
      show_options (self);
      start_request (self);
      return;
    }

  self->is_filling = TRUE;
  if (request->query->memory != self->document->query->memory)
    {
      /* The lines have new numbers, so no old row may stay to be chosen. */
      self->line = KVS_NO_LINE;
      kvs_table_view_set_message (self->lines, "");
    }
  if (kvs_lines_document_update (self->document, request->query, result->contention,
                                 result->chosen))
    kvs_view_state_repaint (kvs_tab_get_state (KVS_TAB (self)));
  if (result->ranking)
    show_ranking (self, result->ranking);
  self->has_ranking = TRUE;

  int row = result->details ? kvs_ranking_find_row (kvs_table_view_get_table (self->lines),
                                                    result->details->line)
                            : -1;

  if (row != kvs_table_view_get_chosen_row (self->lines))
    kvs_table_view_choose_row (self->lines, row);
  kvs_line_pane_take_line (self->pane, g_steal_pointer (&result->details), result->problems);
  self->is_filling = FALSE;
}

static gpointer
run_request (gpointer request, KvsJob *job, GError **error)
{
  return kvs_lines_result_new (request, job, error);
}

static const KvsWork work = { .run = run_request,
                              .done = on_result,
                              .free_input = (GDestroyNotify) kvs_lines_request_free,
                              .free_result = (GDestroyNotify) kvs_lines_result_free };

static KvsLineQuery *
make_query (KvsLinesTab *self)
{
  KvsLineQuery *query =
      kvs_line_query_new (self->document->query->memory, self->document->query->symbols);
  g_autoptr (KvsQuery) filter = kvs_view_state_make_query (kvs_tab_get_state (KVS_TAB (self)));
  g_autoptr (GVariant) metric =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "metric");
  g_autoptr (GVariant) show_all =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "show-all");

  kvs_line_query_set_filter (query, filter);
  kvs_metric_parse (g_variant_get_string (metric, NULL), &query->metric);
  query->show_all = g_variant_get_boolean (show_all);
  return query;
}

static void
start_request (KvsLinesTab *self)
{
  g_autoptr (GVariant) line_size =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "line-size");
  KvsLinesRequest request = {
    .query = make_query (self),
    .line_size = g_variant_get_uint32 (line_size),
    .symfs = g_strdup (self->symfs),
    .kallsyms = g_strdup (self->kallsyms),
    .line = self->line,
    .opens_line = self->opens_line,
    .keeps_ranking = self->has_ranking,
    .contention = kvs_contention_ref (self->document->contention),
    .chosen = self->document->chosen ? kvs_contention_ref (self->document->chosen) : NULL,
  };

  kvs_worker_start (self->worker, &work, g_memdup2 (&request, sizeof request));
}

static void
rank_again (KvsLinesTab *self)
{
  self->has_ranking = FALSE;
  start_request (self);
}

static void
on_row_chosen (KvsLinesTab *self)
{
  if (self->is_filling || !self->worker)
    return;

  int row = kvs_table_view_get_chosen_row (self->lines);

  self->opens_line = row >= 0;
  self->line =
      row < 0 ? KVS_NO_LINE : kvs_ranking_get_line (kvs_table_view_get_table (self->lines), row);
  start_request (self);
}

static void
on_option_changed (GSimpleAction *action, GVariant *value, gpointer self)
{
  g_simple_action_set_state (action, value);
  rank_again (self);
}

static void
on_path_chosen (gpointer self, const char *path, gpointer member)
{
  g_free (*(char **) member);
  *(char **) member = g_strdup (path);
  rank_again (self);
}

static void
choose_symfs (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_choose_file (
      self, &(KvsFileQuestion){ .title = _ ("Choose a Copy of the Recorded Machine’s Root Folder"),
                                .chosen = on_path_chosen,
                                .data = &KVS_LINES_TAB (self)->symfs,
                                .is_folder = TRUE });
}

static void
choose_kallsyms (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  kvs_choose_file (self, &(KvsFileQuestion){
                             .title = _ ("Choose a Copy of the Recorded Machine’s /proc/kallsyms"),
                             .chosen = on_path_chosen,
                             .data = &KVS_LINES_TAB (self)->kallsyms });
}

static void
kvs_lines_tab_update (KvsTab *tab, KvsChange changes)
{
  if (changes & KVS_CHANGE_QUERY)
    rank_again (KVS_LINES_TAB (tab));
}

static gboolean
kvs_lines_tab_get_export (KvsTab *tab, KvsExport *export)
{
  KvsLinesTab *self = KVS_LINES_TAB (tab);

  return kvs_export_init_for_table (export, kvs_table_view_get_table (self->exported)) ||
         kvs_export_init_for_table (export, kvs_table_view_get_table (self->lines));
}

static void
on_table_entered (GtkEventController *focus, KvsLinesTab *self)
{
  self->exported = KVS_TABLE_VIEW (gtk_event_controller_get_widget (focus));
}

static void
kvs_lines_tab_dispose (GObject *object)
{
  KvsLinesTab *self = KVS_LINES_TAB (object);

  g_clear_pointer (&self->worker, kvs_worker_free);

  g_clear_object (&self->actions);
  g_clear_pointer (&self->symfs, g_free);
  g_clear_pointer (&self->kallsyms, g_free);
  g_clear_pointer (&self->summary, kvs_table_unref);
  G_OBJECT_CLASS (kvs_lines_tab_parent_class)->dispose (object);
}

static void
kvs_lines_tab_class_init (KvsLinesTabClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_lines_tab_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_lines_tab_update;
  KVS_TAB_CLASS (klass)->get_export = kvs_lines_tab_get_export;
  g_type_ensure (KVS_TYPE_SPLIT);
  g_type_ensure (KVS_TYPE_TABLE_VIEW);
  g_type_ensure (KVS_TYPE_LINE_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "c2c/lines-tab.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, headline);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, summary_popover);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, pages);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, tables);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, lines);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, offsets);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, empty_page);
  gtk_widget_class_bind_template_child (widget_class, KvsLinesTab, pane);
  gtk_widget_class_bind_template_callback (widget_class, fill_summary);
  gtk_widget_class_bind_template_callback (widget_class, on_row_chosen);
}

static void
kvs_lines_tab_init (KvsLinesTab *self)
{
  static const GActionEntry entries[] = {
    { .name = "metric",
      .parameter_type = "s",
      .state = "'total'",
      .change_state = on_option_changed },
    { .name = "show-all", .state = "false", .change_state = on_option_changed },
    { .name = "line-size",
      .parameter_type = "u",
      .state = "uint32 64",
      .change_state = on_option_changed },
    { .name = "choose-symfs", .activate = choose_symfs },
    { .name = "choose-kallsyms", .activate = choose_kallsyms },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->worker = kvs_worker_new (self);
  self->line = KVS_NO_LINE;
  self->opens_line = TRUE;
  self->exported = self->lines;
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "lines", G_ACTION_GROUP (self->actions));
  kvs_table_view_set_style (self->lines, &lines_style);
  kvs_table_view_set_natural_order (self->lines, "share_pct");
  kvs_line_pane_use_offsets_view (self->pane, self->offsets);
  g_signal_connect (kvs_add_controller (self->lines, gtk_event_controller_focus_new ()), "enter",
                    G_CALLBACK (on_table_entered), self);
  g_signal_connect (kvs_add_controller (self->offsets, gtk_event_controller_focus_new ()), "enter",
                    G_CALLBACK (on_table_entered), self);
}

KvsTab *
kvs_lines_tab_new (KvsViewState *state, KvsLinesDocument *document)
{
  KvsLinesTab *self = g_object_new (KVS_TYPE_LINES_TAB, "state", state, "name", "cache-lines",
                                    "title", _ ("Cache Lines"), NULL);

  self->document = document;
  show_options (self);
  return KVS_TAB (self);
}
