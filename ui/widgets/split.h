#pragma once

#include <gtk/gtk.h>

/* Holds a GtkPaned, and keeps its handle where the user put it when the window is resized. The
 * property "size" is the first child's share of a vertical one, and the second child's width in a
 * horizontal one. */
#define KVS_TYPE_SPLIT (kvs_split_get_type ())
G_DECLARE_FINAL_TYPE (KvsSplit, kvs_split, KVS, SPLIT, GtkWidget)
