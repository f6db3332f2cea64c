#include "base/out-of-memory.h"

#include "base/memory.h"
#include "base/temporary-name.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* It is made in advance, while there is memory for it. */
static char *exit_message;

void
kvs_exit_out_of_memory (void)
{
  static atomic_flag is_exiting = ATOMIC_FLAG_INIT;

  if (!exit_message)
    g_error ("Out of memory");
  while (atomic_flag_test_and_set (&is_exiting))
    pause ();
  kvs_temporary_name_abandon ();
  while (write (STDERR_FILENO, exit_message, strlen (exit_message)) < 0 && errno == EINTR)
    continue;
  _exit (EXIT_FAILURE);
}

static void
handle_glib_error (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  /* A thread cannot be made when there is no room for its stack. */
  if (strstr (message, "failed to allocate") || strstr (message, "during 'pthread_create'") ||
      g_str_has_prefix (message, "creating thread"))
    kvs_exit_out_of_memory ();
  g_log_default_handler (domain, level, message, NULL);
}

/* GLib calls abort () directly where it has no memory left to log with. */
static void
handle_abort (int signal_number)
{
  if (errno == ENOMEM)
    kvs_exit_out_of_memory ();
  kvs_temporary_name_abandon ();
  (void) signal (signal_number, SIG_DFL);
  (void) raise (signal_number);
}

void
kvs_install_out_of_memory_handler (void)
{
  g_autoptr (GError) error = NULL;
  struct rlimit address_space;

  kvs_fail_out_of_memory (&error);
  exit_message = g_strdup_printf ("%s: %s\n", program_invocation_short_name, error->message);
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = handle_abort }, NULL);

#ifdef M_ARENA_MAX
  /* glibc would set 64 MiB of the allowance aside for each thread. */
  if (getrlimit (RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
    mallopt (M_ARENA_MAX, 1);
#endif
}
