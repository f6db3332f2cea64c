#pragma once

#include "record/host.h"

/* A buffer instance of tracefs that is ours alone, named kvmscope-PID-PURPOSE. */
typedef struct _KvsInstance KvsInstance;

/* It starts with tracing off, and with a clock on which all CPUs agree. If the process is killed,
 * the kernel stops it and takes its memory back. */
KvsInstance *kvs_instance_new (const char *tracefs, const char *purpose, guint buffer_kib,
                               GError **error);
/* Removes it with its triggers. Close the files that were opened in it first. */
void kvs_instance_free (KvsInstance *self);

const char *kvs_instance_get_name (const KvsInstance *self);
/* @file is relative to the instance's folder. Writing appends, as triggers need. */
gboolean kvs_instance_write (KvsInstance *self, const char *file, const char *text, GError **error);
/* A descriptor that does not block, or -1. */
int kvs_instance_open (KvsInstance *self, const char *file, GError **error);
/* @events are KvsPresetEvents. */
gboolean kvs_instance_enable (KvsInstance *self, const GArray *events, GError **error);

/* The name of the one synthetic event that this process may have. */
char *kvs_get_synthetic_name (void);
/* @definition is a line for synthetic_events. */
gboolean kvs_tracefs_define_synthetic (const char *tracefs, const char *definition, GError **error);
/* Removes the instances and synthetic events of runs that have ended, and those of this one that
 * are not in use. */
void kvs_tracefs_remove_leftovers (const KvsHost *host, const char *tracefs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsInstance, kvs_instance_free)
