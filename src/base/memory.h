#pragma once

#include <glib.h>

/* Sets KVS_ERROR_LIMIT with the remedy, and returns FALSE. */
gboolean kvs_fail_out_of_memory (GError **error);
/* Fails likewise once the machine or one of our control groups is nearly out of memory: malloc ()
 * would go on succeeding until the kernel kills someone, perhaps a VM. It also fails if spilling
 * has. */
gboolean kvs_check_memory (GError **error);
/* What the process can still take before that. It reads the /proc and /sys below @root. */
guint64 kvs_measure_free_memory (const char *root);

/* The bytes that the traces of this process may take. Unless it is set, the limit is what is free
 * when it is first asked for. */
void kvs_set_memory_limit (guint64 size);
guint64 kvs_get_memory_limit (void);
