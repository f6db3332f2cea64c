/* Reads the parts of a workspace file that are needed to load its traces. */

#include "base/error.h"
#include "ui/state/workspace-keys.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEAD_SIZE 4096
#define MAX_SIZE (16 << 20)

/* At most @limit bytes, with a NUL behind them. */
static char *
read_start (const char *path, gsize limit, gsize *length, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *text = g_malloc0 (limit + 1);

  return stream &&
                 g_input_stream_read_all (G_INPUT_STREAM (stream), text, limit, length, NULL, error)
             ? g_steal_pointer (&text)
             : NULL;
}

static const char *
skip_byte_order_mark (const char *text)
{
  return g_str_has_prefix (text, BYTE_ORDER_MARK) ? text + strlen (BYTE_ORDER_MARK) : text;
}

gboolean
kvs_is_workspace_file (const char *path)
{
  g_autofree char *head = NULL;
  gsize length;

  if (g_str_equal (path, "-") || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return FALSE;
  head = read_start (path, HEAD_SIZE, &length, NULL);
  return g_str_has_suffix (path, ".kvmscope") ||
         (head && (g_str_has_prefix (skip_byte_order_mark (head), "[" KVS_WORKSPACE_GROUP "]") ||
                   strstr (head, "\n[" KVS_WORKSPACE_GROUP "]")));
}

static gboolean
load_keys (KvsWorkspaceFile *file, GError **error)
{
  gsize length;
  g_autofree char *text = read_start (file->path, MAX_SIZE, &length, error);
  g_autoptr (GError) syntax_error = NULL;
  const char *start = text ? skip_byte_order_mark (text) : NULL;

  if (!text)
    return FALSE;
  if (length == MAX_SIZE)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It is too large to be a workspace."));
  if (!g_key_file_load_from_data (file->rest, start, length - (gsize) (start - text),
                                  G_KEY_FILE_NONE, &syntax_error))
    return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("It is not a valid workspace: %s"),
                     syntax_error->message);
  return TRUE;
}

static void
check_version (KvsKeyReader *reader)
{
  gint64 version;

  reader->group = KVS_WORKSPACE_GROUP;
  if (!kvs_key_reader_take_number (reader, "version", 1, G_MAXINT, &version))
    kvs_key_reader_reject (reader, "version", NULL);
  else if (version > KVS_WORKSPACE_VERSION)
    kvs_set_error (&reader->error, KVS_ERROR_UNREADABLE,
                   _ ("It is a workspace of version %d, and this kvmscope reads up to version %d. "
                      "Use a newer kvmscope."),
                   (int) version, KVS_WORKSPACE_VERSION);
}

/* A pipe or a device would hold up the load for ever, and no saved workspace names one. */
static char *
resolve (KvsKeyReader *reader, const KvsWorkspaceFile *file, const char *escaped)
{
  g_autofree char *real = realpath (file->path, NULL);
  g_autofree char *folder = g_path_get_dirname (real ? real : file->path);
  g_autofree char *relative = kvs_unescape_bytes (escaped);
  char *path = g_canonicalize_filename (relative, real ? folder : NULL);

  if (!reader->error && !g_file_test (path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
    kvs_set_error (&reader->error, KVS_ERROR_UNREADABLE,
                   _ ("It needs the file %s, which is not there. A workspace finds its files by "
                      "their place relative to it, so copy them along with it."),
                   path);
  return path;
}

static char *
take_path (KvsKeyReader *reader, const KvsWorkspaceFile *file)
{
  g_autofree char *path = kvs_key_reader_take_text (reader, "path");

  if (!path)
    kvs_key_reader_reject (reader, "path", NULL);
  return path ? resolve (reader, file, path) : NULL;
}

/* Takes @value. The options have an empty one for none. */
static void
add_value (GStrvBuilder *values, char *value)
{
  g_autofree char *taken = value;

  g_strv_builder_add (values, taken ? taken : "");
}

static void
read_guests (KvsKeyReader *reader, KvsWorkspaceFile *file)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new (), offsets = g_strv_builder_new (),
                           tids = g_strv_builder_new ();

  for (guint number = 2; !reader->error; number++)
    {
      g_autofree char *group = g_strdup_printf ("trace %u", number);

      if (!g_key_file_has_group (reader->keys, group))
        break;
      reader->group = group;
      add_value (paths, take_path (reader, file));
      add_value (offsets, kvs_key_reader_take_text (reader, "guest-offset"));
      add_value (tids, kvs_key_reader_take_text (reader, "guest-tids"));
    }
  file->options.text.guests = g_strv_builder_end (paths);
  file->options.text.guest_offsets = g_strv_builder_end (offsets);
  file->options.text.guest_tids = g_strv_builder_end (tids);
}

/* For an option that may be given several times. */
static GStrv
take_ids (KvsKeyReader *reader, const char *key)
{
  g_autofree char *ids = kvs_key_reader_take_text (reader, key);

  return ids ? g_strdupv ((char *[]){ ids, NULL }) : NULL;
}

static void
read_host_options (KvsKeyReader *reader, KvsWorkspaceFile *file)
{
  KvsOptionText *text = &file->options.text;
  g_autofree char *symbols = NULL;

  reader->group = "trace 1";
  file->trace_path = take_path (reader, file);
  text->tsc_khz = kvs_key_reader_take_text (reader, "tsc-khz");
  text->from = kvs_key_reader_take_text (reader, "from");
  text->to = kvs_key_reader_take_text (reader, "to");
  text->tids = take_ids (reader, "tid");
  text->pairs = kvs_key_reader_take_list (reader, "pairs");
  text->range_files = kvs_key_reader_take_list (reader, "names");
  for (GStrv path = text->range_files; path && *path; path++)
    {
      g_autofree char *escaped = *path;

      *path = resolve (reader, file, escaped);
    }
  symbols = kvs_key_reader_take_text (reader, "guest-symbols");
  text->symbol_file = symbols ? resolve (reader, file, symbols) : NULL;
}

static void
read_filter (KvsKeyReader *reader, KvsOptionText *text)
{
  reader->group = "filter";
  text->vcpus = take_ids (reader, "vcpu");
  text->pids = take_ids (reader, "pid");
  text->cpus = take_ids (reader, "cpu");
  text->no_doubtful = kvs_key_reader_take_flag (reader, "no-doubtful", FALSE);
  text->reason = kvs_key_reader_take_bytes (reader, "reason");
  text->detail = kvs_key_reader_take_bytes (reader, "detail");
  text->device = kvs_key_reader_take_bytes (reader, "device");
  text->ending = kvs_key_reader_take_bytes (reader, "ending");
  text->guest_task = kvs_key_reader_take_bytes (reader, "guest-task");
  text->match = kvs_key_reader_take_bytes (reader, "match");
  text->level = kvs_key_reader_take_text (reader, "level");
  text->pc = kvs_key_reader_take_text (reader, "pc");
  text->min_duration = kvs_key_reader_take_text (reader, "min-duration");
  text->max_duration = kvs_key_reader_take_text (reader, "max-duration");
}

static gboolean
read_options (KvsWorkspaceFile *file, GError **error)
{
  KvsKeyReader reader = { .keys = file->rest };
  g_autoptr (GError) refusal = NULL;

  check_version (&reader);
  read_host_options (&reader, file);
  read_guests (&reader, file);
  read_filter (&reader, &file->options.text);
  reader.group = "view";
  file->tab = kvs_key_reader_take_text (&reader, "tab");
  if (reader.error)
    {
      g_propagate_error (error, reader.error);
      return FALSE;
    }
  /* A wrong value here is the file's fault, and no wrong use of the command line. */
  return kvs_options_check (&file->options, &refusal) ||
         kvs_fail (error, KVS_ERROR_UNREADABLE, "%s", refusal->message);
}

KvsWorkspaceFile *
kvs_workspace_file_read (const char *path, GError **error)
{
  g_autoptr (KvsWorkspaceFile) file = g_atomic_rc_box_new0 (KvsWorkspaceFile);

  file->path = g_strdup (path);
  file->rest = g_key_file_new ();
  if (load_keys (file, error) && read_options (file, error))
    return g_steal_pointer (&file);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}

KvsWorkspaceFile *
kvs_workspace_file_ref (KvsWorkspaceFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

static void
file_clear (gpointer data)
{
  KvsWorkspaceFile *file = data;

  g_free (file->path);
  g_free (file->tab);
  g_free (file->trace_path);
  kvs_options_clear (&file->options);
  g_key_file_unref (file->rest);
}

void
kvs_workspace_file_unref (KvsWorkspaceFile *file)
{
  g_atomic_rc_box_release_full (file, file_clear);
}
