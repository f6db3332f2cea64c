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
has_word_of_elision (const char *line)
{
  static const char *const stems[] = { "snip",  "cut",    "skip",    "omit",    "elided", "trimmed",
                                       "lines", "repeat", "removed", "truncat", "later",  "etc" };

  for (const char *at = line; *at; at++)
    if (at == line || !kvs_is_word_char (at[-1]))
      for (gsize i = 0; i < G_N_ELEMENTS (stems); i++)
        if (g_ascii_strncasecmp (at, stems[i], strlen (stems[i])) == 0)
          return TRUE;
  return FALSE;
}

gboolean
kvs_remark_is_elision (const char *line)
{
  const char *inside = line + strspn (line, "[(<{/*-= ");

  if (g_str_has_prefix (inside, "..") || g_str_has_prefix (inside, "…") ||
      g_str_has_prefix (inside, "⋮") || !line[strspn (line, ".: ")])
    return TRUE;
  return !strchr (inside, '=') && !strstr (inside, "0x") && has_word_of_elision (inside);
}

/* perf's "ffffffff81001008 vcpu_run+0x8 ([kernel.kallsyms])", which may lack the last part. */
static gboolean
is_perf_frame (const char *line)
{
  guint64 address;
  const char *symbol = kvs_scan_literal (kvs_scan_hex (line, &address), " ");

  return symbol && !kvs_has_hex_prefix (line) &&
         (strstr (symbol, " (/") || strstr (symbol, " ([") || strstr (symbol, "+0x") ||
          strstr (symbol, " (inlined)") || (address > G_MAXUINT32 && !strchr (symbol, ' ')));
}

gboolean
kvs_remark_is_annotation (const char *line)
{
  return g_str_has_prefix (line, "=> ") || is_perf_frame (line) || *line == '^' ||
         g_str_has_prefix (line, "PERF_RECORD_");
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

/* tracefs's "# entries-in-buffer/entries-written: 3429/7231   #P:2", or in the latency format
 * "# latency: 0 us, #3429/7231, CPU#0 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:2)". */
static gboolean
keep_counts (const char *line, KvsRecording *recording)
{
  guint64 latency, kept, written;
  const char *at = kvs_scan_literal (line, "# entries-in-buffer/entries-written: ");

  if (!at)
    at = kvs_scan_literal (kvs_scan_unsigned (kvs_scan_literal (line, "# latency: "), &latency),
                           " us, #");
  at = kvs_scan_unsigned (kvs_scan_literal (kvs_scan_unsigned (at, &kept), "/"), &written);
  if (!at)
    return FALSE;
  if (written > kept && written < KVS_MAX_TIME)
    recording->n_lost = written - kept;
  keep_cpus (kvs_scan_literal (strstr (at, "#P:"), "#P:"), recording);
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
