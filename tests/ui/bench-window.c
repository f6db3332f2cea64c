/* Times the real window on one trace, and prints "name milliseconds" lines.
 * Run it on a screen of at least 1920x1080: bench-window FILE
 * With KVS_BENCH_LIVE set, it plays FILE, a perf pipe, into a live window instead. */

#include "config.h"

#include "timing.h"
#include "ui/application.h"
#include "ui/state/worker.h"
#include "ui/tabs/tab-export.h"
#include "ui/window/trace-view.h"
#include "ui/window/window.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define WIDTH 1920
#define HEIGHT 1080
#define N_FRAMES 41
#define QUIET_MS 250
#define N_LIVE_STEPS 200
#define LIVE_STEP_US 50000

/* Stalls: the time from one poll of the main loop to the next, GTK's drawing included. The figures
 * in processor time tell our work from a busy machine. */

static struct
{
  double woke;
  double woke_cpu;
  double longest;
  double longest_cpu;
} stall;

static int
timed_poll (GPollFD *fds, guint n_fds, int timeout)
{
  int result;

  stall.longest = MAX (stall.longest, read_ms (CLOCK_MONOTONIC) - stall.woke);
  stall.longest_cpu = MAX (stall.longest_cpu, read_ms (CLOCK_THREAD_CPUTIME_ID) - stall.woke_cpu);
  result = g_poll (fds, n_fds, timeout < 0 ? 10 : MIN (timeout, 10));
  stall.woke = read_ms (CLOCK_MONOTONIC);
  stall.woke_cpu = read_ms (CLOCK_THREAD_CPUTIME_ID);
  return result;
}

static void
run_until_quiet (void)
{
  for (double last_work = read_ms (CLOCK_MONOTONIC);
       read_ms (CLOCK_MONOTONIC) < last_work + QUIET_MS;)
    if (g_main_context_iteration (NULL, TRUE) || kvs_workers_are_busy ())
      last_work = read_ms (CLOCK_MONOTONIC);
}

/* Prints the longest stall since the last call, unless @name is NULL. */
static void
end_phase (const char *name)
{
  run_until_quiet ();
  if (name)
    g_print ("stall_%s_ms %.3f\ncpu_stall_%s_ms %.3f\n", name, stall.longest, name,
             stall.longest_cpu);
  stall.longest = stall.longest_cpu = 0;
}

/* Frames */

typedef struct
{
  double start;
  double length;
} Frame;

static void
on_before_paint (Frame *frame)
{
  frame->start = read_ms (CLOCK_MONOTONIC);
}

static void
on_after_paint (Frame *frame)
{
  gdk_display_sync (gdk_display_get_default ());
  frame->length = read_ms (CLOCK_MONOTONIC) - frame->start;
}

/* The median frame, with the X server's part, after each @change. */
static double
time_frames (GtkWidget *window, void (*change) (gpointer target, int step), gpointer target)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
  double times[N_FRAMES];
  Frame frame = { 0 };

  g_signal_connect_swapped (clock, "before-paint", G_CALLBACK (on_before_paint), &frame);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_after_paint), &frame);
  for (int i = 0; i < N_FRAMES; i++)
    {
      change (target, i);
      gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
      for (frame.length = 0; frame.length == 0;)
        g_main_context_iteration (NULL, TRUE);
      times[i] = frame.length;
    }
  g_signal_handlers_disconnect_by_data (clock, &frame);
  return find_median (times, N_FRAMES);
}

static void
pan (gpointer state, int step)
{
  kvs_view_state_pan (state, step < N_FRAMES / 2 ? 0.02 : -0.02);
}

static void
zoom_in (gpointer state, int step)
{
  kvs_view_state_zoom (state, 0.7, 0.5);
}

static void
scroll (gpointer adjustment, int step)
{
  gtk_adjustment_set_value (adjustment, step * 120);
}

/* GTK draws only what has changed. */
static void
recolor (gpointer window, int step)
{
  (step % 2 ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (window, "view");
}

/* The window */

static GtkWidget *
find_widget (GtkWidget *widget, const char *type)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (g_str_equal (G_OBJECT_TYPE_NAME (widget), type))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child && !found;
       child = gtk_widget_get_next_sibling (child))
    found = find_widget (child, type);
  return found;
}

static void
sort_by_each_column (GtkWidget *window)
{
  for (guint column = 0; column < 8; column++)
    {
      g_signal_emit_by_name (find_widget (window, "KvsTableGrid"), "heading-clicked", column);
      run_until_quiet ();
    }
}

static void
filter (KvsViewState *state, const char *search, guint64 min_duration)
{
  KvsQuery *query = kvs_query_copy (kvs_view_state_get_filter (state));

  g_free (query->search);
  query->search = g_strdup (search);
  query->min_duration = min_duration;
  kvs_view_state_take_filter (state, query);
  run_until_quiet ();
}

static void
time_window (GtkWidget *window, KvsTraceView *view, const char *folder)
{
  KvsViewState *state = kvs_trace_view_get_state (view);
  g_autofree char *path = g_build_filename (folder, "table.csv", NULL);

  kvs_view_state_zoom (state, 0.5, 0.5);
  g_print ("window_frame_ms %.3f\n", time_frames (window, pan, state));
  time_frames (window, zoom_in, state);
  kvs_view_state_set_visible (state, kvs_view_state_get_whole (state));
  time_frames (window, scroll,
               gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (find_widget (window, "KvsLanes"))));
  end_phase ("scroll");

  filter (state, "i", 0);
  filter (state, NULL, 10000);
  filter (state, NULL, 0);
  g_signal_emit_by_name (find_widget (window, "KvsTableGrid"), "row-clicked", 0);
  run_until_quiet ();
  kvs_view_state_take_highlight (state, NULL);
  end_phase ("filter");

  sort_by_each_column (window);
  kvs_trace_view_show_tab (view, "slowest");
  run_until_quiet ();
  gtk_spin_button_set_value (GTK_SPIN_BUTTON (find_widget (window, "GtkSpinButton")), 100000);
  run_until_quiet ();
  sort_by_each_column (window);
  end_phase ("sort");
  time_frames (
      window, scroll,
      gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (find_widget (window, "KvsTableGrid"))));
  end_phase ("table");

  kvs_export_tab_to (kvs_trace_view_get_tab (view), path);
  end_phase ("export");
  if (g_unlink (path) != 0)
    g_error ("nothing was exported");
}

typedef struct
{
  GMappedFile *file;
  int fd;
  _Atomic gboolean has_ended;
} Player;

static gpointer
play (gpointer data)
{
  Player *player = data;
  const char *bytes = g_mapped_file_get_contents (player->file);
  const gsize size = g_mapped_file_get_length (player->file), step = size / N_LIVE_STEPS + 1;

  for (gsize done = 0; done < size; done += step)
    {
      if (write (player->fd, bytes + done, MIN (step, size - done)) < 0)
        g_error ("the window has stopped reading");
      g_usleep (LIVE_STEP_US);
    }
  close (player->fd);
  player->has_ended = TRUE;
  return NULL;
}

static void
time_live_window (KvsWindow *window, const char *path)
{
  Player player = { .file = g_mapped_file_new (path, FALSE, NULL) };
  KvsRequest *request = g_new0 (KvsRequest, 1);
  GThread *thread;
  int fds[2];

  if (pipe2 (fds, O_CLOEXEC) != 0 || dup2 (fds[0], STDIN_FILENO) < 0)
    g_error ("there is no pipe");
  player.fd = fds[1];
  *request = (KvsRequest){ .path = g_strdup ("-"), .history_size = 256 << 20 };
  thread = g_thread_new ("player", play, &player);
  kvs_window_open (window, request);
  while (!player.has_ended)
    g_main_context_iteration (NULL, TRUE);
  end_phase ("live");
  if (!find_widget (GTK_WIDGET (window), "KvsLanes"))
    g_error ("the stream was never shown");
  g_thread_join (thread);
  g_mapped_file_unref (player.file);
}

static void
show (gpointer window)
{
  gtk_window_set_default_size (window, WIDTH, HEIGHT);
  gtk_window_present (window);
  end_phase (NULL);
}

static gboolean
has_lanes (GtkWidget *window)
{
  GtkWidget *lanes = find_widget (window, "KvsLanes");

  return lanes && gtk_widget_get_width (lanes) > 0 && gtk_widget_get_opacity (lanes) > 0;
}

static void
time_load (KvsWindow *window, const KvsRequest *request)
{
  const double start = read_ms (CLOCK_MONOTONIC);
  g_autofree char *status = NULL;

  kvs_window_open (window, kvs_request_copy (request));
  while (!has_lanes (GTK_WIDGET (window)))
    g_main_context_iteration (NULL, TRUE);
  g_print ("first_lanes_ms %.3f\n", read_ms (CLOCK_MONOTONIC) - start);
  while (kvs_workers_are_busy ())
    g_main_context_iteration (NULL, TRUE);
  g_print ("whole_ms %.3f\n", read_ms (CLOCK_MONOTONIC) - start);
  end_phase ("load");
  if (g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    g_print ("window_bytes %.0f\n",
             1024 * g_ascii_strtod (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL));
}

int
main (int argc, char **argv)
{
  g_autofree char *folder = g_dir_make_tmp ("kvmscope-XXXXXX", NULL);
  KvsRequest request = { .path = argv[1] };
  g_autoptr (GtkApplication) application = NULL;
  const gboolean is_live = g_getenv ("KVS_BENCH_LIVE") != NULL;
  GtkWidget *window;

  /* The user's sizes and recent files stay out of it. */
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  if (argc != 2 || !kvs_open_display ())
    {
      g_printerr ("usage: bench-window FILE, with a display\n");
      return 1;
    }
  g_object_set (gtk_settings_get_default (), "gtk-recent-files-enabled", FALSE, "gtk-cursor-blink",
                FALSE, NULL);
  application = GTK_APPLICATION (adw_application_new (KVS_APP_ID, G_APPLICATION_NON_UNIQUE));
  g_application_register (G_APPLICATION (application), NULL, NULL);
  g_main_context_set_poll_func (NULL, timed_poll);

  window = gtk_window_new ();
  show (window);
  g_print ("empty_frame_ms %.3f\n", time_frames (window, recolor, window));
  gtk_window_destroy (GTK_WINDOW (window));

  window = GTK_WIDGET (kvs_window_new (application, &request));
  show (window);
  if (is_live)
    time_live_window (KVS_WINDOW (window), request.path);
  else
    {
      time_load (KVS_WINDOW (window), &request);
      time_window (window, KVS_TRACE_VIEW (find_widget (window, "KvsTraceView")), folder);
    }
  gtk_window_destroy (GTK_WINDOW (window));
  return g_rmdir (folder) != 0;
}
