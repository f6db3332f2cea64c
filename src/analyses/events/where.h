#pragma once

#include "model/workspace.h"

/* Tests the fields of records against an expression (see expression.h), and formats no text.
 * libtraceevent does that in child processes, which start when needed. Any thread may use it. */
typedef struct _KvsWhere KvsWhere;

/* Fails with KVS_ERROR_USAGE where @text is no expression, or has a comparison that suits no event
 * of @workspace. That must outlive the result. */
KvsWhere *kvs_where_new (const KvsWorkspace *workspace, const char *text, GError **error);
void kvs_where_free (KvsWhere *where);

/* Sets one of @matches for each of @records, which are all of one source. */
gboolean kvs_where_test (KvsWhere *where, const KvsRecord *records, guint n_records,
                         gboolean *matches, KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsWhere, kvs_where_free)
