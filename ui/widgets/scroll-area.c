#include "ui/widgets/scroll-area.h"

typedef struct
{
  GtkAdjustment *adjustments[2]; /* by orientation */
  gboolean is_configuring;
  GPtrArray *rows;
  guint rows_wanted;
  guint row_maker;
} KvsScrollAreaPrivate;

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY
};

/* clang-format off */
G_DEFINE_ABSTRACT_TYPE_WITH_CODE (KvsScrollArea, kvs_scroll_area, GTK_TYPE_WIDGET,
                                  G_ADD_PRIVATE (KvsScrollArea)
                                  G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))
/* clang-format on */

static void
on_scrolled (KvsScrollArea *self, const GtkAdjustment *adjustment)
{
  const KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  if (!priv->is_configuring)
    KVS_SCROLL_AREA_GET_CLASS (self)->scrolled (
        self, adjustment == priv->adjustments[GTK_ORIENTATION_VERTICAL]
                  ? GTK_ORIENTATION_VERTICAL
                  : GTK_ORIENTATION_HORIZONTAL);
}

static void
kvs_scroll_area_scrolled (KvsScrollArea *self, GtkOrientation orientation)
{
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
kvs_scroll_area_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (KVS_SCROLL_AREA (object));
  GtkAdjustment **adjustment;

  if (id > PROP_VADJUSTMENT)
    return;
  adjustment = &priv->adjustments[id - PROP_HADJUSTMENT];
  if (*adjustment)
    g_signal_handlers_disconnect_by_func (*adjustment, on_scrolled, object);
  g_clear_object (adjustment);
  *adjustment =
      g_object_ref_sink (g_value_get_object (value) ? g_value_get_object (value)
                                                    : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (on_scrolled), object,
                           G_CONNECT_SWAPPED);
}

static void
kvs_scroll_area_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  const KvsScrollAreaPrivate *priv =
      kvs_scroll_area_get_instance_private (KVS_SCROLL_AREA (object));

  if (id > PROP_VADJUSTMENT)
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
  else
    g_value_set_object (value, priv->adjustments[id - PROP_HADJUSTMENT]);
}

static void
kvs_scroll_area_dispose (GObject *object)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (KVS_SCROLL_AREA (object));
  GtkWidget *child;

  g_clear_handle_id (&priv->row_maker, g_source_remove);
  g_ptr_array_set_size (priv->rows, 0);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (object))))
    gtk_widget_unparent (child);
  G_OBJECT_CLASS (kvs_scroll_area_parent_class)->dispose (object);
}

static void
kvs_scroll_area_finalize (GObject *object)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (KVS_SCROLL_AREA (object));

  g_clear_object (&priv->adjustments[0]);
  g_clear_object (&priv->adjustments[1]);
  g_ptr_array_unref (priv->rows);
  G_OBJECT_CLASS (kvs_scroll_area_parent_class)->finalize (object);
}

static void
kvs_scroll_area_class_init (KvsScrollAreaClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = kvs_scroll_area_set_property;
  object_class->get_property = kvs_scroll_area_get_property;
  object_class->dispose = kvs_scroll_area_dispose;
  object_class->finalize = kvs_scroll_area_finalize;
  klass->scrolled = kvs_scroll_area_scrolled;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
}

static void
kvs_scroll_area_init (KvsScrollArea *self)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  priv->rows = g_ptr_array_new ();
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
}

double
kvs_scroll_area_get_position (gpointer self, GtkOrientation orientation)
{
  const KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  return gtk_adjustment_get_value (priv->adjustments[orientation]);
}

void
kvs_scroll_area_configure_at (gpointer self, GtkOrientation orientation, double position,
                              double extent, double page)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  priv->is_configuring = TRUE;
  gtk_adjustment_configure (priv->adjustments[orientation], position, 0, MAX (extent, page),
                            page / 10, page * 0.9, page);
  priv->is_configuring = FALSE;
}

double
kvs_scroll_area_configure (gpointer self, GtkOrientation orientation, double extent, double page)
{
  kvs_scroll_area_configure_at (self, orientation, kvs_scroll_area_get_position (self, orientation),
                                extent, page);
  return kvs_scroll_area_get_position (self, orientation);
}

void
kvs_scroll_area_reveal (gpointer self, GtkOrientation orientation, double start, double end)
{
  const KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  gtk_adjustment_clamp_page (priv->adjustments[orientation], start, end);
}

static gboolean
make_rows (gpointer self)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  priv->row_maker = 0;
  while (priv->rows->len < priv->rows_wanted)
    {
      GtkWidget *row = KVS_SCROLL_AREA_GET_CLASS (self)->create_row (self);

      /* First, so that they scroll under any other children. */
      gtk_widget_insert_after (row, self,
                               priv->rows->len ? priv->rows->pdata[priv->rows->len - 1] : NULL);
      g_ptr_array_add (priv->rows, row);
    }
  return G_SOURCE_REMOVE;
}

GPtrArray *
kvs_scroll_area_get_rows (gpointer self, guint wanted)
{
  KvsScrollAreaPrivate *priv = kvs_scroll_area_get_instance_private (self);

  priv->rows_wanted = MAX (priv->rows_wanted, wanted);
  if (wanted > priv->rows->len && !priv->row_maker)
    priv->row_maker = g_idle_add_full (G_PRIORITY_HIGH_IDLE, make_rows, self, NULL);
  return priv->rows;
}

void
kvs_place_child (GtkWidget *child, const GdkRectangle *area)
{
  GtkRequisition least;

  gtk_widget_set_child_visible (child, area != NULL);
  if (!area)
    return;
  gtk_widget_get_preferred_size (child, &least, NULL);
  gtk_widget_size_allocate (child,
                            &(GdkRectangle){ area->x, area->y, MAX (area->width, least.width),
                                             MAX (area->height, least.height) },
                            -1);
}

void
kvs_announce_cursor (gpointer widget, GtkWidget *child, const char *label)
{
  gtk_accessible_update_relation (widget, GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT, child, -1);
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, label, -1);
}
