#include "model/trace-private.h"

KvsTrace *
kvs_trace_ref (KvsTrace *trace)
{
  return g_atomic_rc_box_acquire (trace);
}

static void
trace_clear (gpointer data)
{
  KvsTrace *trace = data;

  kvs_trace_drop_tracks (trace);
  for (guint i = 0; i < trace->terms->len; i++)
    {
      g_free (kvs_trace_get_term (trace, i)->description.name);
      g_free (kvs_trace_get_term (trace, i)->description.label);
    }
  g_ptr_array_unref (trace->tracks);
  g_array_unref (trace->terms);
  g_array_unref (trace->classes);
  g_array_unref (trace->owners);
  g_array_unref (trace->kinds);
  g_free (trace->families);
  g_string_chunk_free (trace->strings);
  g_ptr_array_unref (trace->notes);
  kvs_trace_file_unref (trace->file);
}

void
kvs_trace_unref (KvsTrace *trace)
{
  g_atomic_rc_box_release_full (trace, trace_clear);
}

const char *
kvs_trace_get_path (const KvsTrace *trace)
{
  return trace->file->path;
}

KvsReader *
kvs_trace_get_reader (const KvsTrace *trace)
{
  return trace->file->reader;
}

const KvsRecording *
kvs_trace_get_recording (const KvsTrace *trace)
{
  return kvs_reader_get_recording (trace->file->reader);
}

const KvsTraceInfo *
kvs_trace_get_info (const KvsTrace *trace)
{
  return &trace->info;
}

const KvsNotes *
kvs_trace_get_notes (const KvsTrace *trace)
{
  return trace->notes;
}

gboolean
kvs_trace_is_in_ticks (const KvsTrace *trace)
{
  return kvs_trace_get_recording (trace)->in_ticks;
}

KvsRange
kvs_trace_get_range (const KvsTrace *trace)
{
  return trace->range;
}

guint
kvs_trace_count_kinds (const KvsTrace *trace)
{
  return trace->kinds->len;
}

const KvsKind *
kvs_trace_get_kind (const KvsTrace *trace, guint kind)
{
  return &g_array_index (trace->kinds, KvsKindEntry, kind).kind;
}

guint64
kvs_trace_count_spans (const KvsTrace *trace, guint kind)
{
  return g_array_index (trace->kinds, KvsKindEntry, kind).n_spans;
}

guint
kvs_trace_count_owners (const KvsTrace *trace)
{
  return trace->owners->len;
}

guint
kvs_trace_count_vcpus (const KvsTrace *trace)
{
  return trace->n_vcpus;
}

const KvsOwner *
kvs_trace_get_owner (const KvsTrace *trace, guint owner)
{
  return &g_array_index (trace->owners, KvsOwner, owner);
}

gboolean
kvs_trace_find_cpu (const KvsTrace *trace, gint32 cpu, guint *owner)
{
  *owner = trace->n_vcpus;
  for (guint count = trace->owners->len - trace->n_vcpus; count > 0; count /= 2)
    if (kvs_trace_get_owner (trace, *owner + count / 2)->cpu < cpu)
      *owner += count - count / 2;
  return *owner < trace->owners->len && kvs_trace_get_owner (trace, *owner)->cpu == cpu;
}

const KvsTrack *
kvs_trace_get_track (const KvsTrace *trace, guint owner, guint kind)
{
  const KvsTrack *track = trace->tracks->pdata[(gsize) owner * trace->kinds->len + kind];

  return track ? track : kvs_track_get_empty ();
}

KvsSpan
kvs_trace_get_span (const KvsTrace *trace, KvsSpanRef ref)
{
  return kvs_track_get_span (kvs_trace_get_track (trace, ref.owner, ref.kind), ref.index);
}

const KvsClass *
kvs_trace_get_classes (const KvsTrace *trace)
{
  return (gconstpointer) trace->classes->data;
}

guint
kvs_trace_count_classes (const KvsTrace *trace)
{
  return trace->classes->len;
}

const guint32 *
kvs_trace_get_families (const KvsTrace *trace)
{
  return trace->families;
}

const KvsTerm *
kvs_trace_get_term (const KvsTrace *trace, guint32 term)
{
  return &g_array_index (trace->terms, KvsTerm, term);
}

guint
kvs_trace_count_terms (const KvsTrace *trace)
{
  return trace->terms->len;
}

guint
kvs_trace_count_reasons (const KvsTrace *trace)
{
  return trace->n_reasons;
}

const char *
kvs_level_get_name (KvsLevel level)
{
  static const char *const names[KVS_N_LEVELS] = {
    [KVS_LEVEL_L1] = "L1",
    [KVS_LEVEL_L2_HANDLED] = "L2 handled",
    [KVS_LEVEL_L2_REFLECTED] = "L2 reflected",
  };

  return names[level];
}

int
kvs_class_get_task_hue (const KvsClass *class, const KvsTrace *trace)
{
  const KvsTerm *task = kvs_trace_get_term (trace, class->detail);
  g_autofree char *stem = NULL;

  if (task->key.kind != KVS_KEY_TASK && task->key.kind != KVS_KEY_GUEST_TASK)
    return -1;
  stem = g_strndup (task->description.name, strcspn (task->description.name, "/0123456789"));
  return (int) (g_str_hash (stem) % KVS_N_TASK_HUES);
}
