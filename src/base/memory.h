#pragma once

#include <glib.h>

/* Sets KVS_ERROR_LIMIT with the remedy, and returns FALSE. */
gboolean kvs_fail_out_of_memory (GError **error);
/* Fails likewise once the machine or one of our control groups is nearly out of memory: malloc ()
 * would go on succeeding until the kernel kills someone, perhaps a VM. */
gboolean kvs_check_memory (GError **error);
/* The test behind kvs_check_memory (). It reads the /proc and /sys below the folder @root. */
gboolean kvs_is_memory_low (const char *root);
