#pragma once

#include "output/table-writer.h"
#include "ui/state/view-state.h"

#include <adwaita.h>

/* A table to export or copy. */
typedef struct
{
  /* On a worker. */
  gboolean (*write) (gpointer data, KvsOutputFormat format, GOutputStream *stream, KvsJob *job,
                     GError **error);
  gpointer data;
  GDestroyNotify free_data;
} KvsExport;

/* Fills in @export to write @table as it is. FALSE if that is NULL. */
gboolean kvs_export_init_for_table (KvsExport *export, KvsTable *table);

/* A page below the timeline. Make one with
 *
 *   g_object_new (MY_TYPE_TAB, "state", state, "name", "events", "title", _("Events"), NULL)
 *
 * The name goes into the names of exported files. The state is there from constructed () on. */
#define KVS_TYPE_TAB (kvs_tab_get_type ())
G_DECLARE_DERIVABLE_TYPE (KvsTab, kvs_tab, KVS, TAB, AdwBin)

struct _KvsTabClass
{
  AdwBinClass parent_class;

  /* Gets what has changed since the last call; KVS_CHANGE_ALL at first. It is called only while the
   * tab is shown, and only some times a second while the user pans. */
  void (*update) (KvsTab *self, KvsChange changes);
  /* FALSE where there is nothing to export. */
  gboolean (*get_export) (KvsTab *self, KvsExport *export);
  /* Optional. Takes Ctrl+F while the focus is in the tab, for a search of its own. */
  void (*start_search) (KvsTab *self);
};

KvsViewState *kvs_tab_get_state (KvsTab *self);
const char *kvs_tab_get_title (KvsTab *self);
/* Gives the keyboard to its table or list, or else to its first control. */
void kvs_tab_focus (KvsTab *self);
