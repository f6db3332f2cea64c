#include "output/perfetto.h"

#include "base/limits.h"
#include "base/text.h"
#include "query/guests.h"
#include "query/interrupts.h"
#include "query/matcher.h"
#include "query/spans.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define FLUSH_SIZE (64 << 10)
#define NS_PER_US 1000
#define NS_PER_SECOND 1000000000
#define UNKNOWN_VMS_PID (KVS_MAX_THREAD_ID + 1)
#define CPUS_PID (KVS_MAX_THREAD_ID + 2)
#define SENDERS_PID (2 * KVS_MAX_THREAD_ID)
#define FIRST_GUEST_TRACK_TID (SENDERS_PID + 1)

typedef struct
{
  const KvsMatcher *matcher;
  GOutputStream *stream;
  KvsJob *job;
  GString *out;
  gint64 origin;
  guint owner;    /* Whose tracks are being written. */
  char track[64]; /* The members that say whose events these are. */
  guint64 n_async_slices;
  GHashTable *named_senders; /* By thread id. */
  gint32 n_guest_tracks;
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

/* The format counts microseconds, so three decimals keep the nanoseconds. */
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
  append_time (export->out, "ts", start - export->origin);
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
append_arguments (Export *export, const KvsSpanDetails *span)
{
  const KvsQuery *query = export->matcher->query;
  GString *out = export->out;

  g_string_append_printf (out, ",\"args\":{\"cpu\":%d", span->cpu);
  if (span->pc != KVS_ABSENT)
    {
      g_autofree char *symbol = kvs_query_get_symbol (query, export->owner, span->pc);

      g_string_append_printf (out, ",\"guest_pc\":\"0x%" PRIx64 "\"", span->pc);
      append_member (out, "symbol", symbol);
    }
  if (span->detail)
    {
      append_member (out, "detail", span->detail->description.name);
      append_member (out, "label", kvs_names_get_label (query->names, span->detail));
    }
  if (span->sender)
    append_member (out, "sender", span->sender->description.name);
  if (span->guest_task)
    append_member (out, "guest_task", span->guest_task->description.name);
  if (span->ending)
    append_member (out, "ending", span->ending->description.name);
  if (span->level > KVS_LEVEL_L1)
    append_member (out, "level", kvs_level_get_name (span->level));
  g_string_append (out, span->class->is_doubtful ? ",\"doubtful\":true}}" : "}}");
}

static void
add_instant (Export *export, const char *name, const KvsSpanDetails *span)
{
  begin_event (export, "i", name);
  append_member (export->out, "cat", "unpaired");
  append_time (export->out, "ts", span->start - export->origin);
  append_arguments (export, span);
}

static void
add_parts (Export *export, guint owner, const KvsSpan *exit)
{
  static const char *const part_names[KVS_N_EXIT_PARTS] = {
    [KVS_PART_KVM] = "kvm",       [KVS_PART_VMM] = "vmm",       [KVS_PART_PREEMPTED] = "preempted",
    [KVS_PART_ASLEEP] = "asleep", [KVS_PART_WAKEUP] = "wakeup",
  };
  const KvsTrack *parts = kvs_trace_get_track (export->matcher->trace, owner, KVS_KIND_PARTS);
  KvsIndexRange range =
      kvs_track_find_starts (parts, (KvsRange){ .from = exit->start, .to = exit->end });

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (parts, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const KvsPart part = kvs_state_get_part (export->matcher->classes[block.classes[i]].state);

        begin_slice (export, "host", part_names[part], block.starts[i],
                     kvs_block_get_end (&block, i));
        g_string_append_c (export->out, '}');
      }
}

static void
add_exit (Export *export, KvsSpanRef ref, const KvsSpan *span)
{
  KvsSpanDetails exit;

  kvs_trace_get_details (export->matcher->trace, ref, &exit);
  if (!exit.is_timed)
    {
      add_instant (export, exit.reason->description.name, &exit);
      return;
    }
  begin_slice (export, exit.class->is_idle ? "idle" : "exit", exit.reason->description.name,
               span->start, span->end);
  append_arguments (export, &exit);
  add_parts (export, ref.owner, span);
}

/* Slices of a thread must nest, and these need not, so each is an asynchronous pair of events. */
static void
add_other_span (Export *export, KvsSpanRef ref)
{
  const KvsTrace *trace = export->matcher->trace;
  KvsSpanDetails span;

  kvs_trace_get_details (trace, ref, &span);
  if (!span.is_timed)
    {
      add_instant (export, kvs_class_get_name (span.class, trace), &span);
      return;
    }
  export->n_async_slices++;
  for (guint is_end = FALSE; is_end <= TRUE; is_end++)
    {
      begin_event (export, is_end ? "e" : "b", kvs_class_get_name (span.class, trace));
      append_member (export->out, "cat", kvs_trace_get_kind (trace, ref.kind)->name);
      g_string_append_printf (export->out, ",\"id\":%" PRIu64, export->n_async_slices);
      append_time (export->out, "ts",
                   span.start + (is_end ? (gint64) span.duration : 0) - export->origin);
      if (is_end)
        g_string_append_c (export->out, '}');
      else
        append_arguments (export, &span);
    }
}

static void
set_track (Export *export, gint32 pid, gint32 tid)
{
  g_snprintf (export->track, sizeof export->track, "\"pid\":%d,\"tid\":%d", pid, tid);
}

/* Numbers that no real process or thread can have stand in for unknown ones. */
static void
choose_owner (Export *export, guint index)
{
  const KvsOwner *owner = kvs_trace_get_owner (export->matcher->trace, index);
  const gint32 pid = owner->pid != KVS_UNKNOWN ? owner->pid : UNKNOWN_VMS_PID;

  set_track (export, owner->type == KVS_OWNER_VCPU ? pid : CPUS_PID,
             owner->tid != KVS_UNKNOWN ? owner->tid : CPUS_PID + (gint32) index);
}

static void
choose_sender (Export *export, const KvsSpanDetails *interrupt)
{
  const KvsTrace *trace = export->matcher->trace;
  const gint32 tid = MAX (interrupt->class->sender_tid, 0);
  const KvsTask *task = kvs_recording_get_task (kvs_trace_get_recording (trace), tid);
  guint owner;

  if (kvs_trace_find_sender (trace, interrupt->class, interrupt->start, &owner))
    {
      choose_owner (export, owner);
      return;
    }
  set_track (export, SENDERS_PID, tid ? tid : SENDERS_PID);
  if (!g_hash_table_add (export->named_senders, GINT_TO_POINTER (tid)))
    return;
  add_name (export, "process_name", "Senders of interrupts");
  add_name (export, "thread_name",
            tid && task && task->name ? task->name : interrupt->sender->description.name);
}

/* Each end of a flow needs a slice to bind to. */
static void
add_flow (Export *export, KvsSpanRef ref)
{
  KvsSpanDetails span;

  kvs_trace_get_details (export->matcher->trace, ref, &span);
  for (guint is_end = FALSE; span.is_timed && is_end <= TRUE; is_end++)
    {
      const gint64 time = span.start + (is_end ? (gint64) span.duration : 0);

      if (is_end)
        choose_owner (export, ref.owner);
      else
        choose_sender (export, &span);
      begin_slice (export, is_end ? "delivered" : "sent", span.detail->description.name, time,
                   time);
      g_string_append_c (export->out, '}');
      begin_event (export, is_end ? "f" : "s", span.detail->description.name);
      g_string_append_printf (export->out, ",\"cat\":\"flow\",\"bp\":\"e\",\"id\":%" PRIu64,
                              export->n_async_slices);
      append_time (export->out, "ts", time - export->origin);
      g_string_append_c (export->out, '}');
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
begin_owner (Export *export, guint index)
{
  const KvsTrace *trace = export->matcher->trace;
  const KvsOwner *owner = kvs_trace_get_owner (trace, index);
  const char *process =
      kvs_recording_get_process_name (kvs_trace_get_recording (trace), owner->pid);
  g_autofree char *name = NULL;

  if (owner->type != KVS_OWNER_VCPU)
    {
      process = "CPUs";
      name = g_strdup_printf ("CPU %d", owner->cpu);
    }
  else
    name = owner->vcpu != KVS_UNKNOWN ? g_strdup_printf ("vCPU %d", owner->vcpu)
                                      : g_strdup (owner->comm ? owner->comm : "vCPU");
  if (!process)
    process = owner->pid != KVS_UNKNOWN ? "VM" : "vCPUs of unknown VMs";
  choose_owner (export, index);
  add_name (export, "process_name", process);
  add_name (export, "thread_name", name);
}

static gboolean
write_track (Export *export, KvsTrackRef ref, GError **error)
{
  const KvsQuery *query = export->matcher->query;
  const KvsTrack *track = kvs_trace_get_track (query->trace, ref.owner, ref.kind);
  KvsIndexRange range = { .first = kvs_track_search_end (track, query->from),
                          .end = kvs_track_search (track, query->to) };

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const KvsSpan span = kvs_block_get_span (&block, i);
        const KvsSpanRef span_ref = { .owner = ref.owner,
                                      .kind = ref.kind,
                                      .index = block.first + i };
        const gboolean is_chosen =
            span.start >= query->from && kvs_matcher_accepts (export->matcher, ref, &block, i);

        if (is_chosen && ref.kind == KVS_KIND_EXITS)
          add_exit (export, span_ref, &span);
        else if (is_chosen)
          add_other_span (export, span_ref);
        if (is_chosen &&
            (kvs_trace_get_kind (query->trace, ref.kind)->flags & KVS_KIND_HAS_SENDERS))
          add_flow (export, span_ref);
        if ((span.flags & KVS_SPAN_THEN_GUEST) && span.end < query->to)
          {
            begin_slice (export, "guest", "guest", span.end, span.gap_end);
            g_string_append_c (export->out, '}');
          }
        kvs_job_advance (export->job, ref.kind == KVS_KIND_EXITS);
        if (export->out->len >= FLUSH_SIZE && !flush (export, error))
          return FALSE;
      }
  return TRUE;
}

/* The guest's own view of a vCPU is a further thread of its VM. */
static gboolean
write_guest_track (Export *export, guint kind, const char *title, GError **error)
{
  const KvsQuery *query = export->matcher->query;
  const KvsOwner *owner = kvs_trace_get_owner (query->trace, export->owner);
  const KvsTrack *track = kvs_trace_get_track (query->trace, export->owner, kind);
  KvsIndexRange range = { .first = kvs_track_search_end (track, query->from + 1),
                          .end = kvs_track_search (track, query->to) };
  g_autofree char *name = NULL;

  if (range.first >= range.end)
    return TRUE;
  name = g_strdup_printf ("vCPU %d guest %s", owner->vcpu, title);
  set_track (export, owner->pid != KVS_UNKNOWN ? owner->pid : UNKNOWN_VMS_PID,
             FIRST_GUEST_TRACK_TID + export->n_guest_tracks++);
  add_name (export, "thread_name", name);
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const KvsClass *class = &export->matcher->classes[block.classes[i]];

        if (class->is_idle)
          continue;
        begin_slice (export, kvs_trace_get_kind (query->trace, kind)->name,
                     kvs_class_get_name (class, query->trace), block.starts[i],
                     kvs_block_get_end (&block, i));
        if (class->detail)
          g_string_append_printf (
              export->out, ",\"args\":{\"guest_tid\":%d}",
              kvs_guest_task_get_tid (kvs_trace_get_term (query->trace, class->detail)));
        g_string_append_c (export->out, '}');
        if (export->out->len >= FLUSH_SIZE && !flush (export, error))
          return FALSE;
      }
  return TRUE;
}

static gboolean
write_owner (Export *export, guint owner, GError **error)
{
  const KvsQuery *query = export->matcher->query;
  const KvsTrackRef exits = { .owner = owner, .kind = KVS_KIND_EXITS };
  const KvsTrackRef listed = { .owner = owner, .kind = kvs_query_get_listed_kind (query) };

  if (!kvs_query_has_owner (query, owner) ||
      (owner >= kvs_trace_count_vcpus (query->trace) &&
       kvs_track_get_length (kvs_trace_get_track (query->trace, owner, listed.kind)) == 0))
    return TRUE;
  export->owner = owner;
  begin_owner (export, owner);
  return write_track (export, exits, error) &&
         (listed.kind == exits.kind || write_track (export, listed, error)) &&
         write_guest_track (export, KVS_KIND_GUEST_TASKS, "tasks", error) &&
         write_guest_track (export, KVS_KIND_GUEST_HANDLERS, "handlers", error);
}

gboolean
kvs_query_write_trace_events (const KvsQuery *query, GOutputStream *stream, KvsJob *job,
                              GError **error)
{
  const KvsTrace *trace = query->trace;
  const gint64 first_time = kvs_trace_get_recording (trace)->first_time;
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GHashTable) named_senders = g_hash_table_new (NULL, NULL);
  g_auto (KvsMatcher) matcher = { 0 };
  /* Viewers read times as doubles, which lose nanoseconds after some weeks of uptime. */
  Export export = { .matcher = &matcher,
                    .stream = stream,
                    .job = job,
                    .out = out,
                    .named_senders = named_senders,
                    .origin = first_time - first_time % NS_PER_SECOND };

  if (!kvs_query_check (query, error) || !kvs_trace_require_seconds (trace, error))
    return FALSE;
  kvs_matcher_init (&matcher, query);
  kvs_job_begin (job, _ ("Exporting"), kvs_trace_get_info (trace)->n_exits);
  g_string_printf (out,
                   "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":\"%" PRId64
                   "\"},\"traceEvents\":[",
                   export.origin);
  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    if (!write_owner (&export, owner, error))
      return FALSE;
  g_string_append (out, "\n]}\n");
  return flush (&export, error);
}
