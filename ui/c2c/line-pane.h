#pragma once

#include "analyses/c2c/line-details.h"
#include "ui/widgets/table-view.h"

#include <adwaita.h>

/* One open line: the verdict with its reasons, and the picture of its bytes. */
#define KVS_TYPE_LINE_PANE (kvs_line_pane_get_type ())
G_DECLARE_FINAL_TYPE (KvsLinePane, kvs_line_pane, KVS, LINE_PANE, AdwBin)

/* Has the pane fill @view with the line's offsets, and keep its choice in step with the picture. */
void kvs_line_pane_use_offsets_view (KvsLinePane *self, KvsTableView *view);
/* Takes @details, which may be NULL. @problems is why some of its addresses have no name. */
void kvs_line_pane_take_line (KvsLinePane *self, KvsLineDetails *details, GStrv problems);
