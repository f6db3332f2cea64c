#include "ui/widgets/split.h"

#include <math.h>

struct _KvsSplit
{
  GtkWidget parent_instance;

  GtkPaned *paned;
  double size;
  int length; /* at the last allocation */
  gboolean is_allocating;
};

G_DEFINE_FINAL_TYPE (KvsSplit, kvs_split, GTK_TYPE_WIDGET)

enum
{
  PROP_SIZE = 1,
  PROP_PANED
};

static gboolean
is_vertical (const KvsSplit *self)
{
  return gtk_orientable_get_orientation (GTK_ORIENTABLE (self->paned)) == GTK_ORIENTATION_VERTICAL;
}

static void
on_handle_moved (KvsSplit *self)
{
  int position = gtk_paned_get_position (self->paned);

  if (!self->is_allocating && self->length > 0)
    g_object_set (self, "size",
                  is_vertical (self) ? MIN (1, (double) position / self->length)
                                     : (double) MAX (0, self->length - position),
                  NULL);
}

static void
kvs_split_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                   int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (GTK_WIDGET (KVS_SPLIT (widget)->paned), orientation, -1, minimum, natural,
                      NULL, NULL);
}

static void
kvs_split_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KvsSplit *self = KVS_SPLIT (widget);
  int length = is_vertical (self) ? height : width;

  self->is_allocating = TRUE;
  if (length != self->length)
    gtk_paned_set_position (
        self->paned, (int) round (is_vertical (self) ? self->size * length : length - self->size));
  self->length = length;
  gtk_widget_allocate (GTK_WIDGET (self->paned), width, height, baseline, NULL);
  self->is_allocating = FALSE;
}

static void
kvs_split_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KvsSplit *self = KVS_SPLIT (object);

  if (id == PROP_SIZE)
    {
      self->size = g_value_get_double (value);
      return;
    }
  self->paned = g_value_get_object (value);
  gtk_widget_set_parent (GTK_WIDGET (self->paned), GTK_WIDGET (self));
  g_signal_connect_swapped (self->paned, "notify::position", G_CALLBACK (on_handle_moved), self);
}

static void
kvs_split_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_double (value, KVS_SPLIT (object)->size);
}

static void
kvs_split_dispose (GObject *object)
{
  KvsSplit *self = KVS_SPLIT (object);

  if (self->paned)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->paned)));
  G_OBJECT_CLASS (kvs_split_parent_class)->dispose (object);
}

static void
kvs_split_class_init (KvsSplitClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = kvs_split_set_property;
  object_class->get_property = kvs_split_get_property;
  object_class->dispose = kvs_split_dispose;
  GTK_WIDGET_CLASS (klass)->measure = kvs_split_measure;
  GTK_WIDGET_CLASS (klass)->size_allocate = kvs_split_size_allocate;
  g_object_class_install_property (
      object_class, PROP_SIZE,
      g_param_spec_double ("size", NULL, NULL, 0, G_MAXINT, 0,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_PANED,
                                   g_param_spec_object ("paned", NULL, NULL, GTK_TYPE_PANED,
                                                        G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS));
}

static void
kvs_split_init (KvsSplit *self)
{
}
