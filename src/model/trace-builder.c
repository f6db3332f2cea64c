#include "base/limits.h"
#include "model/trace-private.h"

KvsTraceFile *
kvs_trace_file_new (const char *path, KvsReader *reader)
{
  KvsTraceFile *file = g_atomic_rc_box_new (KvsTraceFile);

  *file = (KvsTraceFile){ .path = g_strdup (path), .reader = reader };
  return file;
}

static void
file_clear (gpointer data)
{
  KvsTraceFile *file = data;

  g_free (file->path);
  kvs_reader_free (file->reader);
}

void
kvs_trace_file_unref (KvsTraceFile *file)
{
  g_atomic_rc_box_release_full (file, file_clear);
}

void
kvs_needs_add (KvsNeeds *needs, const KvsProbe *probe, gboolean may_be_recorded)
{
  g_return_if_fail (needs->n_missing < KVS_MAX_NEEDED_EVENTS);
  needs->missing[needs->n_missing].probe = probe;
  needs->missing[needs->n_missing++].may_be_recorded = may_be_recorded;
}

KvsTrace *
kvs_trace_new (KvsTraceFile *file)
{
  KvsTrace *trace = g_atomic_rc_box_new (KvsTrace);

  *trace = (KvsTrace){
    .file = g_atomic_rc_box_acquire (file),
    .info.loaded = { .from = -KVS_MAX_TIME, .to = KVS_MAX_TIME },
    .notes = kvs_notes_copy (kvs_reader_get_recording (file->reader)->notes),
    .strings = g_string_chunk_new (256),
    .kinds = g_array_new (FALSE, FALSE, sizeof (KvsKindEntry)),
    .owners = g_array_new (FALSE, FALSE, sizeof (KvsOwner)),
    .tracks = g_ptr_array_new (),
    .classes = g_array_new (FALSE, FALSE, sizeof (KvsClass)),
    .terms = g_array_new (FALSE, FALSE, sizeof (KvsTerm)),
  };
  for (guint kind = 0; kind < KVS_N_BUILTIN_KINDS; kind++)
    kvs_trace_add_kind (trace, &kvs_builtin_kinds[kind]);
  kvs_trace_add_term (trace, (KvsKey){ .kind = KVS_KEY_NONE },
                      (KvsDescription){ .name = g_strdup ("") });
  return trace;
}

KvsTraceInfo *
kvs_trace_edit_info (KvsTrace *trace)
{
  return &trace->info;
}

KvsNotes *
kvs_trace_edit_notes (KvsTrace *trace)
{
  return trace->notes;
}

KvsNeeds *
kvs_trace_edit_kind_needs (KvsTrace *trace, guint kind)
{
  return &g_array_index (trace->kinds, KvsKindEntry, kind).needs;
}

KvsNeeds *
kvs_trace_edit_part_needs (KvsTrace *trace, KvsPart part)
{
  return &trace->part_needs[part];
}

KvsNeeds *
kvs_trace_edit_level_needs (KvsTrace *trace)
{
  return &trace->level_needs;
}

guint
kvs_trace_add_kind (KvsTrace *trace, const KvsKind *kind)
{
  KvsKindEntry entry = { .kind = *kind };

  g_assert (trace->owners->len == 0);
  entry.kind.name = g_string_chunk_insert (trace->strings, kind->name);
  return g_array_append_val (trace->kinds, entry)->len - 1;
}

guint
kvs_trace_add_owner (KvsTrace *trace, const KvsOwner *owner)
{
  KvsOwner copy = *owner;

  if (owner->comm)
    copy.comm = g_string_chunk_insert (trace->strings, owner->comm);
  trace->n_vcpus += owner->type == KVS_OWNER_VCPU;
  g_ptr_array_set_size (trace->tracks, (gint) (trace->tracks->len + trace->kinds->len));
  return g_array_append_val (trace->owners, copy)->len - 1;
}

guint32
kvs_trace_add_term (KvsTrace *trace, KvsKey key, KvsDescription description)
{
  const KvsTerm term = { .key = key, .description = description, .rank = G_MAXUINT };

  trace->n_reasons += key.kind >= KVS_KEY_REASON && key.kind < KVS_KEY_PAIR;
  return g_array_append_val (trace->terms, term)->len - 1;
}

guint32
kvs_trace_add_class (KvsTrace *trace, KvsClass class)
{
  return g_array_append_val (trace->classes, class)->len - 1;
}

void
kvs_trace_take_track (KvsTrace *trace, guint owner, guint kind, KvsTrack *track)
{
  trace->tracks->pdata[(gsize) owner * trace->kinds->len + kind] = track;
  g_array_index (trace->kinds, KvsKindEntry, kind).n_spans += kvs_track_get_length (track);
}

void
kvs_trace_drop_tracks (KvsTrace *trace)
{
  for (guint i = 0; i < trace->tracks->len; i++)
    g_clear_pointer ((KvsTrack **) &trace->tracks->pdata[i], kvs_track_free);
}

void
kvs_trace_set_guest (KvsTrace *trace, guint owner, guint guest, gboolean is_64_bit)
{
  g_array_index (trace->owners, KvsOwner, owner).guest = guest;
  g_array_index (trace->owners, KvsOwner, owner).has_64_bit_guest = is_64_bit;
}

void
kvs_trace_set_span_count (KvsTrace *trace, guint kind, guint64 count)
{
  g_array_index (trace->kinds, KvsKindEntry, kind).n_spans = count;
}

typedef struct
{
  KvsTerm *reason;
  guint64 time;
  guint64 count;
} Cost;

static int
compare_costs (const void *a, const void *b)
{
  const Cost *left = a, *right = b;

  if (left->reason->description.is_idle != right->reason->description.is_idle)
    return left->reason->description.is_idle ? 1 : -1;
  if (left->time != right->time)
    return left->time > right->time ? -1 : 1;
  if (left->count != right->count)
    return left->count > right->count ? -1 : 1;
  return left->reason < right->reason ? -1 : 1;
}

static void
rank_reasons (KvsTrace *trace)
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  g_autofree Cost *costs = g_new0 (Cost, trace->n_reasons + 1);

  for (guint owner = 0; owner < trace->n_vcpus; owner++)
    {
      const KvsTrack *exits = kvs_trace_get_track (trace, owner, KVS_KIND_EXITS);
      g_auto (KvsTotalsIter) iter =
          kvs_track_iterate (exits, (KvsIndexRange){ .end = kvs_track_get_length (exits) }, FALSE);

      for (KvsTotals totals; kvs_totals_iter_next (&iter, &totals);)
        {
          costs[classes[totals.class_id].reason].time += totals.total;
          costs[classes[totals.class_id].reason].count += totals.count;
        }
    }
  for (guint i = 1; i <= trace->n_reasons; i++)
    costs[i].reason = &g_array_index (trace->terms, KvsTerm, i);
  qsort (costs + 1, trace->n_reasons, sizeof *costs, compare_costs);
  for (guint i = 1; i <= trace->n_reasons; i++)
    costs[i].reason->rank = i - 1;
}

static void
find_families (KvsTrace *trace)
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  g_autoptr (GHashTable) firsts = g_hash_table_new (NULL, NULL);

  trace->families = g_renew (guint32, trace->families, trace->classes->len + 1);
  for (guint32 id = 0; id < trace->classes->len; id++)
    {
      const KvsClass *class = &classes[id];
      const guint hue = (guint) (kvs_class_get_task_hue (class, trace) + 1);
      gpointer first;
      gpointer family = GSIZE_TO_POINTER (
          (gsize) class->reason << 12 | hue << 8 | class->state << 4 | class->is_idle << 3 |
          class->is_doubtful << 2 | class->is_fatal << 1 | class->runs_vcpu);

      if (!g_hash_table_lookup_extended (firsts, family, NULL, &first))
        g_hash_table_insert (firsts, family, first = GUINT_TO_POINTER (id));
      trace->families[id] = GPOINTER_TO_UINT (first);
    }
}

static void
find_range (KvsTrace *trace)
{
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  gint64 first = KVS_MAX_TIME, last = -KVS_MAX_TIME;

  for (guint owner = 0; owner < trace->n_vcpus; owner++)
    for (guint kind = 0; kind < trace->kinds->len; kind++)
      {
        const KvsTrack *track = kvs_trace_get_track (trace, owner, kind);
        const guint32 length = kvs_track_get_length (track);

        if (length == 0 || (kvs_trace_get_kind (trace, kind)->flags & KVS_KIND_COUNTS_CYCLES))
          continue;
        first = MIN (first, kvs_track_get_extent (track).from);
        last = MAX (last, kvs_track_get_extent (track).to);
        last = MAX (last, kvs_track_get_span (track, length - 1).gap_end);
      }
  if (first > last)
    {
      first = recording->first_time;
      last = recording->last_time;
    }
  trace->range.from = MAX (first, trace->info.loaded.from);
  trace->range.to = MAX (MIN (last + 1, trace->info.loaded.to), trace->range.from + 1);
}

void
kvs_trace_seal (KvsTrace *trace)
{
  rank_reasons (trace);
  find_families (trace);
  find_range (trace);
}
