#pragma once

#include "analyses/findings/findings.h"
#include "options/options.h"
#include "output/table.h"

/* The forms in which findings are handed out. */

typedef struct
{
  const KvsFindings *findings;
  KvsSeverity severity;         /* The only one to list, or KVS_SEVERITY_NONE for all. */
  const KvsOptionText *options; /* For the commands. It may be NULL. */
  KvsJob *job;
} KvsFindingsReport;

static inline gboolean
kvs_findings_report_lists (const KvsFindingsReport *report, const KvsFinding *finding)
{
  return report->severity == KVS_SEVERITY_NONE || report->severity == finding->severity;
}

/* docs/findings.md lists the columns. */
KvsTable *kvs_findings_to_table (const KvsFindingsReport *report);
/* Paragraphs for a terminal of @width cells. Settings and commands are never broken. */
char *kvs_findings_to_text (const KvsFindingsReport *report, guint width);
/* Writes @data, a KvsFindingsReport, as one HTML page with the timeline and the main tables. It is
 * a KvsWriteFunc, and writes nothing unless the whole page could be made. */
gboolean kvs_findings_write_page (GOutputStream *stream, gpointer data, GError **error);
