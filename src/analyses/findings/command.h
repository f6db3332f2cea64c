#pragma once

#include "analyses/findings/findings.h"
#include "options/options.h"

/* The shell command that prints a finding's evidence. It is valid UTF-8 on one line. @options are
 * those with which the trace was read, or NULL. */
char *kvs_finding_make_command (const KvsFinding *finding, const KvsQuery *query,
                                const KvsOptionText *options);
/* The options that select what @query does, each after a space. */
char *kvs_query_spell_filter (const KvsQuery *query);
