#include "base/temporary-name.h"

#include <signal.h>
#include <unistd.h>

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                     SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ };

static GMutex lock;
/* It is static so that the signal handler, which may run on any thread, never reads freed memory.
 * A path that is cut to fit is still too long for the kernel. */
static char current_path[PATH_MAX + 1];

void
kvs_temporary_name_abandon (void)
{
  unlink (current_path);
}

static void
remove_and_die (int signal_number)
{
  kvs_temporary_name_abandon ();
  (void) signal (signal_number, SIG_DFL);
  (void) raise (signal_number);
}

/* Leaves alone the signals that the program ignores or handles itself. */
static void
replace_handlers (sighandler_t from, sighandler_t to)
{
  for (guint i = 0; i < G_N_ELEMENTS (fatal_signals); i++)
    {
      struct sigaction action;

      if (sigaction (fatal_signals[i], NULL, &action) == 0 && action.sa_handler == from)
        sigaction (fatal_signals[i], &(struct sigaction){ .sa_handler = to }, NULL);
    }
}

KvsTemporaryName *
kvs_temporary_name_new (const char *final_path)
{
  g_autofree char *folder = g_path_get_dirname (final_path);
  g_autofree char *unique = g_uuid_string_random ();
  KvsTemporaryName *name = g_new (KvsTemporaryName, 1);

  g_mutex_lock (&lock);
  g_snprintf (current_path, sizeof current_path, "%s/.kvmscope-%s", folder, unique);
  replace_handlers (SIG_DFL, remove_and_die);
  name->path = current_path;
  return name;
}

void
kvs_temporary_name_free (KvsTemporaryName *name)
{
  unlink (name->path);
  replace_handlers (remove_and_die, SIG_DFL);
  g_mutex_unlock (&lock);
  g_free (name);
}
