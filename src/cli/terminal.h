#pragma once

#include "base/job.h"

/* The progress line and the pager, which are used only on a terminal. */

typedef struct _KvsProgressLine KvsProgressLine;

/* Shows the progress of @job on standard error. Returns NULL if that is not a terminal. */
KvsProgressLine *kvs_progress_line_start (KvsJob *job);
/* Erases the line and frees it. */
void kvs_progress_line_stop (KvsProgressLine *line);

/* Starts $KVMSCOPE_PAGER, $PAGER or less. Returns NULL if standard output is not a terminal, or if
 * the pager is not installed. */
GSubprocess *kvs_pager_start (void);
