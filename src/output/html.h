#pragma once

#include "output/table.h"

/* Appends @text, which may hold any bytes, so that it stays text in HTML and in SVG. */
void kvs_append_html_text (GString *out, const char *text);
/* Appends <@tag>@text</@tag>. @tag may go on with attributes. */
void kvs_append_html_element (GString *out, const char *tag, const char *text);
/* Appends the first @max_rows rows, and says how many more there are. Columns that are for export
 * only, or empty, are left out. */
void kvs_append_html_table (GString *out, const KvsTable *table, guint max_rows);
