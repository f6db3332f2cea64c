#pragma once

#include <glib.h>

/* GLib aborts when an allocation fails, as it does under “ulimit -v”. After this call the program
 * prints the message of kvs_fail_out_of_memory () instead, and exits with status 1. Call it at the
 * start of main (), after kvs_init_locale (). */
void kvs_install_out_of_memory_handler (void);

/* Lets another thread end so even if its own stack is used up. @stack must outlast the thread. */
typedef struct
{
  char bytes[64 << 10];
} KvsCrashStack;

void kvs_set_crash_stack (KvsCrashStack *stack);

/* Ends the program in that way, for a small allocation that failed in another library. */
G_GNUC_NORETURN void kvs_exit_out_of_memory (void);
/* Ends the process in the same way, for another loss that nothing can be done about. */
G_GNUC_NORETURN void kvs_exit_with_message (const char *message);
