/* An export never destroys its trace, and never leaves a part of itself behind. */

#include "base/output.h"
#include "support/support.h"

#include <glib/gstdio.h>
#include <sys/wait.h>

static void
test_export_over_trace (void)
{
  static const char *const commands[] = {
    "export trace -o trace",
    "export - -o trace < trace",
    "export /dev/stdin -o trace < trace",
    "export trace -o soft",
    "export soft -o trace",
    "export - -o hard < trace",
    "export trace -o - >> hard",
    "export folder -o folder/data",
    "export folder -o folder/data.1",
  };
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (KvsRun) beside = NULL;
  const char *trace, *folder;

  kvs_synth_span (s, 1000, 0, 101, KVS_VMX_HLT, 500);
  trace = kvs_synth_save_dat (s, "trace", NULL);
  folder = kvs_synth_save_perf (s, "folder", &(KvsSynthPerf){ .n_thread_files = 2 });
  g_assert_no_errno (symlink (trace, kvs_test_scratch ("soft")));
  g_assert_no_errno (link (trace, kvs_test_scratch ("hard")));

  g_autoptr (GBytes) before = kvs_test_read (trace);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *script = g_strconcat ("cd \"$1\" && \"$0\" ", commands[i], NULL);
      g_autoptr (KvsRun) run =
          kvs_run ("sh", "-c", script, kvs_test_built ("kvmscope-cli"), kvs_test_scratch (""));
      g_autoptr (GBytes) after = kvs_test_read (trace);

      kvs_assert_status (run, 2);
      kvs_assert_contains (run->err, "is the trace itself");
      g_assert_true (g_bytes_equal (before, after));
    }
  kvs_test_write ("folder/data.json", "old", -1);
  beside = kvs_cli ("export", folder, "-o", kvs_test_scratch ("folder/data.json"));
  kvs_assert_status (beside, 0);
}

typedef struct
{
  const char *name;
  gboolean lacks_unnamed_files;
  int signal_number; /* 0 lets the export finish */
} Interruption;

static gboolean
write_and_raise (GOutputStream *stream, gpointer user_data, GError **error)
{
  return g_output_stream_write_all (stream, "new", 3, NULL, NULL, error) &&
         raise (GPOINTER_TO_INT (user_data)) == 0;
}

/* Returns the signal that ended the export, or 0. */
static int
export_in_child (const char *path, const Interruption *interruption)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      /* A shell starts its background jobs with SIGINT ignored, and nohup ignores SIGHUP. */
      (void) signal (interruption->signal_number, SIG_DFL);
      if (interruption->lacks_unnamed_files)
        kvs_test_refuse_unnamed_files ();
      _exit (!kvs_write_file (path, write_and_raise, GINT_TO_POINTER (interruption->signal_number),
                              NULL));
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (WIFSIGNALED (status) || WEXITSTATUS (status) == 0);
  return WIFSIGNALED (status) ? WTERMSIG (status) : 0;
}

static void
test_interruption (gconstpointer data)
{
  const Interruption *interruption = data;
  const char *folder = kvs_test_scratch (interruption->name);
  g_autofree char *old_path = g_build_filename (folder, "old", NULL);
  g_autofree char *new_path = g_build_filename (folder, "new", NULL);
  g_autofree char *content = NULL;
  g_autoptr (KvsRun) listing = NULL;
  GStatBuf status;

  g_assert_no_errno (g_mkdir (folder, 0700));
  g_assert_true (g_file_set_contents_full (old_path, "old", -1, 0, 0600, NULL));
  g_assert_cmpint (export_in_child (old_path, interruption), ==, interruption->signal_number);
  g_assert_cmpint (export_in_child (new_path, interruption), ==, interruption->signal_number);

  listing = kvs_run ("ls", "-A", folder);
  g_assert_cmpstr (listing->out, ==, interruption->signal_number ? "old\n" : "new\nold\n");
  g_assert_true (g_file_get_contents (old_path, &content, NULL, NULL));
  g_assert_cmpstr (content, ==, interruption->signal_number ? "old" : "new");
  g_assert_no_errno (g_stat (old_path, &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
}

int
main (int argc, char **argv)
{
  static const Interruption interruptions[] = {
    { .name = "none" },
    { .name = "int", .signal_number = SIGINT },
    { .name = "term", .signal_number = SIGTERM },
    { .name = "kill", .signal_number = SIGKILL },
    { .name = "named-none", .lacks_unnamed_files = TRUE },
    { .name = "named-int", .lacks_unnamed_files = TRUE, .signal_number = SIGINT },
    { .name = "named-term", .lacks_unnamed_files = TRUE, .signal_number = SIGTERM },
    { .name = "named-hup", .lacks_unnamed_files = TRUE, .signal_number = SIGHUP },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (interruptions); i++)
    {
      g_autofree char *path = g_strconcat ("/output/signal/", interruptions[i].name, NULL);

      g_test_add_data_func (path, &interruptions[i], test_interruption);
    }
  g_test_add_func ("/output/export-over-trace", test_export_over_trace);
  return g_test_run ();
}
