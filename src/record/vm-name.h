#pragma once

#include <glib.h>

/* The name that a VMM's command line gives its VM, or NULL. @cmdline is as in /proc, with a NUL
 * behind its @length bytes. */
char *kvs_vm_name_from_cmdline (const char *cmdline, gsize length);
