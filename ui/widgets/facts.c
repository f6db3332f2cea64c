#include "ui/widgets/facts.h"

#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/widgets/style.h"

KvsFacts
kvs_facts_begin (AdwBin *place)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 2, "column-spacing", 10, NULL);

  adw_bin_set_child (place, GTK_WIDGET (grid));
  return (KvsFacts){ .grid = grid };
}

static GtkWidget *
create_label (const char *text, const char *css_class, gboolean wraps)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "yalign", 0.0f, "wrap", wraps,
                    "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", wraps, NULL);

  gtk_widget_add_css_class (label, css_class);
  if (wraps)
    kvs_label_keep_together (GTK_LABEL (label));
  return label;
}

GtkWidget *
kvs_fact_name_new (const char *text)
{
  g_autofree char *safe = kvs_text_for_display (text);

  return create_label (safe, "numeric", TRUE);
}

void
kvs_facts_add_widget (KvsFacts *facts, GtkWidget *widget)
{
  gtk_grid_attach (facts->grid, widget, 0, facts->n_rows++, 3, 1);
}

void
kvs_facts_add_heading (KvsFacts *facts, const char *text)
{
  GtkWidget *label = create_label (text, "heading", TRUE);

  gtk_widget_set_margin_top (label, 6);
  kvs_facts_add_widget (facts, label);
}

void
kvs_facts_add_paragraph (KvsFacts *facts, const char *text, const char *css_class)
{
  kvs_facts_add_widget (facts, create_label (text, css_class, TRUE));
}

void
kvs_facts_add (KvsFacts *facts, const char *title, char *value)
{
  g_autofree char *taken = value;
  GtkWidget *label;

  if (!taken)
    return;
  label = kvs_fact_name_new (taken);
  gtk_label_set_selectable (GTK_LABEL (label), TRUE);
  gtk_grid_attach (facts->grid, create_label (title, "dim-label", FALSE), 0, facts->n_rows, 1, 1);
  gtk_grid_attach (facts->grid, label, 1, facts->n_rows++, 2, 1);
}

void
kvs_facts_add_time (KvsFacts *facts, GtkWidget *name, const KvsTrace *trace, guint64 time,
                    guint64 whole)
{
  g_autofree char *duration = kvs_describe_duration (trace, time);
  g_autofree char *share = kvs_describe_share ((double) time / (double) MAX (whole, 1));
  GtkWidget *cells[] = { name, create_label (duration, "numeric", FALSE),
                         create_label (share, "dim-label", FALSE) };

  gtk_widget_set_hexpand (name, TRUE);
  gtk_widget_set_halign (cells[1], GTK_ALIGN_END);
  gtk_label_set_xalign (GTK_LABEL (cells[2]), 1);
  gtk_label_set_width_chars (GTK_LABEL (cells[2]), 5);
  for (int i = 0; i < 3; i++)
    gtk_grid_attach (facts->grid, cells[i], i, facts->n_rows, 1, 1);
  facts->n_rows++;
}
