#include "analyses/findings/command.h"
#include "analyses/findings/report.h"

#include <glib/gi18n.h>

static char *
join_remedies (const KvsAdvice *advice)
{
  GString *text = g_string_new (NULL);

  for (const KvsRemedy *remedy = advice->remedies; remedy->place; remedy++)
    {
      g_string_append_printf (text, "%s%s", text->len ? " | " : "", _ (remedy->place));
      if (remedy->setting)
        g_string_append_printf (text, ": %s", remedy->setting);
    }
  if (advice->caveat)
    g_string_append_printf (text, " | %s", _ (advice->caveat));
  return g_string_free (text, FALSE);
}

KvsTable *
kvs_findings_to_table (const KvsFindingsReport *report)
{
  static const KvsColumn columns[] = {
    { .name = "rank", .title = N_ ("Rank"), .type = KVS_COLUMN_ID },
    { .name = "id", .title = N_ ("Rule"), .type = KVS_COLUMN_TEXT },
    { .name = "severity", .title = N_ ("Severity"), .type = KVS_COLUMN_TEXT },
    { .name = "title", .title = N_ ("Finding"), .type = KVS_COLUMN_TEXT },
    { .name = "evidence", .title = N_ ("Evidence"), .type = KVS_COLUMN_TEXT },
    { .name = "remedy", .title = N_ ("Remedy"), .type = KVS_COLUMN_TEXT },
    { .name = "cost_ns", .title = N_ ("Cost"), .type = KVS_COLUMN_DURATION },
    { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID },
    { .name = "start_ns", .title = N_ ("Start"), .type = KVS_COLUMN_TIME },
    { .name = "end_ns", .title = N_ ("End"), .type = KVS_COLUMN_TIME },
    { .name = "cause", .title = N_ ("Cause"), .type = KVS_COLUMN_TEXT },
    { .name = "command", .title = N_ ("Command"), .type = KVS_COLUMN_TEXT },
  };
  const KvsFindings *findings = report->findings;
  const KvsTrace *trace = findings->query->trace;
  const gboolean has_times = kvs_trace_get_recording (trace)->time_resolution > 0;
  KvsTable *table =
      kvs_table_new (columns, G_N_ELEMENTS (columns), kvs_trace_is_in_ticks (trace), 0);

  for (guint i = 0; i < findings->list->len; i++)
    {
      const KvsFinding *finding = findings->list->pdata[i];
      g_autofree char *remedy = join_remedies (finding->advice);
      g_autofree char *command =
          kvs_finding_make_command (finding, findings->query, report->options);

      if (!kvs_findings_report_lists (report, finding))
        continue;
      kvs_table_add_row (table);
      kvs_table_put_id (table, i + 1);
      kvs_table_put_text (table, finding->advice->id);
      kvs_table_put_text (table, kvs_severity_get_name (finding->severity));
      kvs_table_put_text (table, _ (finding->advice->title));
      kvs_table_put_text (table, finding->evidence);
      kvs_table_put_text (table, remedy);
      kvs_table_put_integer_if (table, finding->has_cost, (gint64) finding->cost);
      kvs_table_put_id (table, kvs_trace_get_owner (trace, finding->owner)->tid);
      kvs_table_put_integer_if (table, has_times, finding->range.from);
      kvs_table_put_integer_if (table, has_times, finding->range.to);
      kvs_table_put_text (table, _ (finding->advice->cause));
      kvs_table_put_text (table, command);
    }
  return table;
}
