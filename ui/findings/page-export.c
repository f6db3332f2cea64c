#include "ui/findings/page-export.h"

#include "analyses/findings/report.h"
#include "base/output.h"
#include "ui/widgets/files.h"

#include <glib/gi18n.h>

static gboolean
save_page (const char *path, gpointer query, KvsJob *job, GError **error)
{
  g_autoptr (KvsFindings) findings = kvs_query_findings (query, job, error);
  KvsFindingsReport report = { .findings = findings, .job = job };

  return findings && kvs_write_file (path, kvs_findings_write_page, &report, error);
}

static void
on_path_chosen (gpointer widget, const char *path, gpointer state)
{
  kvs_save_in_background (widget, path, save_page, kvs_view_state_make_query (state),
                          (GDestroyNotify) kvs_query_free);
}

void
kvs_export_findings (GtkWidget *widget, KvsViewState *state)
{
  g_autofree char *name = kvs_suggest_file_name (kvs_view_state_get_trace (state), "findings.html");

  kvs_choose_file (widget, &(KvsFileQuestion){ .title = _ ("Export Findings as a Web Page"),
                                               .save_name = name,
                                               .chosen = on_path_chosen,
                                               .data = g_object_ref (state),
                                               .free_data = g_object_unref });
}
