/* Loading, stage by stage. */

#include "base/error.h"
#include "base/units.h"
#include "load/loader.h"

#include <glib/gi18n.h>

static void
trace_clear (gpointer data)
{
  KvsTrace *trace = data;

  for (guint i = 0; i < trace->n_lanes; i++)
    {
      KvsLane *lane = &trace->lanes[i];

      for (guint report = 0; report < trace->n_reports; report++)
        kvs_track_clear (&lane->tracks[report]);
      kvs_track_clear (&lane->host);
      g_free (lane->tracks);
      g_free (lane->comm);
    }
  for (guint i = 0; i < trace->n_cpus; i++)
    kvs_track_clear (&trace->cpus[i].track);
  for (guint i = 0; i < trace->n_reports; i++)
    {
      g_free (trace->reports[i].name);
      g_free (trace->reports[i].missing);
    }
  kvs_terms_free (trace->reasons, trace->n_reasons);
  kvs_terms_free (trace->details, trace->n_details);
  kvs_arena_free (trace->arena);
  g_free (trace->lanes);
  g_free (trace->cpus);
  g_free (trace->reports);
  g_free (trace->classes);
  g_free (trace->path);
  g_clear_pointer (&trace->reader, kvs_reader_free);
}

KvsTrace *
kvs_trace_ref (KvsTrace *trace)
{
  return g_atomic_rc_box_acquire (trace);
}

void
kvs_trace_unref (KvsTrace *trace)
{
  g_atomic_rc_box_release_full (trace, trace_clear);
}

gboolean
kvs_trace_parse_time (const KvsRecording *recording, const char *text, gint64 *time, GError **error)
{
  if (recording->in_ticks)
    return g_ascii_string_to_signed (text, 10, -KVS_MAX_TIME, KVS_MAX_TIME, time, NULL) ||
           kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("“%s” is no time. This clock counts ticks, so give a whole number."), text);
  return kvs_parse_time (text, time) ||
         kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("“%s” is no time. Give seconds on the trace’s clock, such as 17.556745."),
                   text);
}

static void
find_activity (KvsTrace *trace, gint64 from, gint64 to)
{
  gint64 start = KVS_MAX_TIME, last = -KVS_MAX_TIME;

  for (guint i = 0; i < trace->n_lanes; i++)
    for (guint report = 0; report < trace->n_reports; report++)
      {
        const KvsTrack *track = &trace->lanes[i].tracks[report];

        if (track->length > 0)
          {
            start = MIN (start, track->starts[0]);
            last = MAX (last, kvs_track_end (track, track->length - 1));
          }
      }
  if (start > last)
    {
      start = trace->recording->first_time;
      last = trace->recording->last_time;
    }
  trace->start = MAX (start, from);
  trace->end = MAX (MIN (last + 1, to), trace->start + 1);
}

static void
loader_clear (KvsLoader *loader)
{
  for (guint i = 0; i < loader->paired.lanes->len; i++)
    g_array_unref (g_array_index (loader->paired.lanes, KvsPairedLane, i).halts);
  g_array_unref (loader->paired.lanes);
  kvs_class_table_clear (&loader->classes);
  g_clear_pointer (&loader->index, kvs_index_free);
  g_clear_pointer (&loader->rules, kvs_rules_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsLoader, loader_clear)

static gboolean
analyze (KvsTrace *trace, const KvsLoadOptions *options, KvsJob *job, GError **error)
{
  g_auto (KvsLoader) loader = { trace, .from = -KVS_MAX_TIME,
                                .paired.lanes =
                                    g_array_new (FALSE, FALSE, sizeof (KvsPairedLane)) };
  gint64 to = KVS_MAX_TIME;

  kvs_class_table_init (&loader.classes);
  trace->recording = kvs_reader_get_recording (trace->reader);
  if ((options->from &&
       !kvs_trace_parse_time (trace->recording, options->from, &loader.from, error)) ||
      (options->to && !kvs_trace_parse_time (trace->recording, options->to, &to, error)))
    return FALSE;
  loader.rules = kvs_rules_new (trace->recording, options->pairs, error);
  if (!loader.rules)
    return FALSE;
  trace->arch = loader.rules->arch;
  trace->n_reports = KVS_N_BUILTIN_REPORTS + loader.rules->n_pairs;
  trace->reports = g_new0 (KvsReportInfo, trace->n_reports);
  trace->loaded_from = loader.from;
  trace->loaded_to = to;

  /* The user's own spans can end any number of exits later. */
  loader.to = loader.rules->n_pairs ? KVS_MAX_TIME : to;
  loader.index =
      kvs_index_new (loader.rules, trace->recording->schema->big_endian, loader.from, loader.to);
  if (!kvs_reader_scan (trace->reader, kvs_index_add_batch, loader.index, job, error) ||
      !kvs_loader_build_lanes (&loader, job, error))
    return FALSE;
  kvs_loader_name_classes (&loader);
  kvs_loader_find_reports (&loader);
  kvs_loader_add_notes (&loader);
  find_activity (trace, loader.from, to);
  return TRUE;
}

static KvsTrace *
load (const char *path, GBytes *bytes, const KvsLoadOptions *given, KvsJob *job, GError **error)
{
  const KvsLoadOptions *options = given ? given : &(const KvsLoadOptions){ 0 };
  KvsOpenOptions open_options = { options->use_libtracecmd, options->tsc_khz,
                                  kvs_arch_get_text_grammar () };
  g_autoptr (KvsTrace) trace = g_atomic_rc_box_new0 (KvsTrace);

  trace->path = g_strdup (path);
  trace->arena = kvs_arena_new ();
  trace->reader = bytes ? kvs_reader_open_bytes (bytes, &open_options, job, error)
                        : kvs_reader_open (path, &open_options, job, error);
  if (trace->reader && analyze (trace, options, job, error))
    return g_steal_pointer (&trace);
  g_prefix_error (error, "%s: ", g_str_equal (path, "-") ? _ ("standard input") : path);
  return NULL;
}

KvsTrace *
kvs_trace_load (const char *path, const KvsLoadOptions *options, KvsJob *job, GError **error)
{
  return load (path, NULL, options, job, error);
}

KvsTrace *
kvs_trace_load_bytes (GBytes *bytes, const char *title, const KvsLoadOptions *options, KvsJob *job,
                      GError **error)
{
  return load (title, bytes, options, job, error);
}
