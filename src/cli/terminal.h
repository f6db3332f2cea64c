#pragma once

#include "base/job.h"

/* The progress line, the pager and the width, which only a terminal has. */

typedef struct _KvsProgressLine KvsProgressLine;

/* Shows the progress of @job on standard error. Returns NULL if that is not a terminal. */
KvsProgressLine *kvs_progress_line_start (KvsJob *job);
/* Erases the line and frees it. */
void kvs_progress_line_stop (KvsProgressLine *line);

/* Starts $KVMSCOPE_PAGER, $PAGER or less. Returns NULL if standard output is not a terminal, or if
 * the pager is not installed. */
GSubprocess *kvs_pager_start (void);

/* The width of standard output, but at least 80. Returns 0 if it is not a terminal, or does not
 * tell. */
guint kvs_terminal_get_width (void);
