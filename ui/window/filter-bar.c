#include "base/text.h"
#include "base/units.h"
#include "output/group-names.h"
#include "query/ids.h"
#include "ui/state/describe.h"
#include "ui/widgets/style.h"
#include "ui/window/bars.h"

#include <glib/gi18n.h>

#define TYPING_PAUSE_MS 250
/* The costliest ones. Search finds the others. */
#define MAX_LISTED_REASONS 60

struct _KvsFilterBar
{
  AdwBin parent_instance;

  GtkSearchBar *search_bar;
  GtkEditable *search;
  GtkDropDown *reason;
  GtkEditable *detail;
  GtkEditable *vcpus;
  GtkEditable *duration;

  KvsViewState *state;
  GPtrArray *reasons; /* the names behind the items of the list; NULL for all */
  GPtrArray *edited;  /* the controls whose changes the filter lacks */
  guint pause;
  gboolean is_syncing;
};

G_DEFINE_FINAL_TYPE (KvsFilterBar, kvs_filter_bar, ADW_TYPE_BIN)

static gboolean
parse_ids (const char *text, GArray **list)
{
  g_auto (GStrv) words = g_strsplit_set (text ? text : "", ", ", -1);

  g_clear_pointer (list, g_array_unref);
  for (char **word = words; *word; word++)
    if (**word && !kvs_ids_add_range (list, *word))
      {
        g_clear_pointer (list, g_array_unref);
        return FALSE;
      }
  return TRUE;
}

/* NULL for an empty entry. */
static char *
read_entry (GtkEditable *entry)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  return *text ? g_steal_pointer (&text) : NULL;
}

static void
mark_entry (gpointer entry, gboolean is_valid)
{
  (is_valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (entry, "error");
  gtk_accessible_update_state (
      entry, GTK_ACCESSIBLE_STATE_INVALID,
      is_valid ? GTK_ACCESSIBLE_INVALID_FALSE : GTK_ACCESSIBLE_INVALID_TRUE, -1);
}

static void
read_control (KvsFilterBar *self, gpointer control, KvsQuery *filter)
{
  g_autofree char *text = NULL;
  char **field = control == self->search   ? &filter->search
                 : control == self->detail ? &filter->detail
                                           : &filter->reason;

  text = control == self->reason
             ? g_strdup (self->reasons->pdata[gtk_drop_down_get_selected (control)])
             : read_entry (control);
  if (control == self->vcpus)
    mark_entry (control, parse_ids (text, &filter->vcpus));
  else if (control == self->duration)
    {
      filter->min_duration = 0;
      mark_entry (control, !text || kvs_parse_duration (text, &filter->min_duration));
    }
  else
    {
      g_free (*field);
      *field = g_steal_pointer (&text);
      /* The control was showing the row that the user had drilled into. */
      if (control != self->search)
        filter->key.by &= ~(1U << (control == self->detail ? KVS_BY_DETAIL : KVS_BY_REASON));
    }
}

static gboolean
apply_edits (gpointer data)
{
  KvsFilterBar *self = data;
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (self->state));

  self->pause = 0;
  for (guint i = 0; i < self->edited->len; i++)
    read_control (self, self->edited->pdata[i], filter);
  g_ptr_array_set_size (self->edited, 0);
  self->is_syncing = TRUE;
  kvs_view_state_take_filter (self->state, filter);
  self->is_syncing = FALSE;
  return G_SOURCE_REMOVE;
}

static void
on_edited (KvsFilterBar *self, gpointer control)
{
  if (self->is_syncing)
    return;
  g_ptr_array_add (self->edited, control);
  g_clear_handle_id (&self->pause, g_source_remove);
  self->pause = g_timeout_add (control == self->reason ? 0 : TYPING_PAUSE_MS, apply_edits, self);
}

static void
on_reason_chosen (KvsFilterBar *self)
{
  on_edited (self, self->reason);
}

static void
show_text (KvsFilterBar *self, GtkEditable *entry, const char *text)
{
  g_autofree char *safe = g_utf8_make_valid (text ? text : "", -1);

  if (g_ptr_array_find (self->edited, entry, NULL) ||
      g_str_equal (safe, gtk_editable_get_text (entry)))
    return;
  gtk_editable_set_text (entry, safe);
  mark_entry (entry, TRUE);
}

static char *
get_shown_name (const KvsQuery *filter, KvsBy by, const char *typed)
{
  return kvs_group_key_has (&filter->key, by) ? kvs_group_key_get_name (&filter->key, by, filter)
                                              : g_strdup (typed);
}

/* Shows a filter that was changed elsewhere. */
static void
on_state_changed (KvsFilterBar *self, KvsChange changes)
{
  const KvsQuery *filter = kvs_view_state_get_filter (self->state);
  g_autofree char *vcpus = NULL, *duration = NULL, *reason_name = NULL, *detail = NULL;
  guint reason = 0;

  if (!(changes & KVS_CHANGE_FILTER) || self->is_syncing)
    return;
  reason_name = get_shown_name (filter, KVS_BY_REASON, filter->reason);
  detail = get_shown_name (filter, KVS_BY_DETAIL, filter->detail);
  vcpus = kvs_ids_format (filter->vcpus);
  duration =
      filter->min_duration ? kvs_describe_duration (filter->trace, filter->min_duration) : NULL;
  for (guint i = 1; i < self->reasons->len; i++)
    if (g_strcmp0 (self->reasons->pdata[i], reason_name) == 0)
      reason = i;

  self->is_syncing = TRUE;
  show_text (self, self->search, filter->search);
  show_text (self, self->detail, detail);
  show_text (self, self->vcpus, vcpus);
  show_text (self, self->duration, duration);
  gtk_drop_down_set_selected (self->reason, reason);
  self->is_syncing = FALSE;
}

static void
list_reasons (KvsFilterBar *self, const KvsTrace *trace)
{
  g_autoptr (GtkStringList) titles =
      gtk_string_list_new ((const char *[]){ _ ("All Reasons"), NULL });
  char *names[MAX_LISTED_REASONS] = { NULL };

  for (guint i = 1; i <= kvs_trace_count_reasons (trace); i++)
    if (kvs_trace_get_term (trace, i)->rank < MAX_LISTED_REASONS)
      names[kvs_trace_get_term (trace, i)->rank] = kvs_trace_get_term (trace, i)->description.name;
  g_ptr_array_add (self->reasons, NULL);
  for (guint rank = 0; rank < MAX_LISTED_REASONS; rank++)
    if (names[rank])
      {
        g_ptr_array_add (self->reasons, names[rank]);
        gtk_string_list_take (titles, kvs_text_for_display (names[rank]));
      }
  gtk_drop_down_set_model (self->reason, G_LIST_MODEL (titles));
}

static void
kvs_filter_bar_dispose (GObject *object)
{
  KvsFilterBar *self = KVS_FILTER_BAR (object);

  self->is_syncing = TRUE;
  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_pointer (&self->reasons, g_ptr_array_unref);
  g_clear_pointer (&self->edited, g_ptr_array_unref);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (kvs_filter_bar_parent_class)->dispose (object);
}

static void
kvs_filter_bar_class_init (KvsFilterBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_filter_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "window/filter-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, search_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, search);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, reason);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, detail);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, vcpus);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, duration);
}

static void
kvs_filter_bar_init (KvsFilterBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search);
  self->reasons = g_ptr_array_new ();
  self->edited = g_ptr_array_new ();
}

KvsFilterBar *
kvs_filter_bar_new (KvsViewState *state)
{
  KvsFilterBar *self = g_object_new (KVS_TYPE_FILTER_BAR, NULL);
  GtkEditable *entries[] = { self->search, self->detail, self->vcpus, self->duration };

  self->state = g_object_ref (state);
  list_reasons (self, kvs_view_state_get_trace (state));
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    g_signal_connect_swapped (entries[i], "changed", G_CALLBACK (on_edited), self);
  g_signal_connect_swapped (self->reason, "notify::selected", G_CALLBACK (on_reason_chosen), self);
  g_signal_connect_object (state, "changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

GtkSearchBar *
kvs_filter_bar_get_search_bar (KvsFilterBar *self)
{
  return self->search_bar;
}

void
kvs_filter_bar_start_search (KvsFilterBar *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
