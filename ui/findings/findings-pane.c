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
  GArray *shown;        /* A copy of each KvsFinding, without its evidence. */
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

static GtkWidget *
create_title (const KvsFinding *finding, guint index)
{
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
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "findings.show");
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "u", index);
  return button;
}

static GtkWidget *
create_row (KvsFindingsPane *self, const KvsFinding *finding, guint index)
{
  const KvsAdvice *advice = finding->advice;
  GtkBox *row = create_box (2);

  gtk_widget_set_name (GTK_WIDGET (row), advice->id);
  gtk_widget_add_css_class (GTK_WIDGET (row), "finding");
  gtk_box_append (row, create_title (finding, index));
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

static void
show_findings (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsFindingsPane *self = owner;
  const KvsFindings *findings = result;
  g_autofree char *summary =
      findings ? kvs_findings_summarize (findings) : g_strdup (error->message);
  GtkBox *list = create_box (8);

  g_array_set_size (self->shown, 0);
  gtk_widget_set_name (GTK_WIDGET (add_text (list, summary, "heading")), "verdict");
  for (guint i = 0; findings && i < findings->list->len; i++)
    {
      KvsFinding copy = *(const KvsFinding *) findings->list->pdata[i];

      gtk_box_append (list, create_row (self, &copy, i));
      copy.evidence = NULL;
      g_array_append_val (self->shown, copy);
    }
  if (findings && findings->unchecked->len > 0)
    gtk_box_append (list, create_unchecked (self, findings->unchecked));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (list));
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
on_show (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const GArray *shown = KVS_FINDINGS_PANE (widget)->shown;

  kvs_show_evidence (widget, kvs_tab_get_state (KVS_TAB (widget)),
                     &g_array_index (shown, KvsFinding, g_variant_get_uint32 (parameter)));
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

  g_array_unref (self->shown);
  g_hash_table_unref (self->expanded);
  G_OBJECT_CLASS (kvs_findings_pane_parent_class)->finalize (object);
}

static void
kvs_findings_pane_class_init (KvsFindingsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kvs_findings_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = kvs_findings_pane_finalize;
  KVS_TAB_CLASS (klass)->update = kvs_findings_pane_update;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "findings.show", "u", on_show);
}

static void
kvs_findings_pane_init (KvsFindingsPane *self)
{
  self->worker = kvs_worker_new (self);
  self->shown = g_array_new (FALSE, FALSE, sizeof (KvsFinding));
  self->expanded = g_hash_table_new (NULL, NULL);
}

KvsTab *
kvs_findings_pane_new (KvsViewState *state)
{
  return g_object_new (KVS_TYPE_FINDINGS_PANE, "state", state, "name", "findings", NULL);
}
