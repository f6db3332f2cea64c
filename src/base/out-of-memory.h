#pragma once

#include <glib.h>

/* GLib aborts when an allocation fails, as it does under “ulimit -v”. After this call the program
 * prints the message of kvs_fail_out_of_memory () instead, and exits with status 1. Call it at the
 * start of main (), after kvs_init_locale (). */
void kvs_install_out_of_memory_handler (void);

/* Ends the program in that way, for a small allocation that failed in another library. */
G_GNUC_NORETURN void kvs_exit_out_of_memory (void);
