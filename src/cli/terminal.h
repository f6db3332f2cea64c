#pragma once

#include "base/job.h"

/* What only happens when a person is watching. */

/* Shows a job's progress on standard error. NULL if that is no terminal. */
typedef struct _KvsProgressLine KvsProgressLine;

KvsProgressLine *kvs_progress_line_start (KvsJob *job);
/* Erases it. */
void kvs_progress_line_stop (KvsProgressLine *line);

/* $KVMSCOPE_PAGER, $PAGER or less. NULL if standard output is no terminal, or there is none. */
GSubprocess *kvs_pager_start (void);
