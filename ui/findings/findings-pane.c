#include "ui/findings/findings-pane.h"

#include "base/text.h"
#include "ui/findings/evidence.h"
#include "ui/state/worker.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define KVS_TYPE_FINDINGS_PANE (kvs_findings_pane_get_type ())
G_DECLARE_FINAL_TYPE (KvsFindingsPane, kvs_findings_pane, KVS, FINDINGS_PANE, KvsTab)

struct _KvsFindingsPane
{
  KvsTab parent_instance;

  KvsWorker *worker;
  GtkBox *list;
  GPtrArray *rows; /* Those of the latest findings. The first @n_placed are in the list. */
  guint n_placed;
  guint tick;
  GHashTable *expanded; /* The titles of the rows that the user has opened. They are static. */
};

G_DEFINE_FINAL_TYPE (KvsFindingsPane, kvs_findings_pane, KVS_TYPE_TAB)

static GtkBox *
create_box (int spacing)
{
  return GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, spacing));
}

/* @css_class may be NULL. */
static GtkLabel *
add_text (GtkBox *box, const char *text, const char *css_class)
{
  g_autofree char *safe = kvs_text_for_display (text);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", safe, "xalign", 0.0f, "wrap", TRUE,
                                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, NULL);

  if (css_class)
    gtk_widget_add_css_class (label, css_class);
  kvs_label_keep_together (GTK_LABEL (label));
  gtk_box_append (box, label);
  return GTK_LABEL (label);
}

/* A hyphen at a line's end would read as part of the setting. */
static void
add_setting (GtkBox *box, const char *setting)
{
  GtkLabel *label = add_text (box, setting, "monospace");
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  gtk_label_set_attributes (label, attributes);
  gtk_label_set_selectable (label, TRUE);
}

static void
on_expanded (GtkExpander *expander, GParamSpec *spec, KvsFindingsPane *self)
{
  gpointer key = g_object_get_data (G_OBJECT (expander), "key");

  if (gtk_expander_get_expanded (expander))
    g_hash_table_add (self->expanded, key);
  else
    g_hash_table_remove (self->expanded, key);
}

/* The list is made anew whenever the view changes, so @key remembers what was open. */
static GtkWidget *
create_expander (KvsFindingsPane *self, const char *title, const char *key, GtkBox *child)
{
  GtkWidget *expander = g_object_new (GTK_TYPE_EXPANDER, "label", title, "child", child, "expanded",
                                      g_hash_table_contains (self->expanded, key), NULL);

  g_object_set_data (G_OBJECT (expander), "key", (gpointer) key);
  g_signal_connect (expander, "notify::expanded", G_CALLBACK (on_expanded), self);
  return expander;
}

static GtkBox *
create_advice (const KvsAdvice *advice)
{
  GtkBox *box = create_box (4);

  add_text (box, _ (advice->cause), NULL);
  for (const KvsRemedy *remedy = advice->remedies; remedy->place; remedy++)
    {
      add_text (box, _ (remedy->place), remedy->setting ? "dim-label" : NULL);
      if (remedy->setting)
        add_setting (box, remedy->setting);
    }
  if (advice->caveat)
    add_text (box, _ (advice->caveat), "warning");
  return box;
}

static void
on_title_clicked (GtkWidget *button, KvsTab *tab)
{
  kvs_show_evidence (GTK_WIDGET (tab), kvs_tab_get_state (tab),
                     g_object_get_data (G_OBJECT (button), "finding"));
}

static GtkWidget *
create_title (KvsFindingsPane *self, const KvsFinding *finding)
{
  KvsFinding *copy = g_memdup2 (finding, sizeof *finding);
  const gboolean is_problem = finding->severity == KVS_SEVERITY_PROBLEM;
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *icon =
      g_object_new (GTK_TYPE_IMAGE, "icon-name",
                    is_problem ? "dialog-warning-symbolic" : "dialog-information-symbolic",
                    "tooltip-text", kvs_severity_get_title (finding->severity), NULL);
  g_autofree char *label = g_strdup_printf ("%s: %s", kvs_severity_get_title (finding->severity),
                                            _ (finding->advice->title));
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", FALSE,
                                    "tooltip-text", _ ("Show the Evidence"), NULL);

  gtk_widget_add_css_class (icon, is_problem ? "error" : "dim-label");
  gtk_box_append (box, icon);
  add_text (box, _ (finding->advice->title), NULL);
  gtk_box_append (box, gtk_image_new_from_icon_name ("go-next-symbolic"));
  kvs_set_accessible_label (button, label);
  copy->evidence = NULL;
  g_object_set_data_full (G_OBJECT (button), "finding", copy, g_free);
  g_signal_connect (button, "clicked", G_CALLBACK (on_title_clicked), self);
  return button;
}

static GtkWidget *
create_row (KvsFindingsPane *self, const KvsFinding *finding)
{
  const KvsAdvice *advice = finding->advice;
  GtkBox *row = create_box (2);

  gtk_widget_set_name (GTK_WIDGET (row), advice->id);
  gtk_widget_add_css_class (GTK_WIDGET (row), "finding");
  gtk_box_append (row, create_title (self, finding));
  add_text (row, finding->evidence, NULL);
  gtk_box_append (
      row, create_expander (self, _ ("Cause and Remedy"), advice->title, create_advice (advice)));
  return GTK_WIDGET (row);
}

static GtkWidget *
create_unchecked (KvsFindingsPane *self, const GPtrArray *sentences)
{
  static const char title[] = N_ ("Not Checked");
  GtkBox *box = create_box (4);
  GtkWidget *expander = create_expander (self, _ (title), title, box);

  for (guint i = 0; i < sentences->len; i++)
    gtk_label_set_selectable (add_text (box, sentences->pdata[i], NULL), TRUE);
  gtk_widget_add_css_class (expander, "finding");
  return expander;
}

static gpointer
find_findings (gpointer query, KvsJob *job, GError **error)
{
  return kvs_query_findings (query, job, error);
}

/* GTK takes milliseconds to measure a wrapped label, so each frame replaces only one row. */
static gboolean
place_next_row (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  KvsFindingsPane *self = KVS_FINDINGS_PANE (widget);
  GtkWidget *previous = self->n_placed > 0 ? self->rows->pdata[self->n_placed - 1] : NULL;
  GtkWidget *row = self->rows->pdata[self->n_placed++], *outdated;

  gtk_box_insert_child_after (self->list, row, previous);
  if ((outdated = gtk_widget_get_next_sibling (row)))
    gtk_box_remove (self->list, outdated);
  if (self->n_placed < self->rows->len)
    return G_SOURCE_CONTINUE;
  while ((outdated = gtk_widget_get_next_sibling (row)))
    gtk_box_remove (self->list, outdated);
  self->tick = 0;
  return G_SOURCE_REMOVE;
}

static void
add_row (KvsFindingsPane *self, GtkWidget *row)
{
  g_ptr_array_add (self->rows, g_object_ref_sink (row));
}

static void
show_findings (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsFindingsPane *self = owner;
  const KvsFindings *findings = result;
  g_autofree char *summary =
      findings ? kvs_findings_summarize (findings) : g_strdup (error->message);
  GtkBox *verdict = create_box (0);

  g_ptr_array_set_size (self->rows, 0);
  self->n_placed = 0;
  gtk_widget_set_name (GTK_WIDGET (add_text (verdict, summary, "heading")), "verdict");
  add_row (self, GTK_WIDGET (verdict));
  for (guint i = 0; findings && i < findings->list->len; i++)
    add_row (self, create_row (self, findings->list->pdata[i]));
  if (findings && findings->unchecked->len > 0)
    add_row (self, create_unchecked (self, findings->unchecked));
  if (!self->tick)
    self->tick = gtk_widget_add_tick_callback (GTK_WIDGET (self), place_next_row, NULL, NULL);
}

static void
kvs_findings_pane_update (KvsTab *tab, KvsChange changes)
{
  static const KvsWork work = {
    .run = find_findings,
    .done = show_findings,
    .free_input = (GDestroyNotify) kvs_query_free,
    .free_result = (GDestroyNotify) kvs_findings_free,
  };

  if (changes & KVS_CHANGE_QUERY)
    kvs_worker_start (KVS_FINDINGS_PANE (tab)->worker, &work,
                      kvs_view_state_make_query (kvs_tab_get_state (tab)));
}

static void
kvs_findings_pane_dispose (GObject *object)
{
  g_clear_pointer (&KVS_FINDINGS_PANE (object)->worker, kvs_worker_free);
  G_OBJECT_CLASS (kvs_findings_pane_parent_class)->dispose (object);
}

static void
kvs_findings_pane_finalize (GObject *object)
{
  KvsFindingsPane *self = KVS_FINDINGS_PANE (object);

  g_ptr_array_unref (self->rows);
  g_hash_table_unref (self->expanded);
  G_OBJECT_CLASS (kvs_findings_pane_parent_class)->finalize (object);
}

static void
kvs_findings_pane_class_init (KvsFindingsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kvs_findings_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = kvs_findings_pane_finalize;
  KVS_TAB_CLASS (klass)->update = kvs_findings_pane_update;
}

static void
kvs_findings_pane_init (KvsFindingsPane *self)
{
  self->worker = kvs_worker_new (self);
  self->list = create_box (8);
  self->rows = g_ptr_array_new_with_free_func (g_object_unref);
  self->expanded = g_hash_table_new (NULL, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->list));
}

KvsTab *
kvs_findings_pane_new (KvsViewState *state)
{
  return g_object_new (KVS_TYPE_FINDINGS_PANE, "state", state, "name", "findings", NULL);
}
