#include "ui/timeline/rows.h"

#include <math.h>

#define HEADING_HEIGHT 24
#define TRACK_HEIGHT 26
#define GUEST_TASKS_HEIGHT 40
#define MIN_LANE_HEIGHT 42
#define MAX_LANE_HEIGHT 150
#define MIN_PLOT_LANE_HEIGHT 64
#define MAX_PLOT_LANE_HEIGHT 240
#define MAX_ANALYSIS_HEIGHT 64
/* Pinned lanes may take this much of the height. Any further ones scroll. */
#define MAX_FIXED_SHARE 0.75

/* Sections */

/* Takes @key. */
static const char *
keep_key (const KvsRows *rows, char *key)
{
  g_autofree char *taken = key;

  return g_string_chunk_insert_const (rows->keys, taken);
}

static void
section_clear (gpointer section)
{
  g_array_unref (((KvsRowSection *) section)->lanes);
}

/* Takes @key. Returns the section's lanes, to be filled. */
static GArray *
add_section (KvsRows *rows, KvsRowKind kind, guint track_kind, char *key)
{
  KvsRowSection section = { .kind = kind,
                            .track_kind = track_kind,
                            .lanes = g_array_new (FALSE, FALSE, sizeof (guint)),
                            .key = keep_key (rows, key) };

  section.is_folded = kvs_lane_starts_hidden (section.key) !=
                      kvs_lane_settings_get (rows->settings, section.key)->is_toggled;
  g_array_append_val (rows->sections, section);
  return section.lanes;
}

static char *
make_vm_key (const KvsTrace *trace, guint vcpu)
{
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  const KvsOwner *ids = kvs_trace_get_owner (trace, vcpu);
  const KvsGuest *guest = kvs_recording_find_guest (recording, ids->tid);

  if (ids->pid != KVS_UNKNOWN)
    return g_strdup_printf ("process %d", ids->pid);
  return guest ? g_strdup_printf ("guest %td",
                                  guest - (KvsGuest *) (gpointer) recording->guests->data + 1)
               : NULL;
}

/* The vCPUs whose VM is unknown come last. */
static void
add_vm_sections (KvsRows *rows)
{
  const KvsTrace *trace = rows->document->trace;
  g_autoptr (GHashTable) vms = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint vcpu = 0; vcpu < kvs_trace_count_vcpus (trace); vcpu++)
    {
      g_autofree char *key = make_vm_key (trace, vcpu);
      GArray *lanes = key ? g_hash_table_lookup (vms, key) : others;

      if (key && !lanes)
        {
          lanes = add_section (rows, KVS_ROW_VCPU, KVS_KIND_EXITS, g_strdup (key));
          g_hash_table_insert (vms, g_steal_pointer (&key), lanes);
        }
      g_array_append_val (lanes, vcpu);
    }
  if (others->len > 0)
    g_array_append_vals (add_section (rows, KVS_ROW_VCPU, KVS_KIND_EXITS, g_strdup ("vcpus")),
                         others->data, others->len);
}

static void
add_numbered_section (KvsRows *rows, KvsRowKind kind, guint track_kind, char *key, guint n_lanes)
{
  GArray *lanes = add_section (rows, kind, track_kind, key);

  for (guint lane = 0; lane < n_lanes; lane++)
    g_array_append_val (lanes, lane);
}

static gboolean
has_lane (const KvsTrace *trace, guint owner, guint kind)
{
  return (kvs_trace_get_kind (trace, kind)->flags & KVS_KIND_IS_LANE) &&
         kvs_track_get_length (kvs_trace_get_track (trace, owner, kind)) > 0;
}

static void
add_cpu_section (KvsRows *rows, guint kind)
{
  const KvsTrace *trace = rows->document->trace;
  GArray *lanes = NULL;

  for (guint owner = kvs_trace_count_vcpus (trace); owner < kvs_trace_count_owners (trace); owner++)
    if (has_lane (trace, owner, kind))
      {
        if (!lanes)
          lanes = add_section (rows, KVS_ROW_TRACK, kind,
                               g_strdup (kvs_trace_get_kind (trace, kind)->name));
        g_array_append_val (lanes, owner);
      }
}

static void
add_sections (KvsRows *rows)
{
  const KvsDocument *document = rows->document;

  add_vm_sections (rows);
  add_numbered_section (rows, KVS_ROW_SENDER, 0, g_strdup ("senders"), document->senders->len);
  for (guint i = 0; i < document->lane_groups->len; i++)
    add_numbered_section (rows, KVS_ROW_ANALYSIS, i, g_strdup_printf ("analysis %u", i + 1),
                          g_array_index (document->lane_groups, KvsLaneGroup, i).n_lanes);
  for (guint kind = kvs_trace_count_kinds (document->trace); document->shading && kind-- > 0;)
    add_cpu_section (rows, kind);
}

/* Rows */

static KvsRow
make_row (const KvsRows *rows, guint index, KvsRowKind kind, guint lane, const char *key)
{
  return (KvsRow){ .kind = kind,
                   .section = index,
                   .lane = lane,
                   .track_kind = g_array_index (rows->sections, KvsRowSection, index).track_kind,
                   .key = key,
                   .setting = kvs_lane_settings_get (rows->settings, key) };
}

static char *
make_lane_key (const KvsRows *rows, const KvsRowSection *section, guint lane)
{
  const KvsDocument *document = rows->document;

  if (section->kind == KVS_ROW_SENDER)
    return kvs_make_sender_key (document->trace,
                                g_array_index (document->senders, KvsOtherSender, lane));
  if (section->kind == KVS_ROW_ANALYSIS)
    return g_strdup_printf ("%s lane %u", section->key, lane + 1);
  return kvs_make_owner_key (document->trace, lane);
}

static void
for_sub_rows (const KvsRows *rows, const KvsRow *vcpu, KvsRowFunc func, gpointer data)
{
  const KvsTrace *trace = rows->document->trace;

  for (guint kind = KVS_KIND_EXITS + 1; kind < kvs_trace_count_kinds (trace); kind++)
    if (has_lane (trace, vcpu->lane, kind))
      {
        char *key = g_strdup_printf ("%s %s", vcpu->key, kvs_trace_get_kind (trace, kind)->name);
        KvsRow row =
            make_row (rows, vcpu->section, KVS_ROW_TRACK, vcpu->lane, keep_key (rows, key));

        row.track_kind = kind;
        row.is_sub_row = TRUE;
        func (rows, &row, data);
      }
}

void
kvs_rows_for_all (const KvsRows *rows, KvsRowFunc func, gpointer data)
{
  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = &g_array_index (rows->sections, KvsRowSection, i);
      KvsRow row = make_row (rows, i, KVS_ROW_HEADING, 0, section->key);

      if (section->lanes->len > 0)
        func (rows, &row, data);
      for (guint j = 0; j < section->lanes->len; j++)
        {
          const guint lane = g_array_index (section->lanes, guint, j);

          row = make_row (rows, i, section->kind, lane,
                          keep_key (rows, make_lane_key (rows, section, lane)));
          func (rows, &row, data);
          if (row.kind == KVS_ROW_VCPU)
            for_sub_rows (rows, &row, func, data);
        }
    }
}

typedef struct
{
  GArray *pinned;
  GArray *others;
  KvsRow heading; /* It is added with its first lane, so that none stands over nothing. */
  gboolean owes_heading;
  GArray *latest; /* where the last lane went, or NULL */
} Sorting;

/* vCPUs of no known VM need no heading, unless that parts them from similar lanes. */
static gboolean
needs_heading (const KvsRows *rows, const KvsRow *heading)
{
  return heading->section > 0 || !g_str_equal (heading->key, "vcpus") ||
         rows->document->lane_groups->len > 0;
}

static void
sort_row (const KvsRows *rows, const KvsRow *row, gpointer data)
{
  Sorting *sorting = data;

  if (row->kind == KVS_ROW_HEADING)
    {
      sorting->heading = *row;
      sorting->owes_heading = needs_heading (rows, row);
      return;
    }
  if (!row->is_sub_row && row->setting->is_pinned)
    sorting->latest = sorting->pinned;
  else if (row->kind == KVS_ROW_SENDER && !row->setting->is_toggled)
    sorting->latest = NULL;
  else if (!row->is_sub_row)
    {
      const gboolean is_folded =
          kvs_rows_get_section (rows, row)->is_folded && needs_heading (rows, &sorting->heading);

      if (sorting->owes_heading)
        g_array_append_val (sorting->others, sorting->heading);
      sorting->owes_heading = FALSE;
      sorting->latest = is_folded ? NULL : sorting->others;
    }
  if (sorting->latest)
    g_array_append_vals (sorting->latest, row, 1);
}

KvsRows *
kvs_rows_new (KvsDocument *document, KvsLaneSettings *settings)
{
  KvsRows *rows = g_new (KvsRows, 1);
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (KvsRow));

  *rows = (KvsRows){ .document = kvs_document_ref (document),
                     .settings = settings ? g_hash_table_ref (settings) : NULL,
                     .keys = g_string_chunk_new (1024),
                     .sections = g_array_new (FALSE, FALSE, sizeof (KvsRowSection)),
                     .rows = g_array_new (FALSE, FALSE, sizeof (KvsRow)) };
  g_array_set_clear_func (rows->sections, section_clear);
  add_sections (rows);
  kvs_rows_for_all (rows, sort_row, &(Sorting){ .pinned = rows->rows, .others = others });
  rows->n_pinned = rows->rows->len;
  g_array_append_vals (rows->rows, others->data, others->len);
  return rows;
}

void
kvs_rows_free (KvsRows *rows)
{
  g_array_unref (rows->rows);
  g_array_unref (rows->sections);
  g_string_chunk_free (rows->keys);
  g_clear_pointer (&rows->settings, g_hash_table_unref);
  kvs_document_unref (rows->document);
  g_free (rows);
}

/* Layout */

/* In logical pixels; 0 for a lane that grows. */
static guint
get_set_height (const KvsRow *row)
{
  if (row->kind == KVS_ROW_HEADING)
    return HEADING_HEIGHT;
  if (row->setting->height)
    return row->setting->height;
  if (row->kind == KVS_ROW_TRACK && row->track_kind == KVS_KIND_GUEST_TASKS)
    return GUEST_TASKS_HEIGHT;
  return row->kind == KVS_ROW_TRACK || row->kind == KVS_ROW_SENDER ? TRACK_HEIGHT : 0;
}

void
kvs_rows_lay_out (KvsRows *rows, KvsLaneMode mode, double unit, int height)
{
  const gboolean has_plots = mode != KVS_LANE_SHARES;
  int room = height, n_growing = 0, lane_height, analysis_height;

  for (guint i = 0; i < rows->rows->len; i++)
    {
      room -= (int) round (get_set_height (kvs_rows_get (rows, i)) * unit);
      n_growing += get_set_height (kvs_rows_get (rows, i)) == 0;
    }
  room /= MAX (n_growing, 1);
  lane_height = (int) CLAMP (room, (has_plots ? MIN_PLOT_LANE_HEIGHT : MIN_LANE_HEIGHT) * unit,
                             (has_plots ? MAX_PLOT_LANE_HEIGHT : MAX_LANE_HEIGHT) * unit);
  analysis_height = (int) MIN (lane_height, MAX_ANALYSIS_HEIGHT * unit);

  rows->height = rows->fixed_height = 0;
  rows->n_fixed = 0;
  for (guint i = 0; i < rows->rows->len; i++)
    {
      KvsRow *row = &g_array_index (rows->rows, KvsRow, i);

      row->y = rows->height;
      row->height = (int) round (get_set_height (row) * unit);
      if (row->height == 0)
        row->height = row->kind == KVS_ROW_VCPU ? lane_height : analysis_height;
      rows->height += row->height;
      if (i < rows->n_pinned && rows->height <= height * MAX_FIXED_SHARE)
        {
          rows->n_fixed = i + 1;
          rows->fixed_height = rows->height;
        }
    }
}

/* Finding */

guint
kvs_rows_search (const KvsRows *rows, int y)
{
  guint low = 0, high = rows->rows->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;
      const KvsRow *row = kvs_rows_get (rows, middle);

      if (row->y + row->height <= y)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

const KvsRow *
kvs_rows_find_track (const KvsRows *rows, KvsTrackRef track)
{
  const KvsRow *vcpu = NULL;

  for (guint i = 0; i < rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (rows, i);

      if (!kvs_row_has_track (row) || row->lane != track.owner)
        continue;
      if (row->track_kind == track.kind)
        return row;
      if (row->kind == KVS_ROW_VCPU)
        vcpu = row;
    }
  return vcpu;
}

const KvsRow *
kvs_rows_find_sender (const KvsRows *rows, KvsOtherSender sender)
{
  for (guint i = 0; i < rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (rows, i);

      if (row->kind == KVS_ROW_SENDER &&
          kvs_other_senders_equal (kvs_rows_get_sender (rows, row), sender))
        return row;
    }
  return NULL;
}

const KvsRow *
kvs_rows_find_key (const KvsRows *rows, const char *key)
{
  for (guint i = 0; i < rows->rows->len; i++)
    if (g_str_equal (kvs_rows_get (rows, i)->key, key))
      return kvs_rows_get (rows, i);
  return NULL;
}

const KvsRowSection *
kvs_rows_find_vm (const KvsRows *rows, guint owner)
{
  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = &g_array_index (rows->sections, KvsRowSection, i);

      for (guint j = 0; section->kind == KVS_ROW_VCPU && j < section->lanes->len; j++)
        if (g_array_index (section->lanes, guint, j) == owner)
          return section;
    }
  return NULL;
}

gboolean
kvs_rows_show_host_cpus (const KvsRows *rows)
{
  const KvsRowSection *last =
      &g_array_index (rows->sections, KvsRowSection, rows->sections->len - 1);

  return last->kind == KVS_ROW_TRACK && last->track_kind == KVS_KIND_TASKS && !last->is_folded;
}
