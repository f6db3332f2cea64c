#include "base/units.h"
#include "query/ids.h"
#include "ui/state/workspace-keys.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct
{
  GKeyFile *keys;
  const char *group;
  const char *path;
  KvsViewState *state;
  const KvsTrace *trace;
} Writer;

/* Paths */

/* The names of the folders down to the file. A ".." leads out of the real folder, and not out of a
 * link to it, so links to folders are resolved. */
static GStrv
split_folders (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real = realpath (folder, NULL);
  g_autofree char *absolute = g_canonicalize_filename (real ? real : folder, NULL);

  return g_strsplit (absolute + 1, "/", 0);
}

static char *
make_relative (const Writer *writer, const char *path)
{
  g_auto (GStrv) from = split_folders (writer->path), to = split_folders (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autoptr (GString) relative = g_string_new (NULL);
  guint common = 0;

  while (from[common] && g_strcmp0 (from[common], to[common]) == 0)
    common++;
  for (guint i = common; from[i]; i++)
    g_string_append (relative, "../");
  for (guint i = common; to[i]; i++)
    g_string_append_printf (relative, "%s/", to[i]);
  return kvs_escape_bytes (g_string_append (relative, name)->str);
}

/* Values */

/* Takes @text. NULL adds no key. */
static void
put (const Writer *writer, const char *key, char *text)
{
  g_autofree char *taken = text;

  if (taken)
    g_key_file_set_string (writer->keys, writer->group, key, taken);
}

static void
put_bytes (const Writer *writer, const char *key, const char *text)
{
  put (writer, key, text ? kvs_escape_bytes (text) : NULL);
}

static void
put_list (const Writer *writer, const char *key, const char *const *list, guint length)
{
  if (length > 0)
    g_key_file_set_string_list (writer->keys, writer->group, key, list, length);
}

static void
put_number (const Writer *writer, const char *key, gint64 number)
{
  g_key_file_set_int64 (writer->keys, writer->group, key, number);
}

static void
put_flag (const Writer *writer, const char *key, gboolean flag)
{
  g_key_file_set_boolean (writer->keys, writer->group, key, flag);
}

static void
put_ids (const Writer *writer, const char *key, const GArray *ids)
{
  put (writer, key, ids ? kvs_ids_format (ids) : NULL);
}

static void
put_time (const Writer *writer, const char *key, gint64 time)
{
  put (writer, key, kvs_format_time (time, kvs_trace_is_in_ticks (writer->trace)));
}

static void
put_range (const Writer *writer, KvsRange range)
{
  put_time (writer, "from", range.from);
  put_time (writer, "to", range.to);
}

static void
put_report (const Writer *writer, guint kind)
{
  put (writer, "report", g_strdup (kvs_trace_get_kind (writer->trace, kind)->name));
}

static void
put_lane (const Writer *writer, guint owner)
{
  put (writer, "lane", kvs_make_owner_key (writer->trace, owner));
}

/* Groups */

static void
write_trace (Writer *writer, const KvsLoadOptions *load)
{
  const KvsNames *names = kvs_view_state_get_filter (writer->state)->names;
  const char *symbols = kvs_names_get_symbol_file (names);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

  writer->group = "trace 1";
  put (writer, "path", make_relative (writer, kvs_trace_get_path (writer->trace)));
  put_number (writer, "events", (gint64) kvs_trace_get_recording (writer->trace)->n_events);
  if (load->tsc_khz)
    put_number (writer, "tsc-khz", (gint64) load->tsc_khz);
  put (writer, "from", g_strdup (load->from));
  put (writer, "to", g_strdup (load->to));
  put_ids (writer, "tid", load->tids);
  put_list (writer, "pairs", load->pairs, load->pairs ? g_strv_length ((GStrv) load->pairs) : 0);
  for (const char *const *path = kvs_names_get_range_files (names); *path; path++)
    g_ptr_array_add (files, make_relative (writer, *path));
  put_list (writer, "names", (const char *const *) files->pdata, files->len);
  put (writer, "guest-symbols", symbols ? make_relative (writer, symbols) : NULL);
}

static void
write_guest (Writer writer, guint number, const KvsGuestFile *guest)
{
  g_autofree char *group = g_strdup_printf ("trace %u", number);
  g_autoptr (GString) tids = g_string_new (NULL);

  /* Their order tells the CPUs, so they are not sorted into ranges. */
  for (guint i = 0; guest->tids && i < guest->tids->len; i++)
    g_string_append_printf (tids, "%s%d", i ? "," : "", g_array_index (guest->tids, gint32, i));
  writer.group = group;
  put (&writer, "path", make_relative (&writer, guest->path));
  put (&writer, "guest-offset", g_strdup (guest->offset));
  put (&writer, "guest-tids", guest->tids ? g_strdup (tids->str) : NULL);
}

static void
write_view (Writer *writer, const char *tab)
{
  writer->group = "view";
  put_range (writer, kvs_view_state_get_visible (writer->state));
  put_time (writer, "origin", kvs_view_state_get_origin (writer->state));
  put (writer, "mode", g_strdup (kvs_lane_mode_names[kvs_view_state_get_mode (writer->state)]));
  put_report (writer, kvs_view_state_get_report (writer->state));
  put (writer, "tab", g_strdup (tab));
}

/* The filter has one level, or both of L2's. */
static char *
format_levels (guint levels)
{
  if (levels & (levels - 1))
    return g_strdup ("L2");
  return levels ? g_strdup (kvs_level_get_name ((KvsLevel) g_bit_nth_lsf (levels, -1))) : NULL;
}

static void
write_filter (Writer *writer, const KvsQuery *filter)
{
  writer->group = "filter";
  put_flag (writer, "no-idle", filter->no_idle);
  if (filter->no_doubtful)
    put_flag (writer, "no-doubtful", TRUE);
  put_ids (writer, "vcpu", filter->vcpus);
  put_ids (writer, "pid", filter->pids);
  put_ids (writer, "cpu", filter->cpus);
  put_bytes (writer, "reason", filter->reason);
  put_bytes (writer, "detail", filter->detail);
  put_bytes (writer, "device", filter->device);
  put_bytes (writer, "ending", filter->ending);
  put_bytes (writer, "guest-task", filter->guest_task);
  put_bytes (writer, "match", filter->search);
  put (writer, "level", format_levels (filter->levels));
  if (filter->pc != KVS_ABSENT)
    put (writer, "pc", g_strdup_printf ("0x%" PRIx64, filter->pc));
  if (filter->min_duration > 0)
    put_number (writer, "min-duration", (gint64) filter->min_duration);
  if (filter->max_duration < KVS_MAX_DURATION)
    put_number (writer, "max-duration", (gint64) filter->max_duration);
}

static void
write_row (Writer *writer, const char *group, const KvsGroupKey *key)
{
  writer->group = group;
  for (const KvsTermKey *term = kvs_term_keys; term < kvs_term_keys + KVS_N_TERM_KEYS; term++)
    {
      const guint32 id = G_STRUCT_MEMBER (guint32, key, term->offset);
      g_autofree char *name = NULL;

      if (!kvs_group_key_has (key, term->by))
        continue;
      /* No term has the name "?", so that condition goes on matching nothing. */
      name = id == KVS_NO_SUCH_TERM
                 ? g_strdup ("?")
                 : kvs_term_get_unique_name (kvs_trace_get_term (writer->trace, id));
      put_bytes (writer, term->key, name);
    }
  if (kvs_group_key_has (key, KVS_BY_PC))
    put (writer, "pc", g_strdup_printf ("0x%" PRIx64, key->pc));
  if (kvs_group_key_has (key, KVS_BY_FUNCTION))
    put_bytes (writer, "function", key->function ? g_quark_to_string (key->function) : "");
  if (kvs_group_key_has (key, KVS_BY_MODE))
    put_number (writer, "mode", key->mode);
  if (kvs_group_key_has (key, KVS_BY_VCPU))
    put_lane (writer, (guint) key->owner);
  if (kvs_group_key_has (key, KVS_BY_VM))
    put_number (writer, "pid", key->pid);
  if (kvs_group_key_has (key, KVS_BY_CPU))
    put_number (writer, "cpu", key->cpu);
  if (kvs_group_key_has (key, KVS_BY_LEVEL))
    put_number (writer, "level", key->level);
}

static void
write_selection (Writer *writer)
{
  const GArray *lanes = kvs_view_state_get_lanes (writer->state);
  const KvsDotBox *box = kvs_view_state_get_box (writer->state);
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);
  KvsRange range;
  gint64 moment;

  writer->group = "selection";
  if (kvs_view_state_get_selection (writer->state, &range))
    put_range (writer, range);
  if (kvs_view_state_get_moment (writer->state, &moment))
    put_time (writer, "moment", moment);
  for (guint i = 0; lanes && i < lanes->len; i++)
    g_ptr_array_add (keys,
                     kvs_make_owner_key (writer->trace, (guint) g_array_index (lanes, gint32, i)));
  put_list (writer, "lanes", (const char *const *) keys->pdata, keys->len);
  if (!box)
    return;
  writer->group = "box";
  put_lane (writer, box->vcpu);
  put_report (writer, box->kind);
  put_number (writer, "min-duration", (gint64) box->min_duration);
  if (box->max_duration < KVS_MAX_DURATION)
    put_number (writer, "max-duration", (gint64) box->max_duration);
}

static void
write_span (Writer *writer, KvsSpanRef ref)
{
  const KvsSpan span = kvs_trace_get_span (writer->trace, ref);

  writer->group = "span";
  put_lane (writer, ref.owner);
  put_report (writer, ref.kind);
  put_time (writer, "start", span.start);
  put_number (writer, "duration", span.end - span.start);
}

/* In the order of their keys, so that the same view gives the same file. */
static void
write_lanes (Writer *writer, KvsLaneSettings *settings)
{
  g_autoptr (GList) keys = g_list_sort (g_hash_table_get_keys (settings), (GCompareFunc) strcmp);
  guint number = 1;

  for (const GList *key = keys; key; key = key->next)
    {
      const KvsLaneSetting *setting = kvs_lane_settings_get (settings, key->data);
      g_autofree char *group = g_strdup_printf ("lane %u", number++);

      writer->group = group;
      put (writer, "id", g_strdup (key->data));
      put (writer, "name", g_strdup (setting->name));
      if (setting->height)
        put_number (writer, "height", setting->height);
      if (setting->is_pinned)
        put_flag (writer, "pinned", TRUE);
      if (setting->is_toggled)
        put_flag (writer, "shown", kvs_lane_starts_hidden (key->data));
    }
}

static void
write_markers (Writer *writer, const GArray *markers)
{
  for (guint i = 0; i < markers->len; i++)
    {
      g_autofree char *group = g_strdup_printf ("marker %u", i + 1);

      writer->group = group;
      put_time (writer, "time", g_array_index (markers, KvsMarker, i).time);
      put (writer, "note", g_strdup (g_array_index (markers, KvsMarker, i).note));
    }
}

char *
kvs_workspace_file_format (const char *path, const KvsLoadOptions *load, const GArray *guests,
                           KvsViewState *state, const char *tab)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();
  Writer writer = { .keys = keys,
                    .group = KVS_WORKSPACE_GROUP,
                    .path = path,
                    .state = state,
                    .trace = kvs_view_state_get_trace (state) };
  const KvsQuery *filter = kvs_view_state_get_filter (state);
  const KvsQuery *highlight = kvs_view_state_get_highlight (state);
  KvsSpanRef span;

  put_number (&writer, "version", KVS_WORKSPACE_VERSION);
  write_trace (&writer, load);
  for (guint i = 0; guests && i < guests->len; i++)
    write_guest (writer, i + 2, &g_array_index (guests, KvsGuestFile, i));
  write_view (&writer, tab);
  write_filter (&writer, filter);
  write_row (&writer, "filter row", &filter->key);
  if (highlight)
    write_row (&writer, "highlight", &highlight->key);
  write_selection (&writer);
  if (kvs_view_state_get_span (state, &span))
    write_span (&writer, span);
  if (kvs_view_state_get_lane_settings (state))
    write_lanes (&writer, kvs_view_state_get_lane_settings (state));
  write_markers (&writer, kvs_view_state_get_markers (state));
  return g_key_file_to_data (keys, NULL, NULL);
}
