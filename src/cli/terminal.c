#include "cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* No progress is shown for work that ends sooner than this. */
#define FIRST_UPDATE_US 400000
#define UPDATE_US 100000
#define MIN_WIDTH 80
#define ERASE_LINE "\r\033[K"

struct _KvsProgressLine
{
  KvsJob *job;
  GThread *thread;
  GAsyncQueue *stop;
};

static gboolean
is_terminal (int fd)
{
  return isatty (fd) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

static gpointer
show_progress (gpointer data)
{
  KvsProgressLine *line = data;
  gboolean is_shown = FALSE;

  while (!g_async_queue_timeout_pop (line->stop, is_shown ? UPDATE_US : FIRST_UPDATE_US))
    {
      const char *title = kvs_job_get_title (line->job);
      double fraction = kvs_job_get_fraction (line->job);

      if (title && fraction >= 0)
        fprintf (stderr, ERASE_LINE "%s… %.0f%%", title, 100 * fraction);
      else if (title)
        fprintf (stderr, ERASE_LINE "%s…", title);
      is_shown |= title != NULL;
    }
  if (is_shown)
    fputs (ERASE_LINE, stderr);
  return NULL;
}

KvsProgressLine *
kvs_progress_line_start (KvsJob *job)
{
  KvsProgressLine *line;

  if (!is_terminal (STDERR_FILENO))
    return NULL;
  line = g_new (KvsProgressLine, 1);
  line->job = job;
  line->stop = g_async_queue_new ();
  line->thread = g_thread_new ("kvs-progress", show_progress, line);
  return line;
}

void
kvs_progress_line_stop (KvsProgressLine *line)
{
  g_async_queue_push (line->stop, line);
  g_thread_join (line->thread);
  g_async_queue_unref (line->stop);
  g_free (line);
}

GSubprocess *
kvs_pager_start (void)
{
  const char *command =
      g_getenv ("KVMSCOPE_PAGER") ? g_getenv ("KVMSCOPE_PAGER") : g_getenv ("PAGER");
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autofree char *program = NULL;
  g_auto (GStrv) words = NULL;

  if (!command)
    command = "less";
  if (!is_terminal (STDOUT_FILENO) || !g_shell_parse_argv (command, NULL, &words, NULL))
    return NULL;
  /* A pager that is not installed would swallow the table. */
  program = g_find_program_in_path (words[0]);
  if (!program)
    return NULL;
  launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE);
  /* These make less quit if the output fits the screen, leave it there, and not wrap wide rows. */
  g_subprocess_launcher_setenv (launcher, "LESS", "FSX", FALSE);
  return g_subprocess_launcher_spawn (launcher, NULL, "/bin/sh", "-c", command, NULL);
}

guint
kvs_terminal_get_width (void)
{
  struct winsize size;

  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
    return 0;
  return MAX (size.ws_col, MIN_WIDTH);
}
