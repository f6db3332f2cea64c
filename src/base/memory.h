#pragma once

#include <glib.h>

#define KVS_HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Page faults cost more than all else in filling a large block. This asks for huge pages, in the
 * parts of @memory that are whole ones. */
void kvs_prefer_huge_pages (void *memory, gsize size);

/* Sets KVS_ERROR_LIMIT with the remedy, and is FALSE. */
gboolean kvs_fail_out_of_memory (GError **error);
/* Fails likewise once the machine or its control group is nearly out of memory: malloc () would
 * go on succeeding until the kernel kills someone, perhaps a VM. */
gboolean kvs_check_memory (GError **error);
