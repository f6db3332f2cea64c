#pragma once

#include <glib.h>

/* Text from a trace can hold any bytes. These keep it text wherever it goes. */

/* Valid UTF-8 on one line: control characters, direction overrides and stray bytes become \xNN.
 * Safe for a terminal and a plain label; markup still needs g_markup_escape_text (). */
char *kvs_text_for_display (const char *text);
/* Appends the same, and returns the terminal cells that it takes. */
guint kvs_append_for_display (GString *out, const char *text);
/* The same for a message of ours, whose line breaks stay. */
char *kvs_message_for_display (const char *message);

/* A CSV cell that a spreadsheet will not run as a formula. */
void kvs_append_csv_text (GString *out, const char *text);
/* A JSON string with its quotes. */
void kvs_append_json_text (GString *out, const char *text);

/* The terminal cells that valid UTF-8 takes. */
guint kvs_text_width (const char *text);
/* The start of @text and "…", in at most @width terminal cells. */
char *kvs_text_ellipsize (const char *text, guint width);
/* Appends @text as lines of at most @width cells, broken at spaces. The first line goes on from
 * cell
 * @indent, and the others are indented to it. A longer word stays whole. */
void kvs_append_wrapped (GString *out, const char *text, guint indent, guint width);
