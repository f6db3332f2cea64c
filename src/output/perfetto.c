#include "output/perfetto.h"

#include "base/limits.h"
#include "base/text.h"
#include "query/exits.h"
#include "query/matcher.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define FLUSH_SIZE (64 << 10)
#define NS_PER_US 1000

typedef struct
{
  const KvsMatcher *matcher;
  GOutputStream *stream;
  KvsJob *job;
  GString *out;
  char track[64]; /* the members that say which lane */
  gboolean has_events;
} Export;

static void
begin_event (Export *export, const char *phase, const char *name)
{
  g_string_append_printf (export->out,
                          "%s\n{\"ph\":\"%s\",%s,\"name\":", export->has_events ? "," : "", phase,
                          export->track);
  kvs_append_json_text (export->out, name);
  export->has_events = TRUE;
}

static void
append_member (GString *out, const char *name, const char *text)
{
  if (text)
    {
      g_string_append_printf (out, ",\"%s\":", name);
      kvs_append_json_text (out, text);
    }
}

/* The format counts microseconds; three decimals keep the nanoseconds. */
static void
append_time (GString *out, const char *name, gint64 time)
{
  g_string_append_printf (out, ",\"%s\":%s%" PRId64 ".%03" PRId64, name, time < 0 ? "-" : "",
                          ABS (time) / NS_PER_US, ABS (time) % NS_PER_US);
}

static void
begin_slice (Export *export, const char *category, const char *name, gint64 start, gint64 end)
{
  begin_event (export, "X", name);
  append_member (export->out, "cat", category);
  append_time (export->out, "ts", start);
  append_time (export->out, "dur", end - start);
}

static void
add_name (Export *export, const char *kind, const char *name)
{
  begin_event (export, "M", kind);
  g_string_append (export->out, ",\"args\":{\"name\":");
  kvs_append_json_text (export->out, name);
  g_string_append (export->out, "}}");
}

static void
add_exit (Export *export, KvsExitRef ref)
{
  static const char *const part_names[KVS_N_PARTS] = { "kvm", "vmm", "preempted", "asleep",
                                                       "wakeup" };
  const KvsQuery *query = export->matcher->query;
  const KvsTrack *host = &query->trace->lanes[ref.lane].host;
  GString *out = export->out;
  KvsExit exit;
  gint64 end;

  kvs_trace_get_exit (query->trace, ref, &exit);
  end = exit.start + (gint64) exit.duration;
  if (exit.is_timed)
    begin_slice (export, exit.reason->description.is_idle ? "idle" : "exit",
                 exit.reason->description.name, exit.start, end);
  else
    {
      begin_event (export, "i", exit.reason->description.name);
      append_member (out, "cat", "unpaired");
      append_time (out, "ts", exit.start);
    }
  g_string_append_printf (out, ",\"args\":{\"cpu\":%d", exit.cpu);
  if (exit.pc != KVS_ABSENT)
    {
      g_autofree char *symbol = kvs_names_get_symbol (query->names, exit.pc);

      g_string_append_printf (out, ",\"guest_pc\":\"0x%" PRIx64 "\"", exit.pc);
      append_member (out, "symbol", symbol);
    }
  if (exit.detail)
    {
      append_member (out, "detail", exit.detail->description.name);
      append_member (out, "label", kvs_names_get_label (query->names, exit.detail));
    }
  g_string_append (out, exit.is_doubtful ? ",\"doubtful\":true}}" : "}}");

  for (guint32 i = kvs_track_search (host, exit.start); i < host->length && host->starts[i] < end;
       i++)
    {
      begin_slice (export, "host",
                   part_names[kvs_state_get_part (query->trace->classes[host->classes[i]].state)],
                   host->starts[i], kvs_track_end (host, i));
      g_string_append_c (out, '}');
    }
}

static gboolean
flush (Export *export, GError **error)
{
  gboolean is_written =
      g_output_stream_write_all (export->stream, export->out->str, export->out->len, NULL,
                                 kvs_job_get_cancellable (export->job), error);

  g_string_truncate (export->out, 0);
  return is_written;
}

static void
begin_lane (Export *export, guint index)
{
  const KvsTrace *trace = export->matcher->trace;
  const KvsLane *lane = &trace->lanes[index];
  const char *vm = kvs_recording_get_process_name (trace->recording, lane->pid);
  g_autofree char *name = lane->vcpu != KVS_UNKNOWN ? g_strdup_printf ("vCPU %d", lane->vcpu)
                                                    : g_strdup (lane->comm ? lane->comm : "vCPU");

  /* Numbers that no real process or thread can have stand in for unknown ones. */
  g_snprintf (export->track, sizeof export->track, "\"pid\":%d,\"tid\":%d",
              lane->pid != KVS_UNKNOWN ? lane->pid : KVS_MAX_THREAD_ID + 1,
              lane->tid != KVS_UNKNOWN ? lane->tid : KVS_MAX_THREAD_ID + 2 + (gint32) index);
  add_name (export, "process_name",
            vm                         ? vm
            : lane->pid != KVS_UNKNOWN ? "VM"
                                       : "vCPUs of unknown VMs");
  add_name (export, "thread_name", name);
}

static gboolean
write_lane (Export *export, guint lane, GError **error)
{
  const KvsQuery *query = export->matcher->query;
  const KvsTrack *exits = &query->trace->lanes[lane].tracks[KVS_REPORT_VMEXIT];

  begin_lane (export, lane);
  for (guint32 i = kvs_track_search_end (exits, query->from);
       i < exits->length && exits->starts[i] < query->to; i++)
    {
      if (exits->starts[i] >= query->from &&
          kvs_matcher_accepts_exit (export->matcher, &query->trace->lanes[lane], i))
        add_exit (export, (KvsExitRef){ lane, i });
      if ((kvs_track_flags (exits, i) & KVS_SPAN_THEN_GUEST) &&
          kvs_track_end (exits, i) < query->to)
        {
          begin_slice (export, "guest", "guest", kvs_track_end (exits, i), exits->starts[i + 1]);
          g_string_append_c (export->out, '}');
        }
      kvs_job_advance (export->job, 1);
      if (export->out->len >= FLUSH_SIZE && !flush (export, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
kvs_query_write_trace_events (const KvsQuery *query, GOutputStream *stream, KvsJob *job,
                              GError **error)
{
  const KvsTrace *trace = query->trace;
  g_autoptr (GString) out = g_string_new ("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  g_auto (KvsMatcher) matcher = { 0 };
  Export export = { &matcher, stream, job, out };

  if (!kvs_query_check (query, error) || !kvs_trace_require_seconds (trace, error))
    return FALSE;
  kvs_matcher_init (&matcher, query);
  kvs_job_begin (job, _ ("Exporting"), trace->n_exits);
  for (guint lane = 0; lane < trace->n_lanes; lane++)
    if (kvs_query_has_lane (query, lane) && !write_lane (&export, lane, error))
      return FALSE;
  g_string_append (out, "\n]}\n");
  return flush (&export, error);
}
