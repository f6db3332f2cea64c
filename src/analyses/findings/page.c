/* One HTML page that needs no other file. */

#include "config.h"

#include "analyses/findings/command.h"
#include "analyses/findings/picture.h"
#include "base/units.h"
#include "output/html.h"
#include "output/tables.h"

#include <glib/gi18n.h>

#define MAX_ROWS 15
#define MAX_VCPUS 256

/* The policy keeps a browser from running or loading anything, whatever a trace may hold. */
static const char head[] =
    "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #2e2e32; background: #fff;\n"
    "  max-width: 66em; margin: 2em auto; padding: 0 1em }\n"
    "h1 { font-size: 1.6em; margin-bottom: 0; overflow-wrap: anywhere }\n"
    "h2 { font-size: 1.25em; margin: 1.6em 0 .5em }\n"
    "h3 { font-size: 1.05em; margin: 0 }\n"
    "p, ul { margin: .45em 0 }\n"
    "section { border-left: 4px solid #9c6e03; padding: .1em 1em; margin: 1.3em 0 }\n"
    "section.problem { border-color: #c01c28 }\n"
    "h3 span { color: #9c6e03 }\n"
    ".problem h3 span { color: #c01c28 }\n"
    "code { background: #f3f3f5; border-radius: 3px; padding: 1px 4px; font-size: .88em;\n"
    "  overflow-wrap: anywhere; user-select: all }\n"
    ".dim { color: #6b6b70 }\n"
    ".table { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-size: .88em; white-space: nowrap }\n"
    "th, td { text-align: left; padding: 3px 7px; border-bottom: 1px solid #e4e4e6 }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    "svg { width: 100%; font-size: 11px; fill: #2e2e32; shape-rendering: crispEdges }\n"
    "svg .problem { fill: #c01c28 }\n"
    "svg .hint { fill: #9c6e03 }\n"
    ".legend span { margin-right: 1em; white-space: nowrap; font-size: .88em }\n"
    ".legend i { display: inline-block; width: .85em; height: .85em; margin-right: .35em;\n"
    "  outline: 1px solid #0002; print-color-adjust: exact }\n"
    "</style>\n";

static void
append_heading (const KvsFindingsReport *report, GString *out)
{
  const KvsQuery *query = report->findings->query;
  const KvsTraceInfo *info = kvs_trace_get_info (query->trace);
  const KvsRecording *recording = kvs_trace_get_recording (query->trace);
  const KvsRange whole = kvs_trace_get_range (query->trace);
  const guint n_vcpus = kvs_trace_count_vcpus (query->trace);
  g_autofree char *name = g_path_get_basename (kvs_trace_get_path (query->trace));
  g_autofree char *title = g_strdup_printf (_ ("Findings in %s"), name);
  g_autofree char *length = kvs_format_duration (whole.to - whole.from, recording->in_ticks);
  g_autofree char *filter = kvs_query_spell_filter (query);
  g_autoptr (GString) facts = g_string_new (info->arch->title);

  if (info->vendor)
    g_string_append_printf (facts, " %s", info->vendor);
  if (recording->kernel)
    g_string_append_printf (facts, " · Linux %s", recording->kernel);
  g_string_append (facts, " · ");
  g_string_append_printf (facts, ngettext ("%u vCPU", "%u vCPUs", n_vcpus), n_vcpus);
  if (recording->time_resolution > 0)
    g_string_append_printf (facts, " · %s", length);
  g_string_append (facts, " · kvmscope " KVS_VERSION);

  kvs_append_html_element (out, "title", title);
  g_string_append (out, "\n</head>\n<body>\n");
  kvs_append_html_element (out, "h1", title);
  kvs_append_html_element (out, "p class=\"dim\"", facts->str);
  if (!*filter)
    return;
  g_string_append (out, "\n<p>");
  kvs_append_html_text (out, _ ("This page covers only a part of the trace:"));
  kvs_append_html_element (g_string_append_c (out, ' '), "code", filter + 1);
  g_string_append (out, "</p>");
}

static void
append_remedies (const KvsAdvice *advice, GString *out)
{
  g_string_append (out, "\n<ul>\n");
  for (const KvsRemedy *remedy = advice->remedies; remedy->place; remedy++)
    {
      kvs_append_html_text (g_string_append (out, "<li>"), _ (remedy->place));
      if (remedy->setting)
        kvs_append_html_element (g_string_append (out, ": "), "code", remedy->setting);
      g_string_append (out, "</li>\n");
    }
  g_string_append (out, "</ul>\n");
  if (advice->caveat)
    kvs_append_html_element (out, "p", _ (advice->caveat));
}

static void
append_finding (const KvsFindingsReport *report, guint index, GString *out)
{
  const KvsFinding *finding = report->findings->list->pdata[index];
  g_autofree char *command =
      kvs_finding_make_command (finding, report->findings->query, report->options);

  g_string_append_printf (out, "\n<section class=\"%s\">\n<h3>%u. ",
                          kvs_severity_get_name (finding->severity), index + 1);
  kvs_append_html_element (out, "span", kvs_severity_get_title (finding->severity));
  kvs_append_html_text (g_string_append (out, ": "), _ (finding->advice->title));
  g_string_append (out, "</h3>\n");
  kvs_append_html_element (out, "p", finding->evidence);
  kvs_append_html_element (out, "p", _ (finding->advice->cause));
  append_remedies (finding->advice, out);
  kvs_append_html_text (g_string_append (out, "<p class=\"dim\">"), _ ("Evidence:"));
  kvs_append_html_element (g_string_append_c (out, ' '), "code", command);
  g_string_append (out, "</p>\n</section>\n");
}

static void
append_list (const char *title, const GPtrArray *items, GString *out)
{
  if (items->len == 0)
    return;
  kvs_append_html_element (out, "h2", title);
  g_string_append (out, "\n<ul>\n");
  for (guint i = 0; i < items->len; i++)
    kvs_append_html_element (out, "li", items->pdata[i]);
  g_string_append (out, "</ul>\n");
}

static void
append_findings (const KvsFindingsReport *report, GString *out)
{
  const KvsFindings *findings = report->findings;
  const KvsNotes *notes = kvs_trace_get_notes (findings->query->trace);
  g_autofree char *summary = kvs_findings_summarize (findings);
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();

  kvs_append_html_element (out, "h2", summary);
  for (guint i = 0; i < findings->list->len; i++)
    if (kvs_findings_report_lists (report, findings->list->pdata[i]))
      append_finding (report, i, out);
  append_list (_ ("Not checked"), findings->unchecked, out);
  for (guint i = 0; i < notes->len; i++)
    g_ptr_array_add (texts, ((const KvsNote *) notes->pdata[i])->display_text);
  append_list (_ ("About the recording"), texts, out);
}

/* Takes @table, and fails if that is NULL. @order may be NULL to keep the table's own. */
static gboolean
append_table (GString *out, const char *title, KvsTable *table, const char *order,
              const char *columns, guint max_rows)
{
  g_autoptr (KvsTable) taken = table;
  g_auto (GStrv) names = g_strsplit (columns, ",", -1);
  g_autoptr (KvsTable) sorted = NULL;
  g_autoptr (KvsTable) shown = NULL;

  if (!taken || kvs_table_get_n_rows (taken) == 0)
    return taken != NULL;
  sorted = order ? kvs_table_sort (taken, kvs_table_find_column (taken, order), FALSE)
                 : kvs_table_ref (taken);
  shown = kvs_table_select (sorted, (const char *const *) names, 0);
  kvs_append_html_element (out, "h2", title);
  kvs_append_html_table (g_string_append (out, "\n<div class=\"table\">"), shown, max_rows);
  g_string_append (out, "</div>\n");
  return TRUE;
}

static gboolean
append_tables (const KvsFindingsReport *report, GString *out, GError **error)
{
  static const KvsGrouping by_detail = { .keys = { KVS_BY_REASON, KVS_BY_DETAIL }, .n_keys = 2 };
  g_autoptr (KvsQuery) query = kvs_query_copy (report->findings->query);
  const KvsTraceInfo *info = kvs_trace_get_info (query->trace);
  KvsJob *job = report->job;

  query->no_doubtful = TRUE;
  query->no_idle = FALSE;
  if (!append_table (out, _ ("Where each vCPU’s time went"),
                     kvs_tabulate_budgets (query, job, error), NULL,
                     "vm,tid,vcpu,samples,unpaired,guest,idle,exit,kvm,vmm,preempted,asleep,poll,"
                     "resume,migrations",
                     MAX_VCPUS))
    return FALSE;
  query->no_idle = TRUE;
  return append_table (
             out, _ ("The costliest exits that are not idle"),
             kvs_tabulate_statistics (query, &by_detail, KVS_PERCENTILES_EXACT, job, error),
             info->has_entries ? "total" : "unpaired",
             info->has_entries ? "name,samples,time_pct,total,p50,p99,max,label"
                               : "name,unpaired,label",
             MAX_ROWS) &&
         append_table (out, _ ("The slowest of them"),
                       kvs_tabulate_slowest (query, MAX_ROWS, job, error), NULL,
                       "start,duration,tid,vcpu,name,detail,kvm,vmm,preempted,asleep,label",
                       MAX_ROWS) &&
         (!info->has_part[KVS_PART_PREEMPTED] ||
          append_table (out, _ ("Who held the CPU during them"),
                        kvs_tabulate_preemptors (query, job, error), NULL,
                        "comm,tid,samples,total,time_pct,max,wakeup", MAX_ROWS));
}

gboolean
kvs_findings_write_page (GOutputStream *stream, gpointer data, GError **error)
{
  const KvsFindingsReport *report = data;
  const KvsTrace *trace = report->findings->query->trace;
  g_autoptr (GString) out = g_string_new (head);

  append_heading (report, out);
  append_findings (report, out);
  if ((kvs_trace_get_info (trace)->has_entries &&
       !kvs_findings_append_picture (report, out, error)) ||
      !append_tables (report, out, error))
    return FALSE;
  g_string_append (out, "</body>\n</html>\n");
  return g_output_stream_write_all (stream, out->str, out->len, NULL,
                                    kvs_job_get_cancellable (report->job), error);
}
