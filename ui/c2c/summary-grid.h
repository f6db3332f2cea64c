#pragma once

#include "output/table.h"

#include <gtk/gtk.h>

/* The counters of kvs_summary_new (), in groups side by side. */
GtkWidget *kvs_summary_grid_new (const KvsTable *summary);
