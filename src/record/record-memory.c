#include "record/record.h"

#include "base/error.h"
#include "record/destination.h"
#include "record/session.h"

#include <glib/gi18n.h>
#include <unistd.h>

static char *
join_ids (const gint32 *ids, guint n_ids)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < n_ids; i++)
    g_string_append_printf (list, "%s%d", i ? "," : "", ids[i]);
  return g_string_free (list, FALSE);
}

static GStrv
make_command_line (const KvsRecordOptions *options, gint32 command_pid, const char *output)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *size = g_strdup_printf ("%uK", options->buffer_kib);
  g_autofree char *pids = options->n_pids ? join_ids (options->pids, options->n_pids)
                                          : join_ids (&command_pid, command_pid != 0);

  /* What follows "--" is for perf record. */
  g_strv_builder_add_many (words, "perf", "c2c", "record", "--", "-o", output, NULL);
  if (options->buffer_kib)
    g_strv_builder_add_many (words, "-m", size, NULL);
  if (*pids)
    g_strv_builder_add_many (words, "-p", pids, NULL);
  else
    g_strv_builder_add (words, "-a");
  return g_strv_builder_end (words);
}

/* The CPU is asked only after perf has failed, as perf may know more CPUs than we do. */
static gboolean
explain_failure (const KvsHost *host, const GError *failure, GError **error)
{
  const char *remedy = NULL;

  if (!kvs_host_can_sample_memory (host))
    remedy =
        _ ("This CPU cannot sample memory accesses. That takes Intel's PEBS, AMD's IBS, Arm's SPE "
           "or POWER8 and later, and most virtual machines hide them. Record on the host.");
  else if (geteuid () != 0)
    remedy = _ ("Sampling memory accesses usually needs root. Run this command again with sudo.");
  return kvs_fail (error, KVS_ERROR_FAILED, "%s%s%s", failure->message, remedy ? "\n" : "",
                   remedy ? remedy : "");
}

static void
pass_on_warnings (const KvsRecordOptions *options, const KvsSession *session)
{
  g_autofree char *text = kvs_session_read_log (session);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  /* perf's own summary stands in brackets, and names the draft. Lost samples are in the rest. */
  for (char **line = lines; *line; line++)
    if (**line && **line != '[')
      kvs_record_report_progress (options, "perf: %s", *line);
}

gboolean
kvs_record_memory (const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  g_autofree char *perf = g_find_program_in_path ("perf");
  g_autoptr (KvsSession) session = NULL;
  g_autoptr (KvsDestination) destination = NULL;
  g_auto (GStrv) command_line = NULL;
  g_autoptr (GError) failure = NULL;

  if (!perf)
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("Sampling memory accesses needs perf. Install it with “apt install "
                        "linux-perf” or “dnf install perf”."));
  if (!(session = kvs_session_new (host, options, error)) ||
      !(destination = kvs_destination_new (options->output, error)))
    return FALSE;
  command_line =
      make_command_line (options, kvs_session_get_command_pid (session), destination->draft);
  if (!kvs_session_run (session, (const char *const *) command_line, &failure))
    return explain_failure (host, failure, error);
  if (!kvs_destination_commit (destination, error))
    return FALSE;
  pass_on_warnings (options, session);
  kvs_record_report_progress (
      options, _ ("Wrote %s. “kvmscope-cli c2c” and the window show its contended cache lines."),
      options->output);
  return TRUE;
}
