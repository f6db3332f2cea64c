/* Applies the parts of a workspace file that are about the view. */

#include "base/units.h"
#include "query/guests.h"
#include "ui/state/workspace-keys.h"

#include <glib/gi18n.h>

typedef struct
{
  KvsKeyReader reader;
  KvsViewState *state;
  KvsTrace *trace;
  KvsNotes *notes;
} Restoring;

static void
note_missing (Restoring *self, const char *name)
{
  kvs_notes_add (self->notes, KVS_NOTE_WARNING,
                 N_ ("The workspace refers to “%s”, which this trace does not have."), name);
}

/* Values */

static gboolean
take_time (Restoring *self, const char *key, gint64 *time)
{
  g_autofree char *text = kvs_key_reader_take_text (&self->reader, key);

  if (text && kvs_recording_parse_time (kvs_trace_get_recording (self->trace), g_strstrip (text),
                                        time, NULL))
    return TRUE;
  if (text)
    kvs_key_reader_reject (&self->reader, key, text);
  return FALSE;
}

static gboolean
take_range (Restoring *self, KvsRange *range)
{
  const gboolean has_from = take_time (self, "from", &range->from);
  const gboolean has_to = take_time (self, "to", &range->to);
  g_autofree char *end =
      has_to ? kvs_format_time (range->to, kvs_trace_is_in_ticks (self->trace)) : NULL;

  if (has_from != has_to)
    kvs_key_reader_reject (&self->reader, has_from ? "to" : "from", NULL);
  else if (has_to && range->to <= range->from)
    kvs_key_reader_reject (&self->reader, "to", end);
  else
    return has_to;
  return FALSE;
}

static gboolean
take_duration (Restoring *self, const char *key, guint64 *duration)
{
  gint64 number;

  if (!kvs_key_reader_take_number (&self->reader, key, 0, KVS_MAX_DURATION, &number))
    return FALSE;
  *duration = (guint64) number;
  return TRUE;
}

static gboolean
take_kind (Restoring *self, guint *kind)
{
  g_autofree char *name = kvs_key_reader_take_text (&self->reader, "report");

  for (*kind = 0; name && *kind < kvs_trace_count_kinds (self->trace); ++*kind)
    if (g_str_equal (name, kvs_trace_get_kind (self->trace, *kind)->name))
      return TRUE;
  if (name)
    note_missing (self, name);
  return FALSE;
}

static gboolean
take_report (Restoring *self, guint *kind)
{
  if (!take_kind (self, kind))
    return FALSE;
  if (kvs_trace_get_kind (self->trace, *kind)->flags & KVS_KIND_IS_REPORT)
    return TRUE;
  kvs_key_reader_reject (&self->reader, "report", kvs_trace_get_kind (self->trace, *kind)->name);
  return FALSE;
}

/* Finds the owner of @key, which must be one of the first @n_owners. */
static gboolean
find_owner (Restoring *self, const char *key, guint n_owners, guint *owner)
{
  if (kvs_find_owner_by_key (self->trace, key, owner) && *owner < n_owners)
    return TRUE;
  note_missing (self, key);
  return FALSE;
}

static gboolean
take_owner (Restoring *self, guint n_owners, guint *owner)
{
  g_autofree char *key = kvs_key_reader_take_text (&self->reader, "lane");

  return key && find_owner (self, key, n_owners, owner);
}

/* Rows */

/* Terms of different sorts may share a name, so the classes tell which one is meant. */
static guint32
find_term (Restoring *self, KvsBy by, const char *name)
{
  for (guint id = 0; *name && id < kvs_trace_count_classes (self->trace); id++)
    {
      const KvsClass *class = &kvs_trace_get_classes (self->trace)[id];
      const guint32 terms[KVS_N_BY] = {
        [KVS_BY_REASON] = class->reason,
        [KVS_BY_DETAIL] = class->detail,
        [KVS_BY_DEVICE] = kvs_class_get_device_term (class),
        [KVS_BY_ENDING] = class->ending,
        [KVS_BY_HANDLER] = class->handler,
        [KVS_BY_SENDER] = class->sender,
        [KVS_BY_GUEST_TASK] = class->detail,
      };
      g_autofree char *other =
          kvs_term_get_unique_name (kvs_trace_get_term (self->trace, terms[by]));

      if (g_str_equal (name, other))
        return terms[by];
    }
  if (*name)
    note_missing (self, name);
  return *name ? KVS_NO_SUCH_TERM : 0;
}

static void
take_id (Restoring *self, const char *name, KvsBy by, gint32 most, KvsGroupKey *key, gint32 *member)
{
  gint64 id;

  if (!kvs_key_reader_take_number (&self->reader, name, KVS_UNKNOWN, most, &id))
    return;
  key->by |= 1U << by;
  *member = (gint32) id;
}

static KvsGroupKey
take_row (Restoring *self)
{
  g_autofree char *pc = kvs_key_reader_take_text (&self->reader, "pc");
  g_autofree char *function = kvs_key_reader_take_bytes (&self->reader, "function");
  KvsGroupKey key = { 0 };
  gint64 mode;
  guint owner;

  for (const KvsTermKey *term = kvs_term_keys; term < kvs_term_keys + KVS_N_TERM_KEYS; term++)
    {
      g_autofree char *name = kvs_key_reader_take_bytes (&self->reader, term->key);

      if (!name)
        continue;
      key.by |= 1U << term->by;
      G_STRUCT_MEMBER (guint32, &key, term->offset) = find_term (self, term->by, name);
    }
  if (pc && g_str_has_prefix (pc, "0x") &&
      g_ascii_string_to_unsigned (pc + 2, 16, 0, G_MAXUINT64, &key.pc, NULL))
    key.by |= 1U << KVS_BY_PC;
  else if (pc)
    kvs_key_reader_reject (&self->reader, "pc", pc);
  if (function)
    {
      key.by |= 1U << KVS_BY_FUNCTION;
      key.function = *function ? g_quark_from_string (function) : 0;
    }
  if (kvs_key_reader_take_number (&self->reader, "mode", 0, KVS_MODE_USER, &mode))
    {
      key.by |= 1U << KVS_BY_MODE;
      key.mode = (guint32) mode;
    }
  if (take_owner (self, kvs_trace_count_vcpus (self->trace), &owner))
    {
      key.by |= 1U << KVS_BY_VCPU;
      key.owner = (gint32) owner;
    }
  take_id (self, "pid", KVS_BY_VM, G_MAXINT32, &key, &key.pid);
  take_id (self, "cpu", KVS_BY_CPU, G_MAXINT32, &key, &key.cpu);
  take_id (self, "level", KVS_BY_LEVEL, KVS_N_LEVELS - 1, &key, &key.level);
  return key;
}

/* Groups */

static void
check_trace (Restoring *self)
{
  gint64 n_events;

  self->reader.group = "trace 1";
  if (kvs_key_reader_take_number (&self->reader, "events", 0, G_MAXINT64, &n_events) &&
      (guint64) n_events != kvs_trace_get_recording (self->trace)->n_events)
    kvs_notes_add (self->notes, KVS_NOTE_WARNING,
                   N_ ("The trace has changed since the workspace was saved."));
}

static void
restore_filter (Restoring *self)
{
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (self->state));

  self->reader.group = "filter";
  filter->no_idle = kvs_key_reader_take_flag (&self->reader, "no-idle", filter->no_idle);
  self->reader.group = "filter row";
  filter->key = take_row (self);
  kvs_view_state_take_filter (self->state, filter);
}

static void
restore_view (Restoring *self)
{
  g_autofree char *name = NULL;
  guint mode = kvs_view_state_get_mode (self->state), report;
  KvsRange visible;
  gint64 time;

  self->reader.group = "view";
  name = kvs_key_reader_take_text (&self->reader, "mode");
  if (!kvs_parse_choice ("mode", name, kvs_lane_mode_names, &mode, NULL))
    kvs_key_reader_reject (&self->reader, "mode", name);
  kvs_view_state_set_mode (self->state, mode);
  if (take_range (self, &visible))
    kvs_view_state_set_visible (self->state, visible);
  if (take_time (self, "origin", &time))
    kvs_view_state_set_origin (self->state, time);
  if (take_report (self, &report))
    kvs_view_state_set_report (self->state, report);
}

static void
restore_highlight (Restoring *self)
{
  KvsQuery *highlight;

  self->reader.group = "highlight";
  if (!g_key_file_has_group (self->reader.keys, self->reader.group))
    return;
  highlight = kvs_query_new (self->trace);
  highlight->kind = kvs_view_state_get_report (self->state);
  highlight->key = take_row (self);
  kvs_view_state_take_highlight (self->state, highlight);
}

static void
restore_span (Restoring *self)
{
  KvsSpanRef ref;
  guint64 duration;
  gint64 start;
  gboolean is_known;
  KvsIndexRange spans;
  g_autofree char *name = NULL;

  self->reader.group = "span";
  is_known = take_kind (self, &ref.kind);
  is_known &= take_owner (self, kvs_trace_count_owners (self->trace), &ref.owner);
  is_known &= take_duration (self, "duration", &duration);
  if (!take_time (self, "start", &start) || !is_known)
    return;
  spans = kvs_track_find_starts (kvs_trace_get_track (self->trace, ref.owner, ref.kind),
                                 (KvsRange){ .from = start, .to = start + 1 });
  for (ref.index = spans.first; ref.index < spans.end; ref.index++)
    if (kvs_trace_get_span (self->trace, ref).end - start == (gint64) duration)
      {
        kvs_view_state_set_span (self->state, &ref);
        return;
      }
  name = kvs_format_time (start, kvs_trace_is_in_ticks (self->trace));
  note_missing (self, name);
}

static void
restore_selection (Restoring *self)
{
  const guint n_vcpus = kvs_trace_count_vcpus (self->trace);
  KvsDotBox box = { .max_duration = KVS_MAX_DURATION };
  g_auto (GStrv) lanes = NULL;
  gboolean has_range, has_box;
  KvsRange range;
  gint64 moment;
  guint vcpu;

  self->reader.group = "selection";
  has_range = take_range (self, &range);
  if (take_time (self, "moment", &moment))
    kvs_view_state_set_moment (self->state, &moment);
  lanes = kvs_key_reader_take_list (&self->reader, "lanes");
  for (GStrv key = lanes; key && *key; key++)
    if (find_owner (self, *key, n_vcpus, &vcpu) &&
        !kvs_view_state_is_lane_selected (self->state, vcpu))
      kvs_view_state_select_lanes (self->state, vcpu, 1, TRUE);

  self->reader.group = "box";
  has_box = take_report (self, &box.kind);
  has_box &= take_owner (self, n_vcpus, &box.vcpu);
  take_duration (self, "min-duration", &box.min_duration);
  take_duration (self, "max-duration", &box.max_duration);
  kvs_view_state_select_dots (self->state, has_range ? &range : NULL, has_box ? &box : NULL);
}

static void
restore_lane (Restoring *self)
{
  g_autofree char *key = kvs_key_reader_take_text (&self->reader, "id");
  g_autofree char *name = kvs_key_reader_take_text (&self->reader, "name");
  const gboolean is_usually_shown = !key || !kvs_lane_starts_hidden (key);
  gint64 height = 0;

  kvs_key_reader_take_number (&self->reader, "height", KVS_MIN_LANE_HEIGHT, KVS_MAX_LANE_HEIGHT,
                              &height);
  if (!key)
    kvs_key_reader_reject (&self->reader, "id", NULL);
  else
    kvs_view_state_set_lane_setting (
        self->state, key,
        &(KvsLaneSetting){
            .name = name && *name ? name : NULL,
            .height = (guint) height,
            .is_pinned = kvs_key_reader_take_flag (&self->reader, "pinned", FALSE),
            .is_toggled = kvs_key_reader_take_flag (&self->reader, "shown", is_usually_shown) !=
                          is_usually_shown,
        });
}

static void
restore_marker (Restoring *self)
{
  g_autofree char *note = kvs_key_reader_take_text (&self->reader, "note");
  gint64 time;

  if (take_time (self, "time", &time))
    kvs_view_state_set_marker (self->state, time, note ? note : "");
  else
    kvs_key_reader_reject (&self->reader, "time", NULL);
}

/* The further traces have a note of their own. */
static void
note_unknown_keys (Restoring *self)
{
  const char *group = self->reader.group;
  g_auto (GStrv) keys = g_key_file_get_keys (self->reader.keys, group, NULL, NULL);
  g_autofree char *list = g_strjoinv (", ", keys);

  if (*list && (!g_str_has_prefix (group, "trace ") || g_str_equal (group, "trace 1")))
    kvs_notes_add (
        self->notes, KVS_NOTE_WARNING,
        N_ ("The workspace has keys in [%s] that mean nothing here, and were ignored: %s"), group,
        list);
}

static GKeyFile *
copy_keys (GKeyFile *keys)
{
  gsize length;
  g_autofree char *text = g_key_file_to_data (keys, &length, NULL);
  GKeyFile *copy = g_key_file_new ();

  g_key_file_load_from_data (copy, text, length, G_KEY_FILE_NONE, NULL);
  return copy;
}

gboolean
kvs_workspace_file_restore (const KvsWorkspaceFile *file, KvsViewState *state, KvsNotes *notes,
                            GError **error)
{
  g_autoptr (GKeyFile) keys = copy_keys (file->rest);
  g_auto (GStrv) groups = g_key_file_get_groups (keys, NULL);
  Restoring self = {
    .reader.keys = keys, .state = state, .trace = kvs_view_state_get_trace (state), .notes = notes
  };

  check_trace (&self);
  restore_filter (&self);
  restore_view (&self);
  restore_highlight (&self);
  restore_span (&self);
  restore_selection (&self);
  for (GStrv group = groups; *group; group++)
    {
      self.reader.group = *group;
      if (g_str_has_prefix (*group, "lane "))
        restore_lane (&self);
      else if (g_str_has_prefix (*group, "marker "))
        restore_marker (&self);
      note_unknown_keys (&self);
    }
  if (!self.reader.error)
    return TRUE;
  g_propagate_prefixed_error (error, self.reader.error, "%s: ", file->path);
  return FALSE;
}
