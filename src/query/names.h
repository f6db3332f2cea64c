#pragma once

#include "model/workspace.h"

/* The user's own names for a guest's devices and code. Immutable: adding gives a new set. NULL is
 * the empty set. */
typedef struct _KvsNames KvsNames;

/* A file in the form of /proc/iomem, /proc/ioports or /proc/interrupts. One whose ranges all end
 * below 0x10000 holds ports. */
KvsNames *kvs_names_with_ranges (const KvsNames *names, const char *path, GError **error);
/* A guest's kallsyms or System.map. */
KvsNames *kvs_names_with_symbols (const KvsNames *names, const char *path, GError **error);
/* The kallsyms in the traces of the guests. Each applies to its own VM, unless there is a file of
 * symbols. The result may be NULL. */
KvsNames *kvs_names_with_guests (KvsNames *names, const KvsWorkspace *workspace);
KvsNames *kvs_names_ref (KvsNames *names);
void kvs_names_unref (KvsNames *names);

/* The absolute paths of the files that were read. The list ends in NULL, and the other may be NULL.
 */
const char *const *kvs_names_get_range_files (const KvsNames *names);
const char *kvs_names_get_symbol_file (const KvsNames *names);

/* The user's name for a detail, or else ours. May be NULL. */
const char *kvs_names_get_label (const KvsNames *names, const KvsTerm *detail);
/* What serves a detail. Falls back on its label and then on its name. */
const char *kvs_names_get_device (const KvsNames *names, const KvsTerm *detail);
/* "native_write_msr+0x4", or NULL. @guest is that of the vCPU's KvsOwner. */
char *kvs_names_get_symbol (const KvsNames *names, guint guest, guint64 address);
/* The same without the offset, or 0. */
GQuark kvs_names_get_function (const KvsNames *names, guint guest, guint64 address);
/* FALSE if there is no such symbol. */
gboolean kvs_names_find_address (const KvsNames *names, const char *symbol, guint64 *address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsNames, kvs_names_unref)
