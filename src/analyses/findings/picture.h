#pragma once

#include "analyses/findings/report.h"

/* Appends the vCPUs' timeline as an SVG element with its legend. It marks the report's findings. */
gboolean kvs_findings_append_picture (const KvsFindingsReport *report, GString *out,
                                      GError **error);
