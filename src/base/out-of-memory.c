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
static gboolean is_space_limited;

static G_GNUC_NORETURN void
exit_with_line (const char *line)
{
  static atomic_flag is_exiting = ATOMIC_FLAG_INIT;

  while (atomic_flag_test_and_set (&is_exiting))
    pause ();
  kvs_temporary_name_abandon ();
  while (write (STDERR_FILENO, line, strlen (line)) < 0 && errno == EINTR)
    continue;
  _exit (EXIT_FAILURE);
}

void
kvs_exit_with_message (const char *message)
{
  exit_with_line (g_strdup_printf ("%s: %s\n", program_invocation_short_name, message));
}

void
kvs_exit_out_of_memory (void)
{
  if (!exit_message)
    g_error ("Out of memory");
  exit_with_line (exit_message);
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

/* Where GLib has no memory left to log with, it calls abort (), or tries until its stack ends. */
static void
handle_crash (int signal_number)
{
  if (errno == ENOMEM)
    kvs_exit_out_of_memory ();
  kvs_temporary_name_abandon ();
  (void) signal (signal_number, SIG_DFL);
  (void) raise (signal_number);
}

void
kvs_set_crash_stack (KvsCrashStack *stack)
{
  if (is_space_limited)
    sigaltstack (&(stack_t){ .ss_sp = stack->bytes, .ss_size = sizeof stack->bytes }, NULL);
}

void
kvs_install_out_of_memory_handler (void)
{
  static KvsCrashStack stack;
  g_autoptr (GError) error = NULL;
  struct rlimit address_space;

  kvs_fail_out_of_memory (&error);
  exit_message = g_strdup_printf ("%s: %s\n", program_invocation_short_name, error->message);
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_glib_error, NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = handle_crash }, NULL);
  is_space_limited =
      getrlimit (RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY;
  kvs_set_crash_stack (&stack);
  if (is_space_limited)
    sigaction (SIGSEGV, &(struct sigaction){ .sa_handler = handle_crash, .sa_flags = SA_ONSTACK },
               NULL);

#ifdef M_ARENA_MAX
  /* Chunks then take the place of the tokens that they were made from, with no new page faults. */
  mallopt (M_MMAP_THRESHOLD, 1 << 20);
  mallopt (M_TRIM_THRESHOLD, 16 << 20);
  /* glibc would set 64 MiB of the allowance aside for each thread. */
  if (is_space_limited)
    mallopt (M_ARENA_MAX, 1);
  else
    mallopt (M_TOP_PAD, 1 << 20);
#endif
}
