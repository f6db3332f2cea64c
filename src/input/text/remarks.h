#pragma once

#include "input/recording.h"

/* The lines of a text trace that are no events. */

/* "CPU:3 [120 EVENTS DROPPED]" and its like. @count is 0 where the line has none. */
gboolean kvs_remark_parse_loss (const char *line, guint64 *cpu, guint64 *count);
/* "...", "<snip>", "[40000 lines cut]" and their like. */
gboolean kvs_remark_is_elision (const char *line);
/* A stack frame, or a reader's "^^^ here": it adds to the line before, and hides no events. */
gboolean kvs_remark_is_annotation (const char *line);
/* Notes in @recording what a line of a tool's header says. FALSE for any other line. */
gboolean kvs_remark_parse_header (const char *line, KvsRecording *recording);
