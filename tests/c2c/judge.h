/* Holds kvmscope-cli against "perf c2c report --stdio". */
#pragma once

#include "support/support.h"

/* perf's report, ranked by "tot", "lcl", "rmt" or "peer". Without perf, the test is marked as
 * skipped and this is NULL. */
char *judge_report (const char *path, const char *metric, gboolean show_all);

/* Checks the summary, every line, and the offsets of the first lines. */
void judge_check (const char *path, const char *metric, gboolean show_all);
