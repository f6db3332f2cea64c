#pragma once

#include "model/workspace.h"

/* Gives records their text. libtraceevent and the plugins run in child processes, which start when
 * needed: one for each thread that prints at the same time. A record that crashes or stalls a child
 * gets a plainer text. */
typedef struct _KvsPrinter KvsPrinter;

/* @plugins are .so and .py files, NULL-terminated; it may be NULL. */
KvsPrinter *kvs_printer_new (KvsWorkspace *workspace, const char *const *plugins);
KvsPrinter *kvs_printer_ref (KvsPrinter *printer);
void kvs_printer_unref (KvsPrinter *printer);

KvsWorkspace *kvs_printer_get_workspace (const KvsPrinter *printer);

/* How long one record may take. Set it before printing. */
void kvs_printer_set_timeout (KvsPrinter *printer, guint milliseconds);
gboolean kvs_printer_has_plugins (const KvsPrinter *printer);
/* Fails where a plugin cannot be loaded, as printing would. */
gboolean kvs_printer_check (KvsPrinter *printer, KvsJob *job, GError **error);

/* Appends a NUL-terminated text per record to @texts. The texts may hold any other bytes. */
gboolean kvs_printer_print (KvsPrinter *printer, const KvsRecord *records, guint n_records,
                            GString *texts, KvsJob *job, GError **error);

/* Returns the next warning, fit for display, or NULL. Each is returned once. */
char *kvs_printer_take_warning (KvsPrinter *printer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsPrinter, kvs_printer_unref)
