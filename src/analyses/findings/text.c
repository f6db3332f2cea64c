#include "base/text.h"
#include "analyses/findings/command.h"
#include "analyses/findings/report.h"

#include <glib/gi18n.h>

#define INDENT 3

static void
append_paragraph (GString *out, const char *text, guint width)
{
  g_autofree char *safe = kvs_text_for_display (text);

  g_string_append_printf (out, "%*s", INDENT, "");
  kvs_append_wrapped (out, safe, INDENT, width);
}

static void
append_item (GString *out, const char *text, const char *setting, guint width)
{
  g_autofree char *safe = kvs_text_for_display (text);
  g_autofree char *line = g_strconcat (safe, setting ? ":" : NULL, NULL);

  g_string_append_printf (out, "%*s- ", INDENT, "");
  if (setting && INDENT + 3 + kvs_text_width (line) + kvs_text_width (setting) <= width)
    {
      g_string_append_printf (out, "%s %s\n", line, setting);
      return;
    }
  kvs_append_wrapped (out, line, INDENT + 2, width);
  if (setting)
    g_string_append_printf (out, "%*s%s\n", INDENT + 4, "", setting);
}

static void
append_finding (GString *out, const KvsFindingsReport *report, guint index, guint width)
{
  const KvsFinding *finding = report->findings->list->pdata[index];
  const KvsAdvice *advice = finding->advice;
  g_autofree char *command =
      kvs_finding_make_command (finding, report->findings->query, report->options);

  g_string_append_printf (out, "\n%u. %s: %s [%s]\n", index + 1,
                          kvs_severity_get_title (finding->severity), _ (advice->title),
                          advice->id);
  append_paragraph (out, finding->evidence, width);
  append_paragraph (out, _ (advice->cause), width);
  for (const KvsRemedy *remedy = advice->remedies; remedy->place; remedy++)
    append_item (out, _ (remedy->place), remedy->setting, width);
  if (advice->caveat)
    append_paragraph (out, _ (advice->caveat), width);
  g_string_append_printf (out, "%*s%s %s\n", INDENT, "", _ ("Evidence:"), command);
}

char *
kvs_findings_to_text (const KvsFindingsReport *report, guint width)
{
  const KvsFindings *findings = report->findings;
  g_autofree char *summary = kvs_findings_summarize (findings);
  GString *out = g_string_append_c (g_string_new (summary), '\n');

  for (guint i = 0; i < findings->list->len; i++)
    if (kvs_findings_report_lists (report, findings->list->pdata[i]))
      append_finding (out, report, i, width);
  if (findings->unchecked->len > 0)
    g_string_append_printf (out, "\n%s\n", _ ("Not checked:"));
  for (guint i = 0; i < findings->unchecked->len; i++)
    append_item (out, findings->unchecked->pdata[i], NULL, width);
  return g_string_free (out, FALSE);
}
