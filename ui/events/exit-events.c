#include "ui/events/exit-events.h"

#include "analyses/events/select.h"
#include "analyses/events/viewport.h"
#include "base/text.h"
#include "base/units.h"
#include "ui/state/worker.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MAX_ROWS 20
#define MAX_TEXT_LINES 4

typedef struct
{
  KvsEventFilter *filter;
  KvsPrinter *printer;
  guint64 n_events; /* The worker fills this in. */
} Request;

struct _KvsExitEvents
{
  GtkBox parent_instance;

  KvsViewState *state;
  KvsPrinter *printer;
  KvsWorker *worker;
};

G_DEFINE_FINAL_TYPE (KvsExitEvents, kvs_exit_events, GTK_TYPE_BOX)

static GtkWidget *
add_label (gpointer box, const char *text, const char *style)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "max-width-chars", 1, "hexpand",
                    TRUE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, NULL);

  if (style)
    gtk_widget_add_css_class (label, style);
  gtk_box_append (box, label);
  return label;
}

static void
add_event (KvsExitEvents *self, const KvsTable *table, guint row, gint64 start)
{
  gint64 time = kvs_table_get_cell (table, row, KVS_EVENT_COLUMN_TIME)->integer;
  g_autofree char *delay = kvs_format_duration (time - start, kvs_table_is_in_ticks (table));
  g_autofree char *offset = g_strconcat ("+", delay, NULL);
  g_autofree char *name = kvs_table_format_cell (table, row, KVS_EVENT_COLUMN_NAME);
  g_autofree char *text = kvs_table_format_cell (table, row, KVS_EVENT_COLUMN_TEXT);
  GtkWidget *event = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *title = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  add_label (title, name, NULL);
  gtk_box_append (GTK_BOX (title),
                  g_object_new (GTK_TYPE_LABEL, "label", offset, "css-classes",
                                (const char *[]){ "numeric", "dim-label", NULL }, NULL));
  gtk_box_append (GTK_BOX (event), title);
  g_object_set (add_label (event, text, "caption"), "lines", MAX_TEXT_LINES, "ellipsize",
                PANGO_ELLIPSIZE_END, NULL);
  gtk_box_append (GTK_BOX (self), event);
}

static void
clear (KvsExitEvents *self)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (self)));)
    gtk_box_remove (GTK_BOX (self), child);
}

static gpointer
read_events (gpointer input, KvsJob *job, GError **error)
{
  Request *request = input;
  g_autoptr (KvsEventList) list = kvs_events_select (request->filter, NULL, job, error);
  g_autoptr (KvsEventViewport) viewport = NULL;

  if (!list)
    return NULL;
  request->n_events = kvs_event_list_get_n_rows (list);
  viewport = kvs_event_viewport_new (list, request->printer);
  return kvs_event_viewport_read (viewport, 0, MAX_ROWS, job, error);
}

static void
show_events (gpointer owner, gpointer input, gpointer table, const GError *error)
{
  const Request *request = input;
  guint64 n_more = request->n_events - MIN (request->n_events, MAX_ROWS);
  g_autofree char *note = NULL;

  clear (owner);
  add_label (owner, _ ("Events"), "heading");
  for (guint row = 0; table && row < kvs_table_get_n_rows (table); row++)
    add_event (owner, table, row, request->filter->query->from);
  if (error)
    note = kvs_message_for_display (error->message);
  else if (n_more > 0)
    note = g_strdup_printf (ngettext ("%" PRIu64 " more is in the Events tab",
                                      "%" PRIu64 " more are in the Events tab", n_more),
                            n_more);
  if (note)
    add_label (owner, note, "dim-label");
}

static void
request_free (gpointer data)
{
  Request *request = data;

  kvs_event_filter_free (request->filter);
  kvs_printer_unref (request->printer);
  g_free (request);
}

static void
refresh (KvsExitEvents *self)
{
  static const KvsWork work = { .run = read_events,
                                .done = show_events,
                                .free_input = request_free,
                                .free_result = (GDestroyNotify) kvs_table_unref };
  Request *request;
  KvsSpanRef exit;

  kvs_worker_cancel (self->worker);
  clear (self);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !kvs_view_state_get_exit (self->state, &exit))
    return;
  request = g_new (Request, 1);
  *request = (Request){ .filter = kvs_event_filter_new_for_exit (
                            kvs_view_state_get_trace (self->state), exit),
                        .printer = kvs_printer_ref (self->printer) };
  kvs_worker_start (self->worker, &work, request);
}

static void
on_state_changed (KvsExitEvents *self, KvsChange changes)
{
  if (changes & KVS_CHANGE_SPAN)
    refresh (self);
}

static void
kvs_exit_events_dispose (GObject *object)
{
  KvsExitEvents *self = KVS_EXIT_EVENTS (object);

  if (self->state)
    g_signal_handlers_disconnect_by_data (self->state, self);
  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->printer, kvs_printer_unref);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (kvs_exit_events_parent_class)->dispose (object);
}

static void
kvs_exit_events_class_init (KvsExitEventsClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = kvs_exit_events_dispose;
}

static void
kvs_exit_events_init (KvsExitEvents *self)
{
  self->worker = kvs_worker_new (self);
  g_signal_connect (self, "map", G_CALLBACK (refresh), NULL);
}

GtkWidget *
kvs_exit_events_new (KvsViewState *state, KvsPrinter *printer)
{
  KvsExitEvents *self = g_object_new (KVS_TYPE_EXIT_EVENTS, "orientation", GTK_ORIENTATION_VERTICAL,
                                      "spacing", 6, "hexpand", FALSE, NULL);

  self->state = g_object_ref (state);
  self->printer = kvs_printer_ref (printer);
  g_signal_connect_swapped (state, "changed", G_CALLBACK (on_state_changed), self);
  return GTK_WIDGET (self);
}
