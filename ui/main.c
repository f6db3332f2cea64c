#include "config.h"

#include "base/error.h"
#include "base/output.h"
#include "base/paths.h"
#include "base/text.h"
#include "options/options.h"
#include "ui/analysis.h"
#include "ui/application.h"
#include "ui/timeline/image.h"

#include <glib/gi18n.h>

#define DEFAULT_HISTORY_MIB 256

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
  gboolean is_live;
  int history_mib;
  KvsOptions options;
  gboolean shows_version;
} Arguments;

static gboolean
parse_arguments (int argc, char **argv, Arguments *arguments, GError **error)
{
  const GOptionEntry entries[] = {
    { .long_name = "export-image",
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &arguments->image_path,
      .description = N_ ("Write the timeline to a .png or .svg file, with no window"),
      .arg_description = N_ ("OUT") },
    { .long_name = "live",
      .arg_data = &arguments->is_live,
      .description = N_ ("Follow FILE, a pipe or -, while it is being written") },
    { .long_name = "history",
      .arg = G_OPTION_ARG_INT,
      .arg_data = &arguments->history_mib,
      .description = N_ ("With --live, keep at most this much of the stream (default: 256)"),
      .arg_description = "MIB" },
    { .long_name = "version",
      .arg_data = &arguments->shows_version,
      .description = N_ ("Show the version") },
    { .long_name = G_OPTION_REMAINING,
      .arg = G_OPTION_ARG_FILENAME_ARRAY,
      .arg_data = &arguments->paths,
      .arg_description = N_ ("[FILE…]") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (
      context,
      _ ("Shows where the time of KVM’s vCPUs went, from a trace.dat, a perf.data or their text."));
  kvs_options_add_entries (&arguments->options, KVS_OPTIONS_ALL, context);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  for (const KvsAnalysis *const *analysis = kvs_analyses; *analysis; analysis++)
    if ((*analysis)->options)
      g_option_context_add_main_entries (context, (*analysis)->options, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, error) ||
      !kvs_options_check (&arguments->options, error))
    return FALSE;
  if (arguments->is_live && (!arguments->paths || arguments->paths[1] || arguments->image_path ||
                             arguments->options.guests->len > 0))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--live takes one stream, and no guest or image: kvmscope --live -"));
  if (arguments->history_mib < 1)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--history takes a number of MiB above zero."));
  if (arguments->image_path && (!arguments->paths || arguments->paths[1]))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--export-image takes one trace: kvmscope --export-image OUT FILE"));
  if (arguments->options.guests->len > 0 && (!arguments->paths || arguments->paths[1]))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--guest takes one host’s trace: kvmscope HOST --guest GUEST"));
  return !arguments->image_path || kvs_image_check_path (arguments->image_path, error);
}

static KvsRequest *
make_request (const KvsOptions *options)
{
  KvsRequest *request = g_new (KvsRequest, 1);

  *request = (KvsRequest){
    .guests = kvs_guest_files_copy (options->guests),
    .use_libtracecmd = options->load.use_libtracecmd,
    .tsc_khz = options->load.tsc_khz,
    .pairs = g_strdupv (options->text.pairs),
    .from = g_strdup (options->load.from),
    .to = g_strdup (options->load.to),
    .names = kvs_names_ref (options->filter.names),
    .options = options,
  };
  return request;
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

static void
print_notes (const KvsNotes *notes)
{
  for (guint i = 0; i < notes->len; i++)
    g_printerr ("kvmscope: %s\n", ((const KvsNote *) notes->pdata[i])->display_text);
}

static gboolean
check_output (const char *path, const KvsRequest *request, GError **error)
{
  for (guint i = 0; i < request->guests->len; i++)
    if (!kvs_check_output_is_not_trace (path, g_array_index (request->guests, KvsGuestFile, i).path,
                                        error))
      return FALSE;
  return kvs_check_output_is_not_trace (path, request->path, error);
}

static int
export_image (const KvsRequest *request, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsDocument) document =
      kvs_document_load (request, kvs_analysis_loaders, NULL, &error);
  g_autoptr (KvsImage) image = document ? kvs_image_new (document, path, &error) : NULL;
  const KvsNotes *notes;

  if (!image || !kvs_image_save (image, &error))
    return report_failure (error);
  notes = kvs_trace_get_notes (document->trace);
  print_notes (notes);
  print_notes (document->notes);
  return kvs_notes_have_damage (notes) ? STATUS_DAMAGED : 0;
}

int
main (int argc, char **argv)
{
  /* A cancelled load may still be reading the options when the program ends. */
  static Arguments arguments = { .history_mib = DEFAULT_HISTORY_MIB };
  g_autoptr (KvsRequest) request = NULL;
  g_autoptr (GError) error = NULL;

  kvs_init_locale ();
  g_set_prgname ("kvmscope");
  if (!parse_arguments (argc, argv, &arguments, &error))
    return report_failure (error);
  if (arguments.shows_version)
    {
      g_print ("kvmscope %s\n", KVS_VERSION);
      return 0;
    }
  request = make_request (&arguments.options);
  request->history_size = arguments.is_live ? (guint64) arguments.history_mib << 20 : 0;
  if (arguments.image_path)
    {
      request->path = g_strdup (arguments.paths[0]);
      if (!check_output (arguments.image_path, request, &error) ||
          !kvs_request_follow_workspace (request, &error) ||
          !check_output (arguments.image_path, request, &error))
        return report_failure (error);
      return export_image (request, arguments.image_path);
    }
  if (kvs_open_display ())
    return kvs_run_application (request, (const char *const *) arguments.paths);
  g_printerr (
      "kvmscope: %s\n",
      _ ("There is no display to open a window on. “kvmscope-cli report FILE” gives the same "
         "numbers in a terminal, and “kvmscope --export-image OUT.png FILE” draws the timeline."));
  return STATUS_FAILED;
}
