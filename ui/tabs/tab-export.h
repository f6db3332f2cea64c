#pragma once

#include "ui/tabs/tab.h"

/* Writes the table of @tab as CSV, to a file that the user chooses or to @path. */
void kvs_export_tab (KvsTab *tab);
void kvs_export_tab_to (KvsTab *tab, const char *path);
/* Puts it on the clipboard, with tabs between the cells. */
void kvs_copy_tab (KvsTab *tab);
