/* Times KvsTableView against GtkColumnView, and prints the table of docs/performance.md.
 * It needs a display, and about 1 GB of memory. */

#include "column-view.h"
#include "timing.h"
#include "ui/application.h"
#include "ui/state/worker.h"
#include "ui/widgets/table-view.h"

#define WIDTH 1280
#define HEIGHT 400
#define N_COLUMNS 16
#define N_FRAMES 21
#define N_OPENINGS 5

typedef struct
{
  const char *title;
  GtkWidget *(*create) (KvsTable *table);
  void (*refresh) (GtkWidget *view, KvsTable *table);
} Contender;

static void
refresh_table_view (GtkWidget *view, KvsTable *table)
{
  kvs_table_view_set_table (KVS_TABLE_VIEW (view), table, NULL);
}

static GtkWidget *
create_table_view (KvsTable *table)
{
  GtkWidget *view = kvs_table_view_new ();

  refresh_table_view (view, table);
  return view;
}

static const Contender contenders[] = {
  {
      .title = "`KvsTableView`",
      .create = create_table_view,
      .refresh = refresh_table_view,
  },
  {
      .title = "`GtkColumnView`, by its model",
      .create = kvs_column_view_new,
      .refresh = kvs_column_view_replace_rows,
  },
  {
      .title = "`GtkColumnView`, visible cells only",
      .create = kvs_column_view_new,
      .refresh = kvs_column_view_rewrite_cells,
  },
};

/* Like a report: a name, then counts and durations. The numbers depend on @seed. */
static KvsTable *
make_table (guint n_rows, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  KvsColumn columns[N_COLUMNS] = { { .name = "name", .title = "Name", .type = KVS_COLUMN_TEXT } };
  KvsTable *table;

  for (guint i = 1; i < N_COLUMNS; i++)
    columns[i] =
        i % 4 ? (KvsColumn){ .name = "time_ns", .title = "Time", .type = KVS_COLUMN_DURATION }
              : (KvsColumn){ .name = "count", .title = "Count", .type = KVS_COLUMN_COUNT };
  table = kvs_table_new (columns, N_COLUMNS, FALSE, 0);
  for (guint row = 0; row < n_rows; row++)
    {
      g_autofree char *name = g_strdup_printf ("0x%x", row);

      kvs_table_add_row (table);
      kvs_table_put_text (table, name);
      for (guint i = 1; i < N_COLUMNS; i++)
        kvs_table_put_integer (table, g_rand_int_range (random, 100, 1000000));
    }
  return table;
}

static void
note_paint (gboolean *is_painted)
{
  *is_painted = TRUE;
}

/* Returns the main thread's processor time from @start to the end of the next frame. */
static double
finish_frame (GtkWidget *window, double start)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  gboolean is_painted = FALSE;

  /* A long table reaches KvsTableView through a worker. */
  while (kvs_workers_are_busy ())
    g_main_context_iteration (NULL, TRUE);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (note_paint), &is_painted);
  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (!is_painted)
    g_main_context_iteration (NULL, TRUE);
  g_signal_handlers_disconnect_by_data (clock, &is_painted);
  return read_ms (CLOCK_THREAD_CPUTIME_ID) - start;
}

static double
time_opening (GtkWidget *window, const Contender *contender, KvsTable *table)
{
  double times[N_OPENINGS];

  for (guint i = 0; i < N_OPENINGS; i++)
    {
      double start;

      gtk_window_set_child (GTK_WINDOW (window), NULL);
      finish_frame (window, 0);
      start = read_ms (CLOCK_THREAD_CPUTIME_ID);
      gtk_window_set_child (GTK_WINDOW (window), contender->create (table));
      times[i] = finish_frame (window, start);
    }
  return find_median (times, N_OPENINGS);
}

static double
time_refreshing (GtkWidget *window, const Contender *contender, KvsTable *const tables[2])
{
  double times[N_FRAMES];

  for (guint i = 0; i < N_FRAMES; i++)
    {
      double start = read_ms (CLOCK_THREAD_CPUTIME_ID);

      contender->refresh (gtk_window_get_child (GTK_WINDOW (window)), tables[(i + 1) % 2]);
      times[i] = finish_frame (window, start);
    }
  return find_median (times, N_FRAMES);
}

/* Drags the scrollbar from the top to the bottom. */
static double
time_scrolling (GtkWidget *window)
{
  GtkWidget *scroller = gtk_window_get_child (GTK_WINDOW (window));
  GtkAdjustment *adjustment;
  double times[N_FRAMES];

  while (!GTK_IS_SCROLLED_WINDOW (scroller))
    scroller = gtk_widget_get_first_child (scroller);
  adjustment = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller));
  for (guint i = 0; i < N_FRAMES; i++)
    {
      double range =
          gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment);
      double start = read_ms (CLOCK_THREAD_CPUTIME_ID);

      gtk_adjustment_set_value (adjustment, range * (i + 1) / N_FRAMES);
      times[i] = finish_frame (window, start);
    }
  return find_median (times, N_FRAMES);
}

int
main (void)
{
  static const guint row_counts[] = { 20, 1000, 1000000 };
  g_autoptr (GtkCssProvider) style = NULL;
  GtkWidget *window;

  if (!kvs_open_display ())
    {
      g_printerr ("bench-table needs a display\n");
      return 1;
    }
  adw_init ();
  style = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (style, KVS_RESOURCES "style.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  window = g_object_new (GTK_TYPE_WINDOW, "default-width", WIDTH, "default-height", HEIGHT, NULL);
  gtk_window_present (GTK_WINDOW (window));

  g_print ("| Rows | Widget | First frame | New numbers | Scrolling |\n|---|---|---|---|---|\n");
  for (guint i = 0; i < G_N_ELEMENTS (row_counts); i++)
    {
      g_autoptr (KvsTable) first = make_table (row_counts[i], 1);
      g_autoptr (KvsTable) second = make_table (row_counts[i], 2);

      for (guint j = 0; j < G_N_ELEMENTS (contenders); j++)
        {
          double opening = time_opening (window, &contenders[j], first);
          double refreshing =
              time_refreshing (window, &contenders[j], (KvsTable *[]){ first, second });
          double scrolling = time_scrolling (window);

          g_print ("| %u | %s | %.0f ms | %.0f ms | %.0f ms |\n", row_counts[i],
                   contenders[j].title, opening, refreshing, scrolling);
        }
      gtk_window_set_child (GTK_WINDOW (window), NULL);
    }
  gtk_window_destroy (GTK_WINDOW (window));
  return 0;
}
