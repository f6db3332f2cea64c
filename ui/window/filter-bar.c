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

static const struct
{
  const char *title;
  guint levels;
} level_choices[] = {
  { .title = N_ ("All Levels") },
  { .title = N_ ("L1"), .levels = 1 << KVS_LEVEL_L1 },
  { .title = N_ ("L2"), .levels = 1 << KVS_LEVEL_L2_HANDLED | 1 << KVS_LEVEL_L2_REFLECTED },
  { .title = N_ ("L2 handled"), .levels = 1 << KVS_LEVEL_L2_HANDLED },
  { .title = N_ ("L2 reflected"), .levels = 1 << KVS_LEVEL_L2_REFLECTED },
};

struct _KvsFilterBar
{
  AdwBin parent_instance;

  GtkSearchBar *search_bar;
  GtkEditable *search;
  GtkDropDown *reason;
  GtkDropDown *level;
  GtkDropDown *ending;
  GtkEditable *detail;
  GtkEditable *vcpus;
  GtkEditable *duration;

  KvsViewState *state;
  GPtrArray *reasons; /* the names behind the items of the list; NULL for all */
  GPtrArray *endings; /* the same for the list of endings */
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
take_text (char **field, char *text)
{
  g_free (*field);
  *field = text;
}

/* A control shows the row that the user has drilled into, until it is changed. */
static void
forget_row (KvsQuery *filter, KvsBy by)
{
  filter->key.by &= ~(1U << by);
}

static void
read_choice (KvsFilterBar *self, GtkDropDown *choice, KvsQuery *filter)
{
  const guint position = gtk_drop_down_get_selected (choice);

  if (choice == self->level)
    {
      filter->levels = level_choices[position].levels;
      forget_row (filter, KVS_BY_LEVEL);
    }
  else if (choice == self->ending)
    {
      take_text (&filter->ending, g_strdup (self->endings->pdata[position]));
      forget_row (filter, KVS_BY_ENDING);
    }
  else
    {
      take_text (&filter->reason, g_strdup (self->reasons->pdata[position]));
      forget_row (filter, KVS_BY_REASON);
    }
}

static void
read_control (KvsFilterBar *self, gpointer control, KvsQuery *filter)
{
  g_autofree char *text = GTK_IS_EDITABLE (control) ? read_entry (control) : NULL;

  if (control == self->vcpus)
    mark_entry (control, parse_ids (text, &filter->vcpus));
  else if (control == self->duration)
    {
      filter->min_duration = 0;
      mark_entry (control, !text || kvs_parse_duration (text, &filter->min_duration));
    }
  else if (control == self->search)
    take_text (&filter->search, g_steal_pointer (&text));
  else if (control == self->detail)
    {
      take_text (&filter->detail, g_steal_pointer (&text));
      forget_row (filter, KVS_BY_DETAIL);
    }
  else
    read_choice (self, control, filter);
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
  self->pause = g_timeout_add (GTK_IS_DROP_DOWN (control) ? 0 : TYPING_PAUSE_MS, apply_edits, self);
}

static void
on_chosen (KvsFilterBar *self, GParamSpec *spec, GtkDropDown *choice)
{
  on_edited (self, choice);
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

static void
show_choice (GtkDropDown *choice, const GPtrArray *names, const KvsQuery *filter, KvsBy by,
             const char *typed)
{
  g_autofree char *name = get_shown_name (filter, by, typed);
  guint position = names->len - 1;

  while (position > 0 && g_strcmp0 (names->pdata[position], name) != 0)
    position--;
  gtk_drop_down_set_selected (choice, position);
}

/* A new model makes GTK build its rows again, which a live window would do each second. */
static void
offer (GtkDropDown *choice, GtkStringList *titles)
{
  GListModel *present = gtk_drop_down_get_model (choice);
  const guint count = g_list_model_get_n_items (G_LIST_MODEL (titles));
  gboolean is_same = present && g_list_model_get_n_items (present) == count;

  for (guint i = 0; is_same && i < count; i++)
    is_same = g_str_equal (gtk_string_list_get_string (GTK_STRING_LIST (present), i),
                           gtk_string_list_get_string (titles, i));
  if (!is_same)
    gtk_drop_down_set_model (choice, G_LIST_MODEL (titles));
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
        g_ptr_array_add (self->reasons, g_strdup (names[rank]));
        gtk_string_list_take (titles, kvs_text_for_display (names[rank]));
      }
  offer (self->reason, titles);
}

static void
list_levels (KvsFilterBar *self, const KvsTrace *trace)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (level_choices); i++)
    gtk_string_list_append (titles, _ (level_choices[i].title));
  offer (self->level, titles);
  gtk_widget_set_visible (GTK_WIDGET (self->level), kvs_trace_get_info (trace)->has_nested_exits);
}

static void
list_endings (KvsFilterBar *self, const KvsTrace *trace)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (
      (const char *[]){ _ ("All Exits"), _ ("Any Ending"), _ ("Fatal Endings"), NULL });

  g_ptr_array_add (self->endings, NULL);
  g_ptr_array_add (self->endings, g_strdup ("any"));
  g_ptr_array_add (self->endings, g_strdup ("fatal"));
  for (guint id = 1; id < kvs_trace_count_terms (trace); id++)
    {
      const KvsTerm *term = kvs_trace_get_term (trace, id);

      if (term->key.kind != KVS_KEY_ENDING)
        continue;
      g_ptr_array_add (self->endings, g_strdup (term->description.name));
      gtk_string_list_take (titles, kvs_text_for_display (term->description.name));
    }
  offer (self->ending, titles);
  gtk_widget_set_visible (GTK_WIDGET (self->ending), kvs_trace_get_info (trace)->has_endings);
}

static void
list_choices (KvsFilterBar *self)
{
  const KvsTrace *trace = kvs_view_state_get_trace (self->state);

  self->is_syncing = TRUE;
  g_ptr_array_set_size (self->reasons, 0);
  g_ptr_array_set_size (self->endings, 0);
  list_reasons (self, trace);
  list_levels (self, trace);
  list_endings (self, trace);
  self->is_syncing = FALSE;
}

/* Shows a filter that was changed elsewhere. */
static void
on_state_changed (KvsFilterBar *self, KvsChange changes)
{
  const KvsQuery *filter = kvs_view_state_get_filter (self->state);
  g_autofree char *vcpus = NULL, *duration = NULL, *detail = NULL;
  guint level = G_N_ELEMENTS (level_choices) - 1;

  if (!(changes & KVS_CHANGE_FILTER) || self->is_syncing)
    return;
  if (changes & KVS_CHANGE_TRACE)
    list_choices (self);

  detail = get_shown_name (filter, KVS_BY_DETAIL, filter->detail);
  vcpus = kvs_ids_format (filter->vcpus);
  duration =
      filter->min_duration ? kvs_describe_duration (filter->trace, filter->min_duration) : NULL;
  while (level > 0 && level_choices[level].levels != filter->levels)
    level--;

  self->is_syncing = TRUE;
  show_text (self, self->search, filter->search);
  show_text (self, self->detail, detail);
  show_text (self, self->vcpus, vcpus);
  show_text (self, self->duration, duration);
  show_choice (self->reason, self->reasons, filter, KVS_BY_REASON, filter->reason);
  show_choice (self->ending, self->endings, filter, KVS_BY_ENDING, filter->ending);
  gtk_drop_down_set_selected (self->level, level);
  self->is_syncing = FALSE;
}

static void
kvs_filter_bar_dispose (GObject *object)
{
  KvsFilterBar *self = KVS_FILTER_BAR (object);

  self->is_syncing = TRUE;
  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_pointer (&self->reasons, g_ptr_array_unref);
  g_clear_pointer (&self->endings, g_ptr_array_unref);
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
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, level);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, ending);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, detail);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, vcpus);
  gtk_widget_class_bind_template_child (widget_class, KvsFilterBar, duration);
}

static void
kvs_filter_bar_init (KvsFilterBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search);
  self->reasons = g_ptr_array_new_with_free_func (g_free);
  self->endings = g_ptr_array_new_with_free_func (g_free);
  self->edited = g_ptr_array_new ();
}

KvsFilterBar *
kvs_filter_bar_new (KvsViewState *state)
{
  KvsFilterBar *self = g_object_new (KVS_TYPE_FILTER_BAR, NULL);
  GtkEditable *entries[] = { self->search, self->detail, self->vcpus, self->duration };
  GtkDropDown *choices[] = { self->reason, self->level, self->ending };

  self->state = g_object_ref (state);
  list_choices (self);
  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    g_signal_connect_swapped (entries[i], "changed", G_CALLBACK (on_edited), self);
  for (guint i = 0; i < G_N_ELEMENTS (choices); i++)
    g_signal_connect_swapped (choices[i], "notify::selected", G_CALLBACK (on_chosen), self);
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
