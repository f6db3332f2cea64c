#include "ui/analysis.h"
#include "ui/sidebar/sidebar.h"
#include "ui/sidebar/span-facts.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define KVS_TYPE_EXIT_PANE (kvs_exit_pane_get_type ())
G_DECLARE_FINAL_TYPE (KvsExitPane, kvs_exit_pane, KVS, EXIT_PANE, KvsTab)

struct _KvsExitPane
{
  KvsTab parent_instance;

  GtkWidget *placeholder;
  GtkWidget *details;
  AdwBin *swatch;
  GtkLabel *title;
  AdwBin *facts;
  AdwBin *parts;
  AdwBin *causes;
  AdwBin *advice;

  KvsWorker *worker;
  KvsSelectedSpan span;
  KvsFacts fact_rows; /* The exit's fields join them once they have been read. */
};

G_DEFINE_FINAL_TYPE (KvsExitPane, kvs_exit_pane, KVS_TYPE_TAB)

static void
show_advice (KvsExitPane *self)
{
  g_autofree char *missing = kvs_describe_missing_parts (self->span.trace);
  KvsFacts facts = kvs_facts_begin (self->advice);

  if (missing && self->span.details.is_timed && self->span.details.class->reason)
    kvs_facts_add_paragraph (&facts, missing, "dim-label");
}

typedef struct
{
  KvsTrace *trace;
  KvsSpanRef span;
} Subject;

static void
subject_free (gpointer subject)
{
  kvs_trace_unref (((Subject *) subject)->trace);
  g_free (subject);
}

static gpointer
find_causes (gpointer input, KvsJob *job, GError **error)
{
  const Subject *subject = input;

  return kvs_causes_find (subject->trace, subject->span, job);
}

static void
show_causes (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsExitPane *self = owner;
  const KvsCauses *causes = result;
  KvsFacts facts = kvs_facts_begin (self->causes);
  guint n_fields = 0;
  const KvsExplanationRow *fields =
      causes->fields ? kvs_explanation_get_rows (causes->fields, &n_fields) : NULL;

  for (guint i = 0; i < n_fields; i++)
    kvs_facts_add (&self->fact_rows, fields[i].title, g_strdup (fields[i].text));
  if (causes->fields_error)
    kvs_facts_add (&self->fact_rows, _ ("Fields"), g_strdup (causes->fields_error->message));
  kvs_add_host_causes (&facts, &self->span, causes);
  kvs_add_related_interrupts (&facts, &self->span);
}

static void
show_title (KvsExitPane *self)
{
  g_autofree char *description =
      kvs_describe_span (self->span.trace, self->span.ref.kind, &self->span.details);
  g_autofree char *title = NULL;
  KvsSpanDetails brief = self->span.details;

  brief.detail = NULL;
  title = kvs_describe_span (self->span.trace, self->span.ref.kind, &brief);
  gtk_label_set_text (self->title, title);
  kvs_label_keep_together (self->title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->details),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  adw_bin_set_child (self->swatch, self->span.ref.kind == KVS_KIND_EXITS
                                       ? kvs_shade_swatch_new (kvs_class_get_shade (
                                             self->span.details.class, self->span.trace))
                                       : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->swatch), self->span.ref.kind == KVS_KIND_EXITS);
}

static void
kvs_exit_pane_update (KvsTab *tab, KvsChange changes)
{
  static const KvsWork work = {
    .run = find_causes,
    .done = show_causes,
    .free_input = subject_free,
    .free_result = (GDestroyNotify) kvs_causes_free,
  };
  KvsExitPane *self = KVS_EXIT_PANE (tab);
  KvsViewState *state = kvs_tab_get_state (tab);
  const gboolean has_span = kvs_view_state_get_span (state, NULL);
  Subject *subject;
  KvsFacts parts;

  if (!(changes & (KVS_CHANGE_SPAN | KVS_CHANGE_FILTER)))
    return;
  gtk_widget_set_visible (self->details, has_span);
  gtk_widget_set_visible (self->placeholder, !has_span);
  if (!has_span)
    return;

  self->span.state = state;
  self->span.trace = kvs_view_state_get_trace (state);
  kvs_view_state_get_span (state, &self->span.ref);
  kvs_trace_get_details (self->span.trace, self->span.ref, &self->span.details);
  show_title (self);
  self->fact_rows = kvs_facts_begin (self->facts);
  kvs_add_span_facts (&self->fact_rows, &self->span);
  parts = kvs_facts_begin (self->parts);
  kvs_add_span_parts (&parts, &self->span);
  show_advice (self);
  adw_bin_set_child (self->causes, NULL);
  subject = g_new (Subject, 1);
  *subject = (Subject){ .trace = kvs_trace_ref (self->span.trace), .span = self->span.ref };
  kvs_worker_start (self->worker, &work, subject);
}

static void
kvs_exit_pane_dispose (GObject *object)
{
  g_clear_pointer (&KVS_EXIT_PANE (object)->worker, kvs_worker_free);
  G_OBJECT_CLASS (kvs_exit_pane_parent_class)->dispose (object);
}

static void
kvs_exit_pane_class_init (KvsExitPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_exit_pane_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_exit_pane_update;
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "sidebar/exit-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, placeholder);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, details);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, swatch);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, title);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, facts);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, parts);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, causes);
  gtk_widget_class_bind_template_child (widget_class, KvsExitPane, advice);
}

static void
kvs_exit_pane_init (KvsExitPane *self)
{
  self->worker = kvs_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}

KvsTab *
kvs_exit_pane_new (KvsDocument *document, KvsViewState *state)
{
  KvsExitPane *self = g_object_new (KVS_TYPE_EXIT_PANE, "state", state, NULL);

  for (guint i = 0; i < document->analysis_results->len; i++)
    {
      const KvsAnalysisResult *result =
          &g_array_index (document->analysis_results, KvsAnalysisResult, i);

      if (kvs_analysis_for_result (result)->create_details)
        gtk_box_append (GTK_BOX (self->details),
                        kvs_analysis_for_result (result)->create_details (result->data, state));
      if (kvs_analysis_for_result (result)->create_summary)
        gtk_box_append (GTK_BOX (self->placeholder),
                        kvs_analysis_for_result (result)->create_summary (result->data, state));
    }
  return KVS_TAB (self);
}
