#include "base/text.h"
#include "query/matcher.h"
#include "ui/analysis.h"
#include "ui/sidebar/causes.h"
#include "ui/sidebar/sidebar.h"
#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/widgets/facts.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MAX_PREEMPTORS 4
#define MAX_HANDLERS 6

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
  KvsTrace *trace;
  KvsSpanRef ref;
  KvsSpanDetails span;
  KvsFacts fact_rows; /* The exit's fields join them once they have been read. */
};

G_DEFINE_FINAL_TYPE (KvsExitPane, kvs_exit_pane, KVS_TYPE_TAB)

/* What it was */

static void
select_exit (KvsExitPane *self)
{
  KvsViewState *state = kvs_tab_get_state (KVS_TAB (self));
  KvsSpanRef exit;

  if (kvs_view_state_get_exit (state, &exit))
    kvs_view_state_set_span (state, &exit);
}

static void
add_holder (KvsExitPane *self, KvsFacts *facts, KvsSpanRef holder)
{
  g_autofree char *description = NULL, *text = NULL;
  KvsSpanDetails exit;
  GtkWidget *button;

  kvs_trace_get_details (self->trace, holder, &exit);
  description = kvs_describe_exit (self->trace, &exit);
  text = g_strdup_printf (_ ("In the exit %s"), description);
  button = g_object_new (GTK_TYPE_BUTTON, "child", kvs_fact_name_new (text), "tooltip-text",
                         _ ("Select This Exit"), NULL);
  gtk_widget_add_css_class (button, "link");
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (select_exit), self);
  kvs_facts_add_widget (facts, button);
}

static char *
describe_term (const KvsTerm *term)
{
  return term ? kvs_describe_term (term->description.name, term->description.label) : NULL;
}

static void
add_warnings (KvsFacts *facts, const KvsSpanDetails *span, gboolean is_exit)
{
  if (span->class->is_fatal)
    kvs_facts_add_paragraph (facts, _ ("An ending like this one usually stops the guest."),
                             "error");
  if (!span->is_timed)
    kvs_facts_add_paragraph (
        facts,
        is_exit ? _ ("The entry that ended this exit was not recorded, so its length is unknown.")
                : _ ("The trace does not show when this ended."),
        "warning");
  if (span->class->is_doubtful)
    kvs_facts_add_paragraph (facts,
                             _ ("Other events contradict the length of this exit. Events "
                                "are probably missing from the trace."),
                             "warning");
}

static void
show_facts (KvsExitPane *self, const KvsNames *names)
{
  const KvsSpanDetails *span = &self->span;
  const gboolean is_task = span->detail && span->detail->key.kind == KVS_KEY_TASK;
  KvsFacts *facts = &self->fact_rows;
  GString *place = g_string_new (NULL);
  KvsSpanRef holder;

  *facts = kvs_facts_begin (self->facts);
  add_warnings (facts, span, self->ref.kind == KVS_KIND_EXITS);
  if (self->ref.kind != KVS_KIND_EXITS && kvs_trace_find_holder (self->trace, self->ref, &holder))
    add_holder (self, facts, holder);
  else
    kvs_facts_add (facts, _ ("Reason"), g_strdup (span->reason->description.label));
  kvs_facts_add (facts, _ ("Handler"), describe_term (span->handler));
  if (is_task)
    kvs_facts_add (facts, _ ("Thread"), g_strdup_printf ("%d", (gint32) span->detail->key.value));
  else if (span->detail)
    kvs_facts_add (facts, _ ("Detail"),
                   kvs_describe_term (span->detail->description.name,
                                      kvs_names_get_label (names, span->detail)));
  kvs_facts_add (facts, _ ("Ending"), describe_term (span->ending));
  if (span->level != KVS_UNKNOWN && kvs_trace_get_info (self->trace)->has_nested_exits)
    kvs_facts_add (facts, _ ("Level"), g_strdup (kvs_level_get_name (span->level)));
  kvs_facts_add (facts, _ ("Start"), kvs_describe_time (self->trace, span->start));
  kvs_add_phrase (place, kvs_describe_lane (self->trace, self->ref.owner));
  if (span->cpu != KVS_UNKNOWN && !is_task)
    kvs_add_phrase (place, g_strdup_printf (_ ("host CPU %d"), span->cpu));
  kvs_facts_add (facts, _ ("Where"), g_string_free (place, FALSE));
  if (span->pc != KVS_ABSENT)
    {
      kvs_facts_add (facts, _ ("Address"), g_strdup_printf ("0x%" PRIx64, span->pc));
      kvs_facts_add (facts, _ ("Symbol"), kvs_names_get_symbol (names, span->pc));
    }
}

/* Where its time went */

/* The parts from @first up to @end add up to the span's length. */
static void
get_division (const KvsExitPane *self, KvsPart *first, KvsPart *end)
{
  const gboolean is_halt = self->ref.kind == KVS_KIND_EXITS && self->span.has_part[KVS_PART_RESUME];

  *first = is_halt ? KVS_PART_POLL : KVS_PART_KVM;
  *end = is_halt ? KVS_PART_RESUME + 1 : KVS_N_EXIT_PARTS;
}

static void
draw_parts (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const KvsExitPane *self = data;
  KvsPart first, end;
  double x = 0;

  get_division (self, &first, &end);
  for (KvsPart part = first; part < end; part++)
    {
      kvs_set_source_color (cr, kvs_get_current_palette ()->parts[part], 1);
      cairo_rectangle (cr, (int) x, 0, width, height);
      cairo_fill (cr);
      x += width * (double) self->span.parts[part] / (double) MAX (self->span.duration, 1);
    }
}

static void
add_time (KvsExitPane *self, KvsFacts *facts, GtkWidget *name, guint64 time)
{
  kvs_facts_add_time (facts, name, self->trace, time, self->span.duration);
}

/* A part that lies within those above it. */
static void
add_inner_part (KvsExitPane *self, KvsFacts *facts, KvsPart part, const char *title)
{
  GtkWidget *name;

  if (!self->span.has_part[part] || self->span.parts[part] == 0)
    return;
  name = kvs_fact_name_new (title);
  gtk_widget_set_margin_start (name, 16);
  add_time (self, facts, name, self->span.parts[part]);
}

static void
show_parts (KvsExitPane *self)
{
  const KvsSpanDetails *span = &self->span;
  KvsFacts facts = kvs_facts_begin (self->parts);
  KvsPart first, end;

  get_division (self, &first, &end);
  for (KvsPart part = first; part < end; part++)
    {
      if (!span->has_part[part])
        continue;
      if (facts.n_rows == 0)
        kvs_facts_add_heading (&facts, _ ("Where Its Time Went"));
      /* The first part is what the others leave, so it is known only if they all are. */
      if (part == first)
        {
          GtkWidget *bar = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", 12, "css-name",
                                         "partsbar", "overflow", GTK_OVERFLOW_HIDDEN,
                                         "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

          gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (bar), draw_parts, self, NULL);
          kvs_redraw_on_style_change (bar);
          kvs_facts_add_widget (&facts, bar);
        }
      add_time (self, &facts, kvs_part_key_new (part), span->parts[part]);
      if (part == KVS_PART_PREEMPTED)
        add_inner_part (self, &facts, KVS_PART_THROTTLED, _ ("of it throttled"));
    }
}

static void
show_advice (KvsExitPane *self)
{
  g_autofree char *missing = kvs_describe_missing_parts (self->trace);
  KvsFacts facts = kvs_facts_begin (self->advice);

  if (missing && self->span.is_timed && self->span.class->reason)
    kvs_facts_add_paragraph (&facts, missing, "dim-label");
}

/* What the host did meanwhile */

static void
add_handlers (KvsExitPane *self, KvsFacts *facts, const KvsStatistics *handlers)
{
  guint64 rest = handlers->total;

  kvs_facts_add_heading (facts, _ ("Host Handlers"));
  for (guint i = 0; i < MIN (handlers->groups->len, MAX_HANDLERS); i++)
    {
      const KvsGroup *group = handlers->groups->pdata[i];

      add_time (self, facts,
                kvs_fact_name_new (
                    kvs_trace_get_term (self->trace, group->key.handler)->description.name),
                group->total);
      rest -= group->total;
    }
  if (rest > 0)
    add_time (self, facts, kvs_fact_name_new (_ ("Others")), rest);
}

static char *
describe_preemptor (const KvsTrace *trace, gint32 tid)
{
  switch (tid)
    {
    case 0:
      return g_strdup (_ ("No task: it was idle"));
    case KVS_PREEMPTOR_THROTTLED:
      return g_strdup (_ ("No task: throttled"));
    case KVS_PREEMPTOR_UNKNOWN:
      return g_strdup (_ ("Not recorded"));
    default:
      return kvs_describe_task (trace, tid);
    }
}

static void
add_preemptors (KvsExitPane *self, KvsFacts *facts, const GArray *preemptors)
{
  const guint count = preemptors->len;

  kvs_facts_add_heading (facts, _ ("Who Held the CPU"));
  for (guint i = 0; i < MIN (count, MAX_PREEMPTORS); i++)
    {
      const KvsPreemptor *preemptor = &g_array_index (preemptors, KvsPreemptor, i);
      g_autofree char *name = describe_preemptor (self->trace, preemptor->tid);

      add_time (self, facts, kvs_fact_name_new (name), preemptor->total + preemptor->wakeup);
    }
  if (count > MAX_PREEMPTORS)
    {
      g_autofree char *text =
          g_strdup_printf (ngettext ("Show All %u Task", "Show All %u Tasks", count), count);
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", text, "has-frame", FALSE, NULL);

      gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button),
                                               "view.show-tab::preemptors");
      kvs_facts_add_widget (facts, button);
    }
  if (self->span.parts[KVS_PART_THROTTLED] > 0)
    kvs_facts_add_paragraph (facts,
                             _ ("While throttled, the vCPU could run and its CPU was idle, as "
                                "under a cgroup’s CPU quota."),
                             "dim-label");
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
  if (causes->preemptors && causes->preemptors->len > 0)
    add_preemptors (self, &facts, causes->preemptors);
  if (causes->handlers && causes->handlers->count > 0)
    add_handlers (self, &facts, causes->handlers);
}

static void
show_title (KvsExitPane *self)
{
  g_autofree char *description = kvs_describe_span (self->trace, self->ref.kind, &self->span);
  g_autofree char *title = NULL;
  KvsSpanDetails brief = self->span;

  brief.detail = NULL;
  title = kvs_describe_span (self->trace, self->ref.kind, &brief);
  gtk_label_set_text (self->title, title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->details),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  adw_bin_set_child (
      self->swatch, self->ref.kind == KVS_KIND_EXITS
                        ? kvs_shade_swatch_new (kvs_class_get_shade (self->span.class, self->trace))
                        : NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->swatch), self->ref.kind == KVS_KIND_EXITS);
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

  if (!(changes & (KVS_CHANGE_SPAN | KVS_CHANGE_FILTER)))
    return;
  gtk_widget_set_visible (self->details, has_span);
  gtk_widget_set_visible (self->placeholder, !has_span);
  if (!has_span)
    return;

  self->trace = kvs_view_state_get_trace (state);
  kvs_view_state_get_span (state, &self->ref);
  kvs_trace_get_details (self->trace, self->ref, &self->span);
  show_title (self);
  show_facts (self, kvs_view_state_get_filter (state)->names);
  show_parts (self);
  show_advice (self);
  adw_bin_set_child (self->causes, NULL);
  subject = g_new (Subject, 1);
  *subject = (Subject){ .trace = kvs_trace_ref (self->trace), .span = self->ref };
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
    }
  return KVS_TAB (self);
}
