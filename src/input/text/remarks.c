#include "input/text/remarks.h"

#include "base/limits.h"
#include "input/text/scan.h"

gboolean
kvs_remark_parse_loss (const char *line, guint64 *cpu, guint64 *count)
{
  const char *at =
      kvs_scan_literal (kvs_scan_unsigned (kvs_scan_literal (line, "CPU:"), cpu), " [");
  const char *counted;

  *count = 0;
  if (!at)
    return kvs_scan_literal (kvs_scan_unsigned (kvs_scan_literal (line, "##### CPU "), cpu),
                             " buffer started") != NULL;
  if (g_str_has_prefix (at, "LOST "))
    at += strlen ("LOST ");
  counted = kvs_scan_unsigned (at, count);
  return g_str_has_prefix (kvs_skip_spaces (counted ? counted : at), "EVENTS");
}

static gboolean
keep_value (const char *line, const char *key, char **value)
{
  const char *rest = kvs_scan_literal (line, key);

  if (rest && !*value)
    *value = g_strdup (rest);
  return rest != NULL;
}

static gboolean
keep_cpus (const char *number, KvsRecording *recording)
{
  guint64 n_cpus;

  if (!kvs_scan_unsigned (number, &n_cpus) || n_cpus > KVS_MAX_CPUS)
    return FALSE;
  recording->n_cpus = MAX (recording->n_cpus, n_cpus);
  return TRUE;
}

/* tracefs: "# entries-in-buffer/entries-written: 3429/7231   #P:2". */
static gboolean
keep_counts (const char *line, KvsRecording *recording)
{
  guint64 kept, written;
  const char *at = kvs_scan_literal (line, "# entries-in-buffer/entries-written: ");

  at = kvs_scan_unsigned (kvs_scan_literal (kvs_scan_unsigned (at, &kept), "/"), &written);
  if (!at)
    return FALSE;
  if (written > kept && written < KVS_MAX_TIME)
    recording->n_lost = written - kept;
  keep_cpus (kvs_scan_literal (kvs_skip_spaces (at), "#P:"), recording);
  return TRUE;
}

gboolean
kvs_remark_parse_header (const char *line, KvsRecording *recording)
{
  const char *tool = NULL;

  if (keep_cpus (kvs_scan_literal (line, "cpus="), recording))
    tool = "trace-cmd report";
  else if (g_str_has_prefix (line, "# tracer: ") || keep_counts (line, recording))
    tool = "tracefs";
  else if (keep_value (line, "# os release : ", &recording->kernel) ||
           keep_value (line, "# arch : ", &recording->machine))
    tool = "perf script";
  if (tool && !recording->variant)
    recording->variant = g_strdup (tool);
  return tool != NULL;
}
