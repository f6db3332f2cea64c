#include "ui/state/request.h"

#include "base/text.h"
#include "ui/state/trace-paths.h"

#include <glib/gi18n.h>

KvsRequest *
kvs_request_for_other (const KvsRequest *request, const char *path)
{
  KvsRequest *other = g_new0 (KvsRequest, 1);

  other->path = g_strdup (path);
  other->use_libtracecmd = request->use_libtracecmd;
  other->tsc_khz = request->tsc_khz;
  other->names = kvs_names_ref (request->names);
  return other;
}

KvsRequest *
kvs_request_copy (const KvsRequest *request)
{
  KvsRequest *copy = kvs_request_for_other (request, request->path);

  copy->bytes = request->bytes ? g_bytes_ref (request->bytes) : NULL;
  copy->guests = kvs_guest_files_copy (request->guests);
  copy->pairs = g_strdupv (request->pairs);
  copy->from = g_strdup (request->from);
  copy->to = g_strdup (request->to);
  copy->options = request->options;
  copy->workspace = request->workspace ? kvs_workspace_file_ref (request->workspace) : NULL;
  return copy;
}

static void
request_clear (KvsRequest *request)
{
  g_free (request->path);
  g_clear_pointer (&request->bytes, g_bytes_unref);
  g_clear_pointer (&request->guests, g_array_unref);
  g_strfreev (request->pairs);
  g_free (request->from);
  g_free (request->to);
  g_clear_pointer (&request->names, kvs_names_unref);
  g_clear_pointer (&request->workspace, kvs_workspace_file_unref);
}

void
kvs_request_free (KvsRequest *request)
{
  request_clear (request);
  g_free (request);
}

gboolean
kvs_request_follow_workspace (KvsRequest *request, GError **error)
{
  const gboolean use_libtracecmd = request->use_libtracecmd;
  KvsWorkspaceFile *file;

  if (request->bytes || request->workspace || !kvs_is_workspace_file (request->path))
    return TRUE;
  file = kvs_workspace_file_read (request->path, error);
  if (!file)
    return FALSE;
  request_clear (request);
  *request = (KvsRequest){
    .path = g_strdup (file->trace_path),
    .guests = kvs_guest_files_copy (file->options.guests),
    .use_libtracecmd = use_libtracecmd,
    .tsc_khz = file->options.load.tsc_khz,
    .pairs = g_strdupv (file->options.text.pairs),
    .from = g_strdup (file->options.load.from),
    .to = g_strdup (file->options.load.to),
    .names = kvs_names_ref (file->options.filter.names),
    .options = &file->options,
    .workspace = file,
    .restores_view = TRUE,
  };
  return TRUE;
}

char *
kvs_request_get_title (const KvsRequest *request)
{
  g_autofree char *name = g_path_get_basename (request->path);

  return kvs_text_for_display (g_str_equal (request->path, "-") ? _ ("Standard Input") : name);
}

gboolean
kvs_request_is_for_file (const KvsRequest *request)
{
  return !request->bytes && !g_str_equal (request->path, "-") &&
         g_file_test (request->path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
}

KvsLoadOptions
kvs_request_get_load_options (const KvsRequest *request)
{
  KvsLoadOptions options = {
    .use_libtracecmd = request->use_libtracecmd,
    .tsc_khz = request->tsc_khz,
    .pairs = (const char *const *) request->pairs,
    .preview_size = request->preview_size,
    .from = request->from,
    .to = request->to,
    .tids = request->options ? request->options->load.tids : NULL,
  };

  /* Interrupts need the whole trace, and a user who opens a part may have no room for that. */
  if (options.from || options.to || options.tids)
    options.left_out = KVS_CONTENT_INTERRUPTS;
  return options;
}

void
kvs_request_add_guest (KvsRequest *request, const char *path)
{
  const KvsGuestFile file = { .path = g_strdup (path) };

  if (!request->guests)
    request->guests = kvs_guest_files_new ();
  g_array_append_val (request->guests, file);
}

KvsWorkspace *
kvs_request_load (const KvsRequest *request, KvsJob *job, GError **error)
{
  const KvsLoadOptions options = kvs_request_get_load_options (request);
  g_autoptr (KvsTrace) pasted = NULL;

  if (request->bytes)
    {
      pasted = kvs_trace_load_bytes (request->bytes, request->path, &options, job, error);
      return pasted ? kvs_workspace_new (pasted) : NULL;
    }
  kvs_remember_trace_path (request->path);
  for (guint i = 0; request->guests && i < request->guests->len; i++)
    kvs_remember_trace_path (g_array_index (request->guests, KvsGuestFile, i).path);
  return kvs_workspace_load (request->path, request->guests, &options, job, error);
}
