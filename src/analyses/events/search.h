#pragma once

#include "model/workspace.h"

/* Looks for a phrase in "COMM EVENT: TEXT", in any case. In an exit's text, the kernel's name of a
 * reason and the kvm plugin's stand for each other. Any thread may use it. */
typedef struct _KvsEventSearch KvsEventSearch;

KvsEventSearch *kvs_event_search_new (const KvsWorkspace *workspace, const char *phrase);
void kvs_event_search_free (KvsEventSearch *search);

/* @line is scratch. */
gboolean kvs_event_search_matches (const KvsEventSearch *search, const KvsRecord *record,
                                   const char *text, GString *line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventSearch, kvs_event_search_free)
