#include "query/spans.h"
#include "ui/findings/page-export.h"
#include "ui/tabs/tab-export.h"
#include "ui/widgets/files.h"
#include "ui/widgets/style.h"
#include "ui/window/trace-view-private.h"

#include <glib/gi18n.h>

#define ZOOM_STEP 1.5
#define PAN_STEP 0.15

/* X11 and Wayland both number keys as evdev does, plus 8. */
enum
{
  KEY_AT_W = 25,
  KEY_AT_A = 38,
  KEY_AT_S = 39,
  KEY_AT_D = 40,
};

/* Moving */

static void
zoom_in (KvsTraceView *self)
{
  kvs_lanes_zoom (self->lanes, 1 / ZOOM_STEP);
}

static void
zoom_out (KvsTraceView *self)
{
  kvs_lanes_zoom (self->lanes, ZOOM_STEP);
}

static void
pan_left (KvsTraceView *self)
{
  kvs_view_state_pan (self->state, -PAN_STEP);
}

static void
pan_right (KvsTraceView *self)
{
  kvs_view_state_pan (self->state, PAN_STEP);
}

static void
fit_trace (KvsTraceView *self)
{
  kvs_view_state_set_visible (self->state, kvs_view_state_get_whole (self->state));
}

static void
fit_selection (KvsTraceView *self)
{
  KvsRange selection;
  KvsSpanRef span;

  if (kvs_view_state_get_selection (self->state, &selection))
    kvs_view_state_set_visible (self->state, selection);
  else if (kvs_view_state_get_span (self->state, &span))
    kvs_view_state_go_to_span (self->state, span);
}

static void
select_visible (KvsTraceView *self)
{
  KvsRange visible = kvs_view_state_get_visible (self->state);

  kvs_view_state_set_selection (self->state, &visible);
}

static void
clear_selections (KvsTraceView *self)
{
  GtkSearchBar *search_bar = kvs_filter_bar_get_search_bar (self->filter_bar);
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));

  if (focus && gtk_widget_is_ancestor (focus, GTK_WIDGET (search_bar)))
    {
      gtk_search_bar_set_search_mode (search_bar, FALSE);
      return;
    }
  kvs_view_state_set_selection (self->state, NULL);
  kvs_view_state_set_span (self->state, NULL);
  kvs_view_state_set_moment (self->state, NULL);
  kvs_view_state_select_lanes (self->state, 0, 0, FALSE);
  kvs_view_state_take_highlight (self->state, NULL);
}

/* Finding exits */

typedef struct
{
  KvsQuery *query;
  int steps; /* negative for backwards; 0 for the slowest */
  gboolean has_span;
  KvsSpanRef span;
} Seeking;

static void
seeking_free (gpointer data)
{
  kvs_query_free (((Seeking *) data)->query);
  g_free (data);
}

static gpointer
seek (gpointer input, KvsJob *job, GError **error)
{
  Seeking *seeking = input;
  g_autoptr (GArray) slowest = NULL;
  gpointer found = NULL;
  KvsSpanRef next;

  for (int i = 0; i < ABS (seeking->steps); i++)
    {
      if (!kvs_query_step (seeking->query, seeking->has_span ? &seeking->span : NULL,
                           seeking->steps > 0, job, &next))
        break;
      seeking->span = next;
      seeking->has_span = TRUE;
      found = seeking;
    }
  slowest = seeking->steps == 0 ? kvs_query_slowest (seeking->query, 1, job, error) : NULL;
  if (!slowest || slowest->len == 0)
    return found;
  seeking->span = g_array_index (slowest, KvsSpanRef, 0);
  return seeking;
}

static void start_seeking (KvsTraceView *self, int steps);

static void
show_found_span (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsTraceView *self = owner;
  const Seeking *seeking = input;
  int owed = self->steps_owed;

  self->steps_owed = 0;
  if (!result)
    kvs_show_toast (owner, error ? error->message
                           : seeking->has_span && seeking->steps
                               ? _ ("Nothing further matches")
                               : _ ("Nothing in this range matches"));
  else if (seeking->steps == 0)
    kvs_view_state_visit_span (self->state, seeking->span);
  else
    {
      kvs_view_state_reveal (self->state,
                             kvs_trace_get_span (self->document->trace, seeking->span).start);
      kvs_view_state_set_span (self->state, &seeking->span);
      if (owed)
        start_seeking (self, owed);
    }
}

static void
start_seeking (KvsTraceView *self, int steps)
{
  static const KvsWork work = { seek, show_found_span, seeking_free };
  KvsRange whole = kvs_view_state_get_whole (self->state);
  Seeking *seeking;

  if (steps && kvs_worker_get_job (self->seeker))
    {
      self->steps_owed += steps;
      return;
    }
  seeking = g_new0 (Seeking, 1);
  seeking->query = kvs_view_state_make_highlight_query (self->state);
  seeking->steps = steps;
  seeking->query->no_doubtful |= steps == 0;
  seeking->has_span = kvs_view_state_get_span (self->state, &seeking->span);
  /* Steps begin in the range, but may leave it. */
  if (steps > 0 || (steps && seeking->has_span))
    seeking->query->to = whole.to;
  if (steps < 0 || (steps && seeking->has_span))
    seeking->query->from = whole.from;
  kvs_worker_start (self->seeker, &work, seeking);
}

static void
next_exit (KvsTraceView *self)
{
  start_seeking (self, 1);
}

static void
previous_exit (KvsTraceView *self)
{
  start_seeking (self, -1);
}

static void
slowest_exit (KvsTraceView *self)
{
  start_seeking (self, 0);
}

/* Tables and files */

static void
search (KvsTraceView *self)
{
  KvsTab *tab = kvs_trace_view_get_tab (self);
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));
  gboolean has_exits = kvs_trace_count_vcpus (self->document->trace) > 0;

  if (KVS_TAB_GET_CLASS (tab)->start_search &&
      (!has_exits || (focus && gtk_widget_is_ancestor (focus, GTK_WIDGET (self->tabs)))))
    KVS_TAB_GET_CLASS (tab)->start_search (tab);
  else if (has_exits)
    kvs_filter_bar_start_search (self->filter_bar);
}

static void
on_search_mode_changed (KvsTraceView *self, GParamSpec *spec, GtkSearchBar *bar)
{
  if (!gtk_search_bar_get_search_mode (bar))
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
show_tab (KvsTraceView *self, GVariant *name)
{
  kvs_trace_view_show_tab (self, g_variant_get_string (name, NULL));
}

static void
focus_tab (KvsTraceView *self, GVariant *page)
{
  if (g_variant_get_int32 (page) >= gtk_notebook_get_n_pages (self->tabs))
    return;
  gtk_notebook_set_current_page (self->tabs, g_variant_get_int32 (page));
  kvs_tab_focus (kvs_trace_view_get_tab (self));
}

static void
turn_tabs (KvsTraceView *self, int step)
{
  int count = gtk_notebook_get_n_pages (self->tabs);

  gtk_notebook_set_current_page (
      self->tabs, (gtk_notebook_get_current_page (self->tabs) + count + step) % count);
}

static void
next_tab (KvsTraceView *self)
{
  turn_tabs (self, 1);
}

static void
previous_tab (KvsTraceView *self)
{
  turn_tabs (self, -1);
}

/* Goes round the timeline, the table and the details. */
static void
next_pane (KvsTraceView *self)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));
  GtkWidget *sidebar = GTK_WIDGET (self->sidebar);

  if (focus == GTK_WIDGET (self->lanes))
    kvs_tab_focus (kvs_trace_view_get_tab (self));
  else if (!focus || !gtk_widget_is_ancestor (focus, GTK_WIDGET (self->tables)) ||
           !gtk_widget_child_focus (sidebar, GTK_DIR_TAB_FORWARD))
    gtk_widget_grab_focus (GTK_WIDGET (self->lanes));
}

static void
export_table (KvsTraceView *self)
{
  kvs_export_tab (kvs_trace_view_get_tab (self));
}

static void
copy_table (KvsTraceView *self)
{
  kvs_copy_tab (kvs_trace_view_get_tab (self));
}

static gboolean
save_image (const char *path, gpointer image, KvsJob *job, GError **error)
{
  return kvs_image_save (image, error);
}

static void
on_image_path_chosen (gpointer owner, const char *path, gpointer data)
{
  KvsTraceView *self = owner;

  kvs_save_in_background (self, path, save_image, kvs_lanes_make_image (self->lanes, path),
                          (GDestroyNotify) kvs_image_free);
}

static void
export_image (KvsTraceView *self)
{
  g_autofree char *name = kvs_suggest_file_name (self->document->trace, "timeline.png");

  kvs_choose_file (
      self, &(KvsFileQuestion){ _ ("Export Timeline as PNG or SVG"), name, on_image_path_chosen });
}

static void
export_findings (KvsTraceView *self)
{
  kvs_export_findings (GTK_WIDGET (self), self->state);
}

typedef struct
{
  KvsNames *names;
  char *path;
  gboolean has_symbols;
} NamesFile;

static void
names_file_free (gpointer data)
{
  NamesFile *file = data;

  g_clear_pointer (&file->names, kvs_names_unref);
  g_free (file->path);
  g_free (file);
}

static gpointer
read_names (gpointer input, KvsJob *job, GError **error)
{
  const NamesFile *file = input;

  return (file->has_symbols ? kvs_names_with_symbols : kvs_names_with_ranges) (file->names,
                                                                               file->path, error);
}

static void
use_names (gpointer owner, gpointer input, gpointer names, const GError *error)
{
  if (!names)
    {
      kvs_show_error (owner, _ ("Could Not Read the Names"), error);
      return;
    }
  kvs_view_state_set_names (KVS_TRACE_VIEW (owner)->state, names);
  kvs_show_toast (owner, ((NamesFile *) input)->has_symbols ? _ ("Guest addresses now have symbols")
                                                            : _ ("Devices now have your names"));
}

static void
on_names_chosen (gpointer owner, const char *path, gpointer has_symbols)
{
  static const KvsWork work = { read_names, use_names, names_file_free,
                                (GDestroyNotify) kvs_names_unref };
  KvsTraceView *self = owner;
  KvsNames *names = kvs_view_state_get_filter (self->state)->names;
  NamesFile *file = g_new (NamesFile, 1);

  *file = (NamesFile){ kvs_names_ref (names), g_strdup (path), has_symbols != NULL };
  kvs_worker_start (self->names_loader, &work, file);
}

static void
load_names (KvsTraceView *self)
{
  kvs_choose_file (self, &(KvsFileQuestion){ _ ("Open a Guest’s /proc/iomem or /proc/ioports"),
                                             NULL, on_names_chosen });
}

static void
load_symbols (KvsTraceView *self)
{
  kvs_choose_file (self, &(KvsFileQuestion){ _ ("Open a Guest’s kallsyms or System.map"), NULL,
                                             on_names_chosen, GINT_TO_POINTER (TRUE) });
}

/* The actions and their keys */

typedef struct
{
  const char *name;
  void (*run) (KvsTraceView *self);
  gboolean needs_exits;
  guint keys[4];
  guint code; /* a key by its place, whatever the layout */
  GdkModifierType modifiers;
} Command;

static const Command commands[] = {
  { "zoom-in", zoom_in, FALSE, { GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add }, KEY_AT_W },
  { "zoom-out", zoom_out, FALSE, { GDK_KEY_minus, GDK_KEY_KP_Subtract }, KEY_AT_S },
  { "pan-left", pan_left, FALSE, { GDK_KEY_Left }, KEY_AT_A },
  { "pan-right", pan_right, FALSE, { GDK_KEY_Right }, KEY_AT_D },
  { "fit-selection", fit_selection, FALSE, { GDK_KEY_f } },
  { "fit-trace", fit_trace },
  { "select-visible", select_visible, FALSE, { GDK_KEY_a }, 0, GDK_CONTROL_MASK },
  { "clear", clear_selections, FALSE, { GDK_KEY_Escape } },
  { "previous-exit", previous_exit, TRUE, { GDK_KEY_comma } },
  { "next-exit", next_exit, TRUE, { GDK_KEY_period } },
  { "slowest-exit", slowest_exit, TRUE, { GDK_KEY_m } },
  { "search", search },
  { "next-tab", next_tab },
  { "previous-tab", previous_tab },
  { "next-pane", next_pane },
  { "export-table", export_table },
  { "copy-table", copy_table, FALSE, { GDK_KEY_c }, 0, GDK_CONTROL_MASK },
  { "export-image", export_image },
  { "export-findings", export_findings, TRUE },
  { "load-names", load_names, TRUE },
  { "load-symbols", load_symbols, TRUE },
};

static const Command *
find_command (guint key, guint code, GdkModifierType modifiers)
{
  const Command *by_place = NULL;

  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++)
    {
      if (command->modifiers != modifiers)
        continue;
      for (const guint *each = command->keys; *each; each++)
        if (*each == key)
          return command;
      if (command->code && command->code == code)
        by_place = command;
    }
  return by_place;
}

gboolean
kvs_trace_view_handle_key (KvsTraceView *self, guint key, guint code, GdkModifierType modifiers)
{
  const GdkModifierType held = modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_SUPER_MASK);
  const Command *command = find_command (gdk_keyval_to_lower (key), code, held);

  if (command)
    g_action_group_activate_action (G_ACTION_GROUP (self->actions), command->name, NULL);
  return command || (!held && kvs_trace_view_handle_timeline_key (self, key));
}

void
kvs_trace_view_set_enabled (KvsTraceView *self, const char *name, gboolean is_enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name)),
      is_enabled);
}

static void
on_state_changed (KvsTraceView *self)
{
  kvs_trace_view_set_enabled (self, "fit-selection",
                              kvs_view_state_get_selection (self->state, NULL) ||
                                  kvs_view_state_get_span (self->state, NULL));
}

void
kvs_trace_view_add_action (KvsTraceView *self, const char *name, const GVariantType *parameter,
                           GCallback run)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (name, parameter);

  g_signal_connect_object (action, "activate", run, self, G_CONNECT_SWAPPED);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

static void
add_toggle (KvsTraceView *self, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);

  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
}

void
kvs_trace_view_init_actions (KvsTraceView *self)
{
  GtkSearchBar *search_bar = kvs_filter_bar_get_search_bar (self->filter_bar);
  gboolean has_exits = kvs_trace_count_vcpus (self->document->trace) > 0;

  self->actions = g_simple_action_group_new ();
  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++)
    {
      kvs_trace_view_add_action (self, command->name, NULL, G_CALLBACK (command->run));
      kvs_trace_view_set_enabled (self, command->name, has_exits || !command->needs_exits);
    }
  kvs_trace_view_set_enabled (self, "slowest-exit",
                              has_exits && kvs_trace_get_info (self->document->trace)->has_entries);
  kvs_trace_view_add_timeline_actions (self);
  kvs_trace_view_add_action (self, "show-tab", G_VARIANT_TYPE_STRING, G_CALLBACK (show_tab));
  kvs_trace_view_add_action (self, "focus-tab", G_VARIANT_TYPE_INT32, G_CALLBACK (focus_tab));
  if (has_exits)
    {
      add_toggle (self, "show-filter", search_bar, "search-mode-enabled");
      add_toggle (self, "show-sidebar", self->sidebar, "visible");
    }
  g_signal_connect_object (search_bar, "notify::search-mode-enabled",
                           G_CALLBACK (on_search_mode_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->state, "changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
  on_state_changed (self);
}
