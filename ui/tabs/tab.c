#include "ui/tabs/tab.h"

#include "ui/widgets/scroll-area.h"

#define UPDATE_INTERVAL_MS 100

typedef struct
{
  KvsViewState *state;
  char *title;
  KvsChange changes; /* that the tab has not had yet */
  guint pause;       /* the timeout after an update */
} KvsTabPrivate;

enum
{
  PROP_STATE = 1,
  PROP_TITLE
};

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (KvsTab, kvs_tab, ADW_TYPE_BIN)

static gboolean
write_table (gpointer table, KvsOutputFormat format, GOutputStream *stream, KvsJob *job,
             GError **error)
{
  return kvs_table_write (table, format, stream, kvs_job_get_cancellable (job), error);
}

gboolean
kvs_export_init_for_table (KvsExport *export, KvsTable *table)
{
  if (table)
    *export = (KvsExport){ write_table, kvs_table_ref (table), (GDestroyNotify) kvs_table_unref };
  return table != NULL;
}

static gboolean
deliver_changes (gpointer data)
{
  KvsTab *self = data;
  KvsTabPrivate *priv = kvs_tab_get_instance_private (self);
  KvsChange changes = priv->changes;

  priv->pause = 0;
  if (changes && gtk_widget_get_mapped (data))
    {
      priv->changes = 0;
      priv->pause = g_timeout_add (UPDATE_INTERVAL_MS, deliver_changes, self);
      KVS_TAB_GET_CLASS (self)->update (self, changes);
    }
  return G_SOURCE_REMOVE;
}

static void
on_state_changed (KvsTab *self, KvsChange changes)
{
  KvsTabPrivate *priv = kvs_tab_get_instance_private (self);

  priv->changes |= changes;
  /* Not at once: one action often makes several changes. */
  if (!priv->pause)
    priv->pause = g_timeout_add (0, deliver_changes, self);
}

static void
kvs_tab_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (kvs_tab_parent_class)->map (widget);
  on_state_changed (KVS_TAB (widget), 0);
}

static void
kvs_tab_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  KvsTabPrivate *priv = kvs_tab_get_instance_private (KVS_TAB (object));

  if (id == PROP_TITLE)
    priv->title = g_value_dup_string (value);
  else
    {
      priv->state = g_value_dup_object (value);
      g_signal_connect_object (priv->state, "changed", G_CALLBACK (on_state_changed), object,
                               G_CONNECT_SWAPPED);
    }
}

static void
kvs_tab_dispose (GObject *object)
{
  KvsTabPrivate *priv = kvs_tab_get_instance_private (KVS_TAB (object));

  g_signal_handlers_disconnect_by_func (priv->state, on_state_changed, object);
  g_clear_handle_id (&priv->pause, g_source_remove);
  G_OBJECT_CLASS (kvs_tab_parent_class)->dispose (object);
}

static void
kvs_tab_finalize (GObject *object)
{
  KvsTabPrivate *priv = kvs_tab_get_instance_private (KVS_TAB (object));

  g_object_unref (priv->state);
  g_free (priv->title);
  G_OBJECT_CLASS (kvs_tab_parent_class)->finalize (object);
}

static void
kvs_tab_class_init (KvsTabClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;

  object_class->set_property = kvs_tab_set_property;
  object_class->dispose = kvs_tab_dispose;
  object_class->finalize = kvs_tab_finalize;
  GTK_WIDGET_CLASS (klass)->map = kvs_tab_map;
  g_object_class_install_property (
      object_class, PROP_STATE,
      g_param_spec_object ("state", NULL, NULL, KVS_TYPE_VIEW_STATE, flags));
  g_object_class_install_property (object_class, PROP_TITLE,
                                   g_param_spec_string ("title", NULL, NULL, NULL, flags));
}

static void
kvs_tab_init (KvsTab *self)
{
  KvsTabPrivate *priv = kvs_tab_get_instance_private (self);

  priv->changes = KVS_CHANGE_ALL;
}

KvsViewState *
kvs_tab_get_state (KvsTab *self)
{
  const KvsTabPrivate *priv = kvs_tab_get_instance_private (self);

  return priv->state;
}

const char *
kvs_tab_get_title (KvsTab *self)
{
  const KvsTabPrivate *priv = kvs_tab_get_instance_private (self);

  return priv->title;
}

static gboolean
focus_first_list (GtkWidget *widget)
{
  if (!gtk_widget_get_visible (widget))
    return FALSE;
  if (KVS_IS_SCROLL_AREA (widget))
    return gtk_widget_grab_focus (widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    if (focus_first_list (child))
      return TRUE;
  return FALSE;
}

void
kvs_tab_focus (KvsTab *self)
{
  if (!focus_first_list (GTK_WIDGET (self)))
    gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
}
