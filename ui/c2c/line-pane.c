#include "ui/c2c/line-pane.h"

#include "ui/c2c/byte-picture.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

struct _KvsLinePane
{
  AdwBin parent_instance;

  GtkWidget *content;
  GtkLabel *verdict;
  GtkLabel *title;
  KvsBytePicture *picture;
  GtkBox *reason_box;
  GtkLabel *reasons[KVS_SHARING_BOTH]; /* by cause */
  GtkWidget *problem_expander;
  GtkLabel *problems;

  KvsTableView *offsets;
  KvsLineDetails *details;
};

G_DEFINE_FINAL_TYPE (KvsLinePane, kvs_line_pane, ADW_TYPE_BIN)

static const KvsOffsetRow *
get_row (const KvsTable *table, guint row)
{
  return kvs_table_get_row_data (table, row);
}

static gboolean
get_swatch (const KvsTable *table, guint row, const KvsPalette *palette, KvsColor *color)
{
  *color = palette->shades[kvs_sharing_get_shade (get_row (table, row)->sharing)];
  return TRUE;
}

static const KvsTableStyle offsets_style = {
  .first =
      "offset,share_pct,local_hitm,remote_hitm,peer,loads,stores,locked,symbol,source,threads,cpus",
  .optional = "remote_hitm,locked,source,data_symbol,cpus,nodes",
  .meters = "share_pct",
  .keys = "address,pid,offset,code_address",
  .get_swatch = get_swatch,
};

static void
mark_chosen_offset (KvsLinePane *self)
{
  int row = kvs_table_view_get_chosen_row (self->offsets);

  kvs_byte_picture_mark_offset (
      self->picture,
      row < 0 ? -1 : (int) get_row (kvs_table_view_get_table (self->offsets), row)->offset);
}

static void
on_offset_clicked (KvsLinePane *self, guint offset)
{
  const KvsTable *table = kvs_table_view_get_table (self->offsets);
  int row = table ? (int) kvs_table_get_n_rows (table) : 0, found = -1;

  while (row-- > 0)
    if (get_row (table, row)->offset == offset)
      found = row;
  kvs_table_view_choose_row (self->offsets, found);
}

static void
show_reason (KvsLinePane *self, KvsSharing cause)
{
  g_autofree char *text = kvs_usage_explain (self->details->usage, cause);

  gtk_label_set_text (self->reasons[cause], text ? text : "");
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->reasons[cause])), text != NULL);
}

void
kvs_line_pane_take_line (KvsLinePane *self, KvsLineDetails *details, GStrv problems)
{
  g_clear_pointer (&self->details, kvs_line_details_free);
  self->details = details;
  kvs_byte_picture_set_line (self->picture, details);
  gtk_widget_set_visible (self->content, details != NULL);
  if (!details)
    {
      kvs_table_view_set_message (self->offsets, _ ("Choose a line to see its offsets"));
      return;
    }

  g_autofree char *title = kvs_line_details_get_title (details);
  g_autofree char *problems_text = g_strjoinv ("\n", problems);

  gtk_label_set_text (self->verdict, kvs_usage_get_title (details->usage));
  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->problems, problems_text);
  gtk_widget_set_visible (self->problem_expander, problems[0] != NULL);
  for (KvsSharing cause = KVS_SHARING_UNKNOWN; cause < KVS_SHARING_BOTH; cause++)
    show_reason (self, cause);
  kvs_table_view_set_table (self->offsets, details->offsets, _ ("No stores or contended loads"));
  mark_chosen_offset (self);
}

void
kvs_line_pane_use_offsets_view (KvsLinePane *self, KvsTableView *view)
{
  self->offsets = view;
  kvs_table_view_set_style (view, &offsets_style);
  kvs_table_view_set_natural_order (view, "offset");
  g_signal_connect_object (view, "row-chosen", G_CALLBACK (mark_chosen_offset), self,
                           G_CONNECT_SWAPPED);
}

static void
kvs_line_pane_finalize (GObject *object)
{
  g_clear_pointer (&KVS_LINE_PANE (object)->details, kvs_line_details_free);
  G_OBJECT_CLASS (kvs_line_pane_parent_class)->finalize (object);
}

static void
kvs_line_pane_class_init (KvsLinePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kvs_line_pane_finalize;
  g_type_ensure (KVS_TYPE_BYTE_PICTURE);
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "c2c/line-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, content);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, verdict);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, title);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, picture);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, reason_box);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, problem_expander);
  gtk_widget_class_bind_template_child (widget_class, KvsLinePane, problems);
  gtk_widget_class_bind_template_callback (widget_class, on_offset_clicked);
}

static void
kvs_line_pane_init (KvsLinePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (KvsSharing cause = KVS_SHARING_UNKNOWN; cause < KVS_SHARING_BOTH; cause++)
    {
      GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 8);
      GtkWidget *swatch = kvs_shade_swatch_new (kvs_sharing_get_shade (cause));

      g_object_set (swatch, "valign", GTK_ALIGN_START, "margin-top", 4, NULL);
      self->reasons[cause] =
          g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "hexpand", TRUE, NULL);
      gtk_box_append (GTK_BOX (row), swatch);
      gtk_box_append (GTK_BOX (row), GTK_WIDGET (self->reasons[cause]));
      gtk_box_append (self->reason_box, row);
    }
}
