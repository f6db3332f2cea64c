#pragma once

#include "model/trace.h"

#include <adwaita.h>

typedef void (*KvsPathFunc) (gpointer owner, const char *path, gpointer data);

typedef struct
{
  const char *title;
  const char *save_name; /* the name to suggest; NULL to open a file */
  KvsPathFunc chosen;    /* not called if the user cancels, or the owner is gone */
  gpointer data;
  GDestroyNotify free_data;
  gboolean is_folder;
} KvsFileQuestion;

/* Asks for a local file, over the window of the widget @owner. */
void kvs_choose_file (gpointer owner, const KvsFileQuestion *question);

/* "boot.trace.dat" and "exits.csv" give "boot-exits.csv". */
char *kvs_suggest_file_name (const KvsTrace *trace, const char *ending);

/* Runs @save on a worker, and tells the user how it went. It is finished even if the window is
 * closed meanwhile. A @path that has been opened as a trace is refused. Takes @data. */
typedef gboolean (*KvsSaveFunc) (const char *path, gpointer data, KvsJob *job, GError **error);
void kvs_save_in_background (gpointer widget, const char *path, KvsSaveFunc save, gpointer data,
                             GDestroyNotify free_data);

/* Runs @func on a worker, and puts the text that it returns on the clipboard. Takes @data. */
typedef char *(*KvsTextFunc) (gpointer data, KvsJob *job, GError **error);
void kvs_copy_in_background (gpointer widget, KvsTextFunc func, gpointer data,
                             GDestroyNotify free_data);

/* A dialog with plain text. */
void kvs_show_error (gpointer widget, const char *heading, const GError *error);
