#include "config.h"

#include "base/error.h"
#include "base/output.h"
#include "base/paths.h"
#include "base/text.h"
#include "ui/analysis.h"
#include "ui/application.h"
#include "ui/timeline/image.h"

#include <glib/gi18n.h>

enum
{
  STATUS_FAILED = 1,
  STATUS_USAGE = 2,
  STATUS_DAMAGED = 3,
};

typedef struct
{
  GStrv paths;
  char *image_path;
  char *reader;
  gint64 tsc_khz;
  GStrv names_files;
  GStrv symbol_files;
  gboolean shows_version;
} Arguments;

static void
arguments_clear (Arguments *arguments)
{
  g_strfreev (arguments->paths);
  g_free (arguments->image_path);
  g_free (arguments->reader);
  g_strfreev (arguments->names_files);
  g_strfreev (arguments->symbol_files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static gboolean
parse_arguments (int argc, char **argv, Arguments *arguments, KvsRequest *request, GError **error)
{
  const GOptionEntry entries[] = {
    { "from", 0, 0, G_OPTION_ARG_STRING, &request->from,
      N_ ("Load only from this time, in seconds of the trace’s clock"), N_ ("TIME") },
    { "to", 0, 0, G_OPTION_ARG_STRING, &request->to, N_ ("Load only up to this time"),
      N_ ("TIME") },
    { "pair", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request->pairs,
      N_ ("Time two events on a thread, in a tab of their own"), N_ ("BEGIN:END[:FIELD]") },
    { "names", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->names_files,
      N_ ("Name devices from a guest’s /proc/iomem or /proc/ioports"), N_ ("FILE") },
    { "guest-symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->symbol_files,
      N_ ("Name guest addresses from its kallsyms or System.map"), N_ ("FILE") },
    { "reader", 0, 0, G_OPTION_ARG_STRING, &arguments->reader,
      N_ ("Read a trace.dat with “direct” or “libtracecmd”"), N_ ("NAME") },
    { "tsc-khz", 0, 0, G_OPTION_ARG_INT64, &arguments->tsc_khz,
      N_ ("The frequency of a clock that counts cycles"), N_ ("KHZ") },
    { "export-image", 0, 0, G_OPTION_ARG_FILENAME, &arguments->image_path,
      N_ ("Write the timeline to a .png or .svg file, with no window"), N_ ("OUT") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &arguments->shows_version, N_ ("Show the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->paths, NULL,
      N_ ("[FILE…]") },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (
      context,
      _ ("Shows where the time of KVM’s vCPUs went, from a trace.dat, a perf.data or their text."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  for (const KvsAnalysis *const *analysis = kvs_analyses; *analysis; analysis++)
    if ((*analysis)->options)
      g_option_context_add_main_entries (context, (*analysis)->options, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  request->use_libtracecmd = g_strcmp0 (arguments->reader, "libtracecmd") == 0;
  request->tsc_khz = (guint64) arguments->tsc_khz;
  if (arguments->reader && !request->use_libtracecmd && !g_str_equal (arguments->reader, "direct"))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--reader takes “direct” or “libtracecmd”, not “%s”"), arguments->reader);
  if (arguments->tsc_khz < 0)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--tsc-khz takes a positive number"));
  if (arguments->image_path && (!arguments->paths || arguments->paths[1]))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--export-image takes one trace: kvmscope --export-image OUT FILE"));
  return !arguments->image_path || kvs_image_check_path (arguments->image_path, error);
}

static gboolean
add_names (KvsRequest *request, GStrv paths,
           KvsNames *(*add) (const KvsNames *, const char *, GError **), GError **error)
{
  for (char **path = paths; path && *path; path++)
    {
      g_autoptr (KvsNames) before = g_steal_pointer (&request->names);

      request->names = add (before, *path, error);
      if (!request->names)
        return FALSE;
    }
  return TRUE;
}

static int
report_failure (const GError *error)
{
  g_autofree char *message = kvs_message_for_display (error->message);

  g_printerr ("kvmscope: %s\n", message);
  return error->domain == G_OPTION_ERROR || g_error_matches (error, KVS_ERROR, KVS_ERROR_USAGE)
             ? STATUS_USAGE
             : STATUS_FAILED;
}

static int
export_image (const KvsRequest *request, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsDocument) document =
      kvs_document_load (request, kvs_analysis_loaders, NULL, &error);
  g_autoptr (KvsImage) image = document ? kvs_image_new (document, path) : NULL;
  const KvsNotes *notes;

  if (!image || !kvs_image_save (image, &error))
    return report_failure (error);
  notes = kvs_trace_get_notes (document->trace);
  for (guint i = 0; i < notes->len; i++)
    g_printerr ("kvmscope: %s\n", ((const KvsNote *) notes->pdata[i])->display_text);
  return kvs_notes_have_damage (notes) ? STATUS_DAMAGED : 0;
}

int
main (int argc, char **argv)
{
  g_autoptr (KvsRequest) request = g_new0 (KvsRequest, 1);
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GError) error = NULL;

  kvs_init_locale ();
  g_set_prgname ("kvmscope");
  if (!parse_arguments (argc, argv, &arguments, request, &error) ||
      !add_names (request, arguments.names_files, kvs_names_with_ranges, &error) ||
      !add_names (request, arguments.symbol_files, kvs_names_with_symbols, &error))
    return report_failure (error);
  if (arguments.shows_version)
    {
      g_print ("kvmscope %s\n", KVS_VERSION);
      return 0;
    }
  if (arguments.image_path)
    {
      request->path = g_strdup (arguments.paths[0]);
      if (!kvs_check_output_is_not_trace (arguments.image_path, request->path, &error))
        return report_failure (error);
      return export_image (request, arguments.image_path);
    }
  if (kvs_open_display ())
    return kvs_run_application (request, (const char *const *) arguments.paths);
  g_printerr (
      "kvmscope: %s\n",
      _ ("there is no display to open a window on. “kvmscope-cli report FILE” gives the same "
         "numbers in a terminal, and “kvmscope --export-image OUT.png FILE” draws the timeline."));
  return STATUS_FAILED;
}
