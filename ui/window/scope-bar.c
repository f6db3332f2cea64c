#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/widgets/style.h"
#include "ui/window/bars.h"

#include <glib/gi18n.h>

typedef enum
{
  CHIP_LANES,
  CHIP_FIRST_CONDITION,
  CHIP_HIGHLIGHT = CHIP_FIRST_CONDITION + KVS_N_CONDITIONS,
  N_CHIPS,
} Chip;

#define KVS_TYPE_SCOPE_BAR (kvs_scope_bar_get_type ())
G_DECLARE_FINAL_TYPE (KvsScopeBar, kvs_scope_bar, KVS, SCOPE_BAR, GtkBox)

struct _KvsScopeBar
{
  GtkBox parent_instance;

  KvsViewState *state;
  GtkWidget *kind;
  GtkWidget *range;
  GtkWidget *back_button;
  GtkWidget *clear_button;
  GtkWidget *chips[N_CHIPS];
  GtkWidget *idle;
};

G_DEFINE_FINAL_TYPE (KvsScopeBar, kvs_scope_bar, GTK_TYPE_BOX)

/* NULL where the condition is not set. */
static char *
describe_chip (KvsViewState *state, Chip chip)
{
  const KvsQuery *filter = kvs_view_state_get_filter (state);
  const KvsQuery *highlight = kvs_view_state_get_highlight (state);
  const GArray *lanes = kvs_view_state_get_lanes (state);
  g_autofree char *text = NULL;

  switch (chip)
    {
    case CHIP_LANES:
      if (!lanes)
        return NULL;
      return lanes->len == 1
                 ? kvs_describe_lane (filter->trace, (guint) g_array_index (lanes, gint32, 0))
                 : kvs_describe_vcpu_count (lanes->len);
    case CHIP_HIGHLIGHT:
      text = highlight ? kvs_describe_highlight (highlight) : NULL;
      return text ? g_strdup_printf (_ ("Highlighted: %s"), text) : NULL;
    default:
      return kvs_describe_condition (filter, chip - CHIP_FIRST_CONDITION);
    }
}

static void
remove_from_filter (KvsQuery *filter, KvsCondition condition)
{
  GArray **lists[KVS_N_CONDITIONS] = { [KVS_CONDITION_VCPUS] = &filter->vcpus,
                                       [KVS_CONDITION_PIDS] = &filter->pids,
                                       [KVS_CONDITION_CPUS] = &filter->cpus };
  char **texts[KVS_N_CONDITIONS] = {
    [KVS_CONDITION_SEARCH] = &filter->search, [KVS_CONDITION_REASON] = &filter->reason,
    [KVS_CONDITION_DEVICE] = &filter->device, [KVS_CONDITION_DETAIL] = &filter->detail,
    [KVS_CONDITION_ENDING] = &filter->ending, [KVS_CONDITION_GUEST_TASK] = &filter->guest_task
  };

  g_assert (filter);
  if (condition >= KVS_CONDITION_FIRST_KEY)
    filter->key.by &= ~(1U << (condition - KVS_CONDITION_FIRST_KEY));
  else if (lists[condition])
    g_clear_pointer (lists[condition], g_array_unref);
  else if (texts[condition])
    g_clear_pointer (texts[condition], g_free);
  else if (condition == KVS_CONDITION_LEVELS)
    filter->levels = 0;
  else if (condition == KVS_CONDITION_PC)
    filter->pc = KVS_ABSENT;
  else if (condition == KVS_CONDITION_NO_DOUBTFUL)
    filter->no_doubtful = FALSE;
  else
    {
      filter->min_duration = 0;
      filter->max_duration = G_MAXUINT64;
    }
}

static void
on_chip_clicked (KvsScopeBar *self, GtkWidget *button)
{
  Chip chip = 0;
  KvsQuery *filter;

  while (chip < CHIP_HIGHLIGHT && self->chips[chip] != button)
    chip++;
  if (chip == CHIP_LANES)
    kvs_view_state_select_lanes (self->state, 0, 0, FALSE);
  else if (chip == CHIP_HIGHLIGHT)
    kvs_view_state_take_highlight (self->state, NULL);
  else
    {
      filter = kvs_query_copy (kvs_view_state_get_filter (self->state));
      remove_from_filter (filter, chip - CHIP_FIRST_CONDITION);
      kvs_view_state_take_filter (self->state, filter);
    }
}

static void
show_chip (KvsScopeBar *self, Chip chip)
{
  g_autofree char *text = describe_chip (self->state, chip);
  g_autofree char *safe = text ? kvs_text_for_display (text) : NULL;
  g_autofree char *action = safe ? g_strdup_printf (_ ("Remove “%s”"), safe) : NULL;
  GtkWidget *button = self->chips[chip];

  gtk_widget_set_visible (button, text != NULL);
  if (!text)
    return;
  gtk_label_set_text (
      GTK_LABEL (gtk_widget_get_first_child (gtk_button_get_child (GTK_BUTTON (button)))), safe);
  gtk_widget_set_tooltip_text (button, action);
  kvs_set_accessible_label (button, action);
}

static void
show_range (KvsScopeBar *self)
{
  KvsRange range = kvs_view_state_get_range (self->state),
           whole = kvs_view_state_get_whole (self->state);
  const KvsTrace *trace = kvs_view_state_get_trace (self->state);
  const KvsDotBox *box = kvs_view_state_get_box (self->state);
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean is_visiting = kvs_view_state_is_visiting (self->state);
  gboolean has_selection = kvs_view_state_get_selection (self->state, NULL) && !is_visiting;
  const char *kind = is_visiting ? _ ("Previous view") : _ ("Visible range");

  if (has_selection)
    kind = _ ("Selection");
  else if (range.from == whole.from && range.to == whole.to)
    kind = _ ("Whole trace");
  if (!g_str_equal (kind, gtk_label_get_text (GTK_LABEL (self->kind))))
    gtk_label_set_text (GTK_LABEL (self->kind), kind);
  kvs_add_phrase (text, kvs_describe_period (trace, range));
  kvs_add_phrase (text, box ? kvs_describe_box (trace, box) : NULL);
  gtk_label_set_text (GTK_LABEL (self->range), text->str);
  gtk_widget_set_visible (self->back_button, is_visiting);
  gtk_widget_set_visible (self->clear_button, has_selection);
}

static void
on_state_changed (KvsScopeBar *self, KvsChange changes)
{
  if (changes & (KVS_CHANGE_RANGE | KVS_CHANGE_SELECTION))
    show_range (self);
  if (changes & KVS_CHANGE_REPORT)
    gtk_widget_set_sensitive (self->idle,
                              kvs_report_heeds_no_idle (kvs_view_state_get_trace (self->state),
                                                        kvs_view_state_get_report (self->state)));
  if (!(changes & (KVS_CHANGE_FILTER | KVS_CHANGE_LANES | KVS_CHANGE_HIGHLIGHT)))
    return;
  for (Chip chip = 0; chip < N_CHIPS; chip++)
    show_chip (self, chip);
  gtk_check_button_set_active (GTK_CHECK_BUTTON (self->idle),
                               !kvs_view_state_get_filter (self->state)->no_idle);
}

static void
on_idle_toggled (KvsScopeBar *self, GtkCheckButton *button)
{
  KvsQuery *filter;

  if (kvs_view_state_get_filter (self->state)->no_idle != gtk_check_button_get_active (button))
    return;
  filter = kvs_query_copy (kvs_view_state_get_filter (self->state));
  filter->no_idle = !filter->no_idle;
  kvs_view_state_take_filter (self->state, filter);
}

static void
clear_selection (KvsScopeBar *self)
{
  kvs_view_state_set_selection (self->state, NULL);
}

static void
go_back (KvsScopeBar *self)
{
  kvs_view_state_set_visible (self->state, kvs_view_state_get_range (self->state));
}

static GtkWidget *
append (KvsScopeBar *self, GtkWidget *child, const char *css_class)
{
  if (css_class)
    gtk_widget_add_css_class (child, css_class);
  gtk_box_append (GTK_BOX (self), child);
  return child;
}

static void
kvs_scope_bar_finalize (GObject *object)
{
  g_object_unref (KVS_SCOPE_BAR (object)->state);
  G_OBJECT_CLASS (kvs_scope_bar_parent_class)->finalize (object);
}

static void
kvs_scope_bar_class_init (KvsScopeBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kvs_scope_bar_finalize;
}

static void
kvs_scope_bar_init (KvsScopeBar *self)
{
  gtk_box_set_spacing (GTK_BOX (self), 6);
  gtk_widget_add_css_class (GTK_WIDGET (self), "scope-bar");
  self->kind = append (self,
                       g_object_new (GTK_TYPE_LABEL, "name", "scope", "tooltip-text",
                                     _ ("What the tables cover"), NULL),
                       "heading");
  self->range = append (self,
                        g_object_new (GTK_TYPE_LABEL, "name", "range", "ellipsize",
                                      PANGO_ELLIPSIZE_END, "selectable", TRUE, NULL),
                        "numeric");
  self->clear_button = append (
      self, kvs_icon_button_new ("window-close-symbolic", _ ("Clear the Selection")), "circular");
  g_signal_connect_swapped (self->clear_button, "clicked", G_CALLBACK (clear_selection), self);
  self->back_button = append (self, gtk_button_new_with_mnemonic (_ ("_Zoom Back Out")), "chip");
  g_signal_connect_swapped (self->back_button, "clicked", G_CALLBACK (go_back), self);

  for (Chip chip = 0; chip < N_CHIPS; chip++)
    {
      GtkWidget *content = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

      gtk_box_append (GTK_BOX (content),
                      g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END,
                                    "max-width-chars", 32, NULL));
      gtk_box_append (GTK_BOX (content), gtk_image_new_from_icon_name ("window-close-symbolic"));
      self->chips[chip] = append (
          self, g_object_new (GTK_TYPE_BUTTON, "child", content, "focus-on-click", FALSE, NULL),
          "chip");
      g_signal_connect_swapped (self->chips[chip], "clicked", G_CALLBACK (on_chip_clicked), self);
    }

  self->idle = append (self, gtk_check_button_new_with_mnemonic (_ ("_Idle exits")), NULL);
  g_object_set (self->idle, "hexpand", TRUE, "halign", GTK_ALIGN_END, "tooltip-text",
                _ ("Count the exits in which the guest had nothing to do"), NULL);
  g_signal_connect_swapped (self->idle, "toggled", G_CALLBACK (on_idle_toggled), self);
}

GtkWidget *
kvs_scope_bar_new (KvsViewState *state)
{
  KvsScopeBar *self = g_object_new (KVS_TYPE_SCOPE_BAR, NULL);

  self->state = g_object_ref (state);
  gtk_widget_set_visible (self->idle, kvs_trace_count_vcpus (kvs_view_state_get_trace (state)) > 0);
  g_signal_connect_object (state, "changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
  on_state_changed (self, KVS_CHANGE_ALL);
  return GTK_WIDGET (self);
}
