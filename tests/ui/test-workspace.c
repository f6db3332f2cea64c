/* Workspace files. */

#include "query/statistics.h"
#include "view.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define STORED kvs_test_data ("workspaces/version-1.kvmscope")
#define SAMPLE kvs_test_source ("data/sample.trace.dat")
#define HEAD "[kvmscope workspace]\nversion=1\n[trace 1]\npath=sample.dat\n"

static char *
format (const View *view, const char *path, const char *tab)
{
  const KvsLoadOptions load = kvs_request_get_load_options (view->request);

  return kvs_workspace_file_format (path, &load, NULL, view->state, tab);
}

static void
copy_file (const char *path, const char *name)
{
  g_autoptr (GBytes) bytes = kvs_test_read (path);

  kvs_test_write (name, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

static View *
try_text (const char *text, GError **error)
{
  copy_file (SAMPLE, "sample.dat");
  return view_try_request (
      kvs_request_for_other (&(KvsRequest){ 0 }, kvs_test_write ("test.kvmscope", text, -1)),
      error);
}

/* Never change the stored file: users have files like it. */
static void
test_version_1 (void)
{
  g_autoptr (View) view = view_open (STORED);
  g_autoptr (KvsQuery) query = kvs_view_state_make_highlight_query (view->state);
  g_autofree char *titles = view_list_titles (view), *stored = NULL;
  g_autofree char *again = format (view, STORED, view->request->workspace->tab);
  const KvsScene *scene = &view->scene;
  KvsGroup total;

  g_assert_cmpuint (view->document->notes->len, ==, 0);
  g_assert_cmpstr (titles, ==,
                   "Zweitkern – „ruhig“|vCPU 0|Senders of Interrupts|timer|Host CPUs|CPU 0|CPU 1");
  g_assert_cmpint (scene->mode, ==, KVS_LANE_DURATIONS);
  g_assert_cmpint (scene->visible.from, ==, 17500000000);
  g_assert_cmpint (scene->origin, ==, 17556745280);
  g_assert_cmpint (kvs_trace_get_span (view->document->trace, scene->span).start, ==,
                   scene->origin);
  g_assert_cmpstr (kvs_view_state_find_marker (view->state, scene->origin)->note, ==,
                   "The firmware maps its ROM; 100% in the VMM");
  /* Only the file of names lets the search match, and only the slowest exit is in the box. */
  g_assert_true (kvs_query_total (query, KVS_PERCENTILES_PENDING, &total, NULL, NULL));
  g_assert_cmpuint (total.count, ==, 1);
  g_assert_cmpuint (total.max / 1000000, ==, 174);

  g_assert_true (g_file_get_contents (STORED, &stored, NULL, NULL));
  g_assert_cmpstr (again, ==, stored);
}

static void
test_moves_with_its_files (void)
{
  static const char trace[] = "before/a 100%\xff;\\ b.dat";
  g_autoptr (View) view = NULL, moved = NULL;
  g_autofree char *text = NULL, *again = NULL;
  g_autoptr (KvsNames) names = NULL;
  KvsRequest *request;
  KvsQuery *filter;

  g_assert_cmpint (g_mkdir_with_parents (kvs_test_scratch ("before/notes"), 0700), ==, 0);
  g_assert_cmpint (symlink ("before/notes", kvs_test_scratch ("link")), ==, 0);
  copy_file (SAMPLE, trace);
  request = kvs_request_for_other (&(KvsRequest){ 0 }, kvs_test_scratch (trace));
  request->from = g_strdup ("20");
  view = view_try_request (request, NULL);
  names = kvs_names_with_symbols (
      NULL, kvs_test_write ("before/kallsyms", "ffffffff81000000 T _text\n", -1), NULL);
  kvs_view_state_set_names (view->state, names);
  filter = kvs_query_copy (kvs_view_state_get_filter (view->state));
  filter->no_idle = FALSE;
  filter->no_doubtful = TRUE;
  filter->detail = g_strdup ("");
  filter->pc = 0xffffffff81000004;
  filter->max_duration = 5000;
  filter->key = (KvsGroupKey){ .by = 1U << KVS_BY_CPU | 1U << KVS_BY_VCPU | 1U << KVS_BY_ENDING,
                               .cpu = 1,
                               .owner = 1 };
  kvs_view_state_take_filter (view->state, filter);
  kvs_view_state_set_marker (view->state, 25000000000, " two\nlines [and] = signs");

  text = format (view, kvs_test_scratch ("link/saved"), NULL);
  kvs_assert_contains (text, "path=../a 100%25%FF%3B%5C b.dat\n");
  kvs_test_write ("link/saved", text, -1);
  g_assert_cmpint (g_rename (kvs_test_scratch ("before"), kvs_test_scratch ("after")), ==, 0);
  moved = view_open (kvs_test_scratch ("after/notes/saved"));
  g_assert_cmpint (moved->document->whole.from, ==, 20000000000);
  g_assert_cmpmem (&kvs_view_state_get_filter (moved->state)->key, sizeof filter->key, &filter->key,
                   sizeof filter->key);
  again = format (moved, kvs_test_scratch ("after/notes/saved"), NULL);
  g_assert_cmpstr (again, ==, text);
}

static void
test_as_editors_save_it (void)
{
  g_autoptr (GString) text =
      g_string_new ("# A comment\n" HEAD "[view]\nmode=rate\n[marker 1]\ntime=20\nnote=here\n");
  g_autoptr (View) clean = try_text (text->str, NULL), edited = NULL;
  g_autofree char *expected = format (clean, STORED, NULL), *found = NULL;

  g_string_replace (text, "\n", "\r\n", 0);
  edited = try_text (g_string_prepend (text, "\xef\xbb\xbf")->str, NULL);
  found = format (edited, STORED, NULL);
  kvs_assert_contains (found, "note=here\n");
  g_assert_cmpstr (found, ==, expected);
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "", "“version” is missing from [kvmscope workspace]" },
    { "just words\n", "It is not a valid workspace" },
    { "[kvmscope workspace]\nversion=2\n",
      "of version 2, and this kvmscope reads up to version 1" },
    { "[kvmscope workspace]\nversion=1\n", "“path” is missing from [trace 1]" },
    { HEAD "path=gone.dat\n", "gone.dat, which is not there" },
    { HEAD "names=gone.txt\n", "gone.txt, which is not there" },
    { HEAD "[filter]\nvcpu=first\n", "Invalid list “first”" },
    { HEAD "[filter]\nno-idle=perhaps\n", "Invalid value “perhaps” for “no-idle” in [filter]" },
    { HEAD "[view]\nmode=pie\n", "Invalid value “pie” for “mode” in [view]" },
    { HEAD "[view]\nfrom=20\n", "“to” is missing from [view]" },
    { HEAD "[view]\nfrom=20\nto=19\n", "for “to” in [view]" },
    { HEAD "[view]\nreport=tasks\n", "Invalid value “tasks” for “report”" },
    { HEAD "[marker 1]\ntime=soon\n", "Invalid value “soon” for “time” in [marker 1]" },
    { HEAD "[lane 1]\nid=tasks\nheight=-5\n", "Invalid value “-5” for “height” in [lane 1]" },
    { HEAD "[highlight]\nlevel=9\n", "Invalid value “9” for “level” in [highlight]" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (try_text (cases[i][0], &error));
      kvs_assert_contains (error->message, "test.kvmscope: ");
      kvs_assert_contains (error->message, cases[i][1]);
    }
}

static void
test_notes (void)
{
  static const char *const cases[][2] = {
    { HEAD "events=5\n", "The trace has changed since" },
    { HEAD "plugin=format.py\n",
      "keys in [trace 1] that mean nothing here, and were ignored: plugin" },
    { HEAD "[selection]\nlanes=vcpu 7 thread 9\n",
      "“vcpu 7 thread 9”, which this trace does not have" },
    { HEAD "[filter row]\nreason=HLT\n", "“HLT”, which this trace does not have" },
    { HEAD "[span]\nlane=cpu 0\nreport=vmexit\nstart=20\nduration=5\n", "“20.000000000”, which" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (View) view = try_text (cases[i][0], NULL);

      g_assert_cmpuint (view->document->notes->len, ==, 1);
      kvs_assert_contains (((const KvsNote *) view->document->notes->pdata[0])->text, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/workspace/version-1", test_version_1);
  g_test_add_func ("/workspace/moves-with-its-files", test_moves_with_its_files);
  g_test_add_func ("/workspace/as-editors-save-it", test_as_editors_save_it);
  g_test_add_func ("/workspace/refusals", test_refusals);
  g_test_add_func ("/workspace/notes", test_notes);
  return g_test_run ();
}
