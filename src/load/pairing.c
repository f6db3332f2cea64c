#include "load/pairing.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/memory.h"

#include <glib/gi18n.h>

#define STEPS_PER_READ 512
#define READS_PER_CHECK 64
/* Room for the entries that have no exit before them; more make the columns grow. */
#define SPARE_ROWS 16
/* A thread that keeps changing its vCPU is no reason to search for ever. */
#define MAX_LANES_TO_RESUME 64

static const KvsKey no_key = { 0, KVS_KEY_NONE };

typedef struct
{
  gint64 start;
  KvsKey key;
  KvsKey reason;
  gint32 cpu;
} Begin;

typedef enum
{
  PLACE_UNKNOWN,
  PLACE_GUEST,
  PLACE_EXIT
} Place;

typedef struct
{
  const KvsPairingSetup *setup;
  const KvsThread *thread;
  KvsClassCache *classes;
  KvsPairingResult *result;
  guint first_live_lane; /* earlier ones belong to threads that have ended */
  guint n_lanes_made;
  KvsPairedLane *paired; /* NULL until there is something to put in it */
  KvsTrack *exits;       /* its */
  gint32 pid;
  gboolean is_out_of_memory;

  Place place;
  Begin boundary; /* the last exit or entry. The keys are an exit's detail and reason */
  guint64 pc;
  gboolean is_doubtful;
  gboolean has_halted;
  gboolean may_be_read; /* an MMIO read, which begins with the exit but is known only as it ends */

  /* Where the open exit's time is going. */
  KvsState work; /* KVS_STATE_VMM, or KVS_STATE_TIMED for KVM itself */
  KvsState state;
  gint64 state_start;
  gint32 cpu;
  guint32 first_host_span;

  Begin begins[KVS_MAX_REPORTS];
  guint32 open_reports;
  guint32 reports_until_entry;
} Pairer;

KVS_HOT_INLINE void
append (Pairer *self, KvsTrack *track, gint64 start, guint64 duration, gint32 cpu, guint32 class_id)
{
  if (G_UNLIKELY (!kvs_track_append (track, start, duration, cpu, class_id)))
    self->is_out_of_memory = TRUE;
}

static void
enter_lane (Pairer *self, guint index)
{
  self->paired = &g_array_index (self->result->lanes, KvsPairedLane, index);
  self->exits = &self->paired->lane.tracks[KVS_REPORT_VMEXIT];
}

static void
add_lane (Pairer *self, gint32 vcpu)
{
  const KvsThread *thread = self->thread;
  GArray *lanes = self->result->lanes;
  KvsPairedLane paired = { { self->pid, MAX (thread->tid, KVS_UNKNOWN), vcpu,
                             .tracks = g_new0 (KvsTrack, self->setup->n_reports) },
                           g_array_new (FALSE, FALSE, sizeof (guint32)) };
  static const gsize no_tallies[KVS_N_TALLIES];
  const gsize *tallies = self->n_lanes_made++ == 0 ? thread->tallies : no_tallies;
  KvsArena *arena = self->setup->arena;
  gboolean has_room = kvs_track_init (&paired.lane.tracks[KVS_REPORT_VMEXIT], arena,
                                      SPARE_ROWS + tallies[KVS_REPORT_VMEXIT], TRUE);

  for (guint report = KVS_REPORT_VMEXIT + 1; report < self->setup->n_reports; report++)
    has_room &= kvs_track_init (&paired.lane.tracks[report], arena, tallies[report], FALSE);
  has_room &= kvs_track_init (&paired.lane.host, arena, tallies[KVS_TALLY_HOST], FALSE);
  self->is_out_of_memory |= !has_room;
  g_array_append_val (lanes, paired);
  enter_lane (self, lanes->len - 1);
}

/* From an exit or entry on, there is one. */
static inline KvsLane *
get_lane (Pairer *self)
{
  if (G_UNLIKELY (!self->paired))
    add_lane (self, KVS_UNKNOWN);
  return &self->paired->lane;
}

static inline gboolean
is_lost (const Pairer *self, const Begin *begin, const KvsStep *end)
{
  const KvsLosses *losses = self->setup->losses;

  return G_UNLIKELY (losses) &&
         (kvs_losses_touch_cpu (losses, begin->cpu, begin->start, end->time) ||
          kvs_losses_touch_cpu (losses, end->cpu, begin->start, end->time));
}

KVS_HOT_INLINE void
add_row (Pairer *self, const Begin *begin, guint64 duration, guint64 pc, KvsState state)
{
  guint32 class_id = kvs_class_cache_get (self->classes, begin->reason, begin->key, state);
  KvsTrack *exits = self->exits;

  if (G_LIKELY (exits->pcs &&
                kvs_track_append (exits, begin->start, duration, begin->cpu, class_id)))
    exits->pcs[exits->length - 1] = pc;
  else
    self->is_out_of_memory = TRUE;
}

KVS_HOT_INLINE void
flag_last_row (Pairer *self, KvsSpanFlags flags)
{
  KvsTrack *exits = self->exits;

  if (G_LIKELY (exits->length > 0))
    kvs_track_add_flags (exits, exits->length - 1, flags);
}

/* Spans of the other reports */

KVS_HOT_INLINE void
begin_span (Pairer *self, guint report, const KvsStep *step, KvsKey key, gboolean until_entry)
{
  self->begins[report] =
      (Begin){ step->time, key, self->place == PLACE_EXIT ? self->boundary.reason : no_key,
               step->cpu };
  self->may_be_read &= report != KVS_REPORT_MMIO;
  self->open_reports |= 1U << report;
  self->reports_until_entry = (self->reports_until_entry & ~(1U << report)) | (guint32) until_entry
                                                                                  << report;
}

static void
end_span (Pairer *self, guint report, const KvsStep *step, KvsKey key)
{
  const Begin *begin = &self->begins[report];
  guint64 duration;

  if (report == KVS_REPORT_MMIO && self->may_be_read && self->place == PLACE_EXIT)
    {
      self->begins[report] = self->boundary;
      self->begins[report].key = no_key;
      self->may_be_read = FALSE;
    }
  else if (!(self->open_reports & 1U << report))
    return;
  duration = step->time - begin->start;
  self->open_reports &= ~(1U << report);
  if (begin->key.kind != KVS_KEY_NONE &&
      (begin->key.value != KVS_ABSENT || key.kind == KVS_KEY_NONE))
    key = begin->key;
  if (duration <= KVS_MAX_DURATION && !is_lost (self, begin, step))
    append (self, &get_lane (self)->tracks[report], begin->start, duration, begin->cpu,
            kvs_class_cache_get (self->classes, begin->reason, key, KVS_STATE_TIMED));
}

/* The parts of an exit */

static inline gboolean
is_off_cpu (const Pairer *self)
{
  return self->state > KVS_STATE_VMM;
}

/* Until the exit ends, a host span's class is only its state. */
static void
change_state (Pairer *self, gint64 time, KvsState state)
{
  guint64 duration = time - self->state_start;

  if (self->state != KVS_STATE_TIMED && duration > 0 && duration <= KVS_MAX_DURATION)
    append (self, &get_lane (self)->host, self->state_start, duration, self->cpu, self->state);
  self->state = state;
  self->state_start = time;
}

/* A thread that does something is on a CPU, and gets to another only by being switched out. */
static inline void
notice_running (Pairer *self, const KvsStep *step)
{
  if (G_LIKELY (!is_off_cpu (self) && step->cpu == self->cpu))
    return;
  self->is_doubtful |= self->setup->has_switches;
  if (is_off_cpu (self))
    change_state (self, step->time, self->work);
  self->cpu = step->cpu;
}

static void
step_host (Pairer *self, const KvsStep *step)
{
  switch (step->role)
    {
    case KVS_ROLE_TO_VMM:
    case KVS_ROLE_FROM_VMM:
      notice_running (self, step);
      self->work = step->role == KVS_ROLE_TO_VMM ? KVS_STATE_VMM : KVS_STATE_TIMED;
      if (self->state != self->work)
        change_state (self, step->time, self->work);
      break;
    case KVS_STEP_PREEMPT:
    case KVS_STEP_SLEEP:
      self->result->n_departures++;
      notice_running (self, step);
      change_state (self, step->time,
                    step->role == KVS_STEP_PREEMPT ? KVS_STATE_PREEMPTED : KVS_STATE_ASLEEP);
      break;
    case KVS_STEP_RESUME:
      self->result->n_returns++;
      self->is_doubtful |= !is_off_cpu (self);
      /* A woken thread waits for the CPU that it gets; a preempted one for the one that it lost. */
      if (self->state == KVS_STATE_WAKEUP)
        self->cpu = step->cpu;
      change_state (self, step->time, self->work);
      self->cpu = step->cpu;
      break;
    case KVS_ROLE_HALT_END:
      notice_running (self, step);
      self->has_halted = TRUE;
      break;
    default:
      if (step->role == self->setup->wake_role && self->state == KVS_STATE_ASLEEP)
        change_state (self, step->time, KVS_STATE_WAKEUP);
    }
}

/* Exits */

static inline gboolean
is_once_per_exit (KvsKeyKind kind)
{
  return kind == KVS_KEY_MSR_READ || kind == KVS_KEY_MSR_WRITE || kind == KVS_KEY_HCALL;
}

static inline void
add_detail (Pairer *self, const KvsStep *step, KvsKey key)
{
  KvsKey *detail = &self->boundary.key;

  if (self->place != PLACE_EXIT || key.kind >= KVS_KEY_PAIR)
    return;
  notice_running (self, step);
  if (detail->kind == KVS_KEY_NONE)
    *detail = key;
  else
    self->is_doubtful |= is_once_per_exit (detail->kind) || is_once_per_exit (key.kind);
}

static void
leave_unpaired (Pairer *self)
{
  get_lane (self)->host.length = self->first_host_span;
  add_row (self, &self->boundary, 0, self->pc, KVS_STATE_UNPAIRED);
}

/* Two exits or two entries in a row. */
static void
notice_gap (Pairer *self, const KvsStep *step)
{
  const KvsLosses *losses = self->setup->losses;

  if (losses && kvs_losses_touch_any_cpu (losses, self->boundary.start, step->time))
    flag_last_row (self, KVS_SPAN_THEN_LOST);
  else
    self->result->n_broken += self->setup->alternates;
}

KVS_HOT_INLINE void
step_exit (Pairer *self, const KvsStep *step)
{
  if (G_LIKELY (self->place == PLACE_GUEST))
    flag_last_row (self, is_lost (self, &self->boundary, step) ? KVS_SPAN_THEN_LOST
                                                               : KVS_SPAN_THEN_GUEST);
  else if (self->place == PLACE_EXIT)
    {
      leave_unpaired (self);
      notice_gap (self, step);
      self->open_reports = 0;
    }

  self->place = PLACE_EXIT;
  self->boundary = (Begin){ step->time, no_key, { step->value, step->kind }, step->cpu };
  self->pc = step->pc;
  self->is_doubtful = self->has_halted = FALSE;
  self->work = self->state = KVS_STATE_TIMED;
  self->cpu = step->cpu;
  self->first_host_span = get_lane (self)->host.length;
  self->open_reports &= ~(1U << KVS_REPORT_MMIO);
  self->may_be_read = TRUE;
}

KVS_HOT_INLINE void
close_exit (Pairer *self, const KvsStep *step)
{
  const Begin *exit = &self->boundary;
  KvsLane *lane = &self->paired->lane;

  notice_running (self, step);
  if (self->state != KVS_STATE_TIMED)
    change_state (self, step->time, KVS_STATE_TIMED);
  for (guint32 i = self->first_host_span; i < lane->host.length; i++)
    lane->host.classes[i] =
        kvs_class_cache_get (self->classes, exit->reason, exit->key, lane->host.classes[i]);
  if (self->has_halted)
    g_array_append_val (self->paired->halts, lane->tracks[KVS_REPORT_VMEXIT].length);
  add_row (self, exit, step->time - exit->start, self->pc, KVS_STATE_TIMED);
  if (G_UNLIKELY (self->is_doubtful))
    flag_last_row (self, KVS_SPAN_DOUBTFUL);
}

static void
leave_lane (Pairer *self)
{
  if (self->place == PLACE_EXIT)
    leave_unpaired (self);
  self->place = PLACE_UNKNOWN;
  self->open_reports = 0;
  self->paired = NULL;
}

static void
end_thread (Pairer *self)
{
  leave_lane (self);
  self->first_live_lane = self->result->lanes->len;
}

/* One thread can run several vCPUs in turn, and a reused id may show in nothing else. */
static void
change_vcpu (Pairer *self, gint32 vcpu)
{
  GArray *lanes = self->result->lanes;

  if (get_lane (self)->vcpu == KVS_UNKNOWN)
    {
      self->paired->lane.vcpu = vcpu;
      return;
    }
  leave_lane (self);
  for (guint i = self->first_live_lane;
       i < lanes->len && i < self->first_live_lane + MAX_LANES_TO_RESUME; i++)
    if (g_array_index (lanes, KvsPairedLane, i).lane.vcpu == vcpu)
      {
        enter_lane (self, i);
        return;
      }
  add_lane (self, vcpu);
}

KVS_HOT_INLINE void
step_entry (Pairer *self, const KvsStep *step)
{
  gboolean is_too_long = (guint64) (step->time - self->boundary.start) > KVS_MAX_DURATION;
  guint64 vcpu = step->value - 1;

  if (G_UNLIKELY ((gint64) vcpu != get_lane (self)->vcpu) && vcpu <= G_MAXINT32)
    change_vcpu (self, (gint32) vcpu);

  for (guint32 reports = self->open_reports & self->reports_until_entry; reports;
       reports &= reports - 1)
    end_span (self, __builtin_ctz (reports), step, no_key);
  self->open_reports &= ~(1U << KVS_REPORT_MMIO);

  if (G_LIKELY (self->place == PLACE_EXIT && !is_too_long &&
                !is_lost (self, &self->boundary, step)))
    close_exit (self, step);
  else
    {
      if (self->place == PLACE_EXIT)
        {
          leave_unpaired (self);
          flag_last_row (self, is_too_long ? 0 : KVS_SPAN_THEN_LOST);
          self->result->n_too_long += is_too_long;
          self->result->n_dropped += !is_too_long;
        }
      else if (self->place == PLACE_GUEST)
        notice_gap (self, step);
      add_row (self, &(Begin){ step->time, .cpu = step->cpu }, 0, KVS_ABSENT, KVS_STATE_ENTRY);
    }
  self->place = PLACE_GUEST;
  self->boundary.start = step->time;
  self->boundary.cpu = step->cpu;
}

static void
change_process (Pairer *self, gint32 pid)
{
  if (self->pid != KVS_UNKNOWN)
    end_thread (self);
  else if (self->paired)
    self->paired->lane.pid = pid;
  self->pid = pid;
}

static inline void
take_step (Pairer *self, const KvsStep *step)
{
  KvsKey key = { step->value, step->kind };

  if (G_UNLIKELY (step->pid != self->pid) && step->pid != KVS_UNKNOWN &&
      step->role < KVS_N_ARCH_ROLES)
    change_process (self, step->pid);

  if (step->role == KVS_ROLE_EXIT)
    step_exit (self, step);
  else if (step->role == KVS_ROLE_ENTRY)
    step_entry (self, step);
  else
    switch (step->role)
      {
      case KVS_ROLE_REFINE:
        if (self->place == PLACE_EXIT)
          self->boundary.reason = key;
        break;
      case KVS_ROLE_ACCESS:
      case KVS_ROLE_BEGIN:
        add_detail (self, step, key);
        if (kvs_key_get_report (key.kind) != KVS_REPORT_VMEXIT)
          begin_span (self, kvs_key_get_report (key.kind), step, key,
                      step->role == KVS_ROLE_ACCESS);
        break;
      case KVS_ROLE_READ_DONE:
        add_detail (self, step, key);
        G_GNUC_FALLTHROUGH;
      case KVS_ROLE_END:
        end_span (self, kvs_key_get_report (key.kind), step, key);
        break;
      case KVS_ROLE_DETAIL:
        add_detail (self, step, key);
        break;
      case KVS_ROLE_THREAD_END:
        end_thread (self);
        break;
      default:
        if (self->place == PLACE_EXIT)
          step_host (self, step);
      }
}

/* Yields a thread's steps from the last boundary before the range, since earlier ones have gaps. */
static guint
read_first_steps (KvsMerge *merge, gint64 from, KvsStep *steps)
{
  guint count = kvs_merge_read (merge, steps, 1);

  while (count == 1 && steps[0].time < from)
    {
      if (!kvs_merge_read (merge, steps + 1, 1))
        break;
      if (steps[1].time >= from)
        return 2;
      steps[0] = steps[1];
    }
  return count;
}

/* The first exit or entry behind the range is the last step that counts. */
static guint
count_steps_in_range (const KvsStep *steps, guint count, gint64 to, gboolean *is_past_range)
{
  for (guint i = 0; steps[count - 1].time >= to && i < count; i++)
    if (steps[i].time >= to && (steps[i].role == KVS_ROLE_EXIT || steps[i].role == KVS_ROLE_ENTRY))
      {
        *is_past_range = TRUE;
        return i + 1;
      }
  return count;
}

static gboolean
check_progress (const Pairer *self, KvsJob *job, GError **error)
{
  if (self->is_out_of_memory)
    return kvs_fail_out_of_memory (error);
  if (g_atomic_int_get (&self->classes->table->is_full))
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("It has more distinct reasons and addresses than the limit of %d. Load a "
                        "part with --from and --to."),
                     KVS_MAX_KEYS);
  if (self->result->lanes->len > KVS_MAX_LANES)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more vCPU threads than the limit of %d."),
                     KVS_MAX_LANES);
  return kvs_job_check (job, error) && kvs_check_memory (error);
}

gboolean
kvs_pair_thread (const KvsPairingSetup *setup, KvsThread *thread, KvsClassCache *classes,
                 KvsPairingResult *result, KvsJob *job, GError **error)
{
  Pairer self = {
    setup, thread, classes, result, .first_live_lane = result->lanes->len, .pid = KVS_UNKNOWN
  };
  g_autoptr (KvsMerge) merge = kvs_merge_new (thread->runs);
  KvsStep steps[STEPS_PER_READ];
  gboolean is_past_range = FALSE;
  guint n_reads = 0;

  for (guint count = read_first_steps (merge, setup->from, steps); count > 0 && !is_past_range;
       count = kvs_merge_read (merge, steps, STEPS_PER_READ))
    {
      const KvsStep *end = steps + count_steps_in_range (steps, count, setup->to, &is_past_range);

      for (const KvsStep *step = steps; step < end; step++)
        take_step (&self, step);
      if (++n_reads % READS_PER_CHECK == 0 && !check_progress (&self, job, error))
        return FALSE;
    }
  /* An exit behind the range only ends the guest time before it. */
  if (is_past_range && self.place == PLACE_EXIT)
    {
      add_row (&self, &(Begin){ self.boundary.start, .cpu = self.cpu }, 0, KVS_ABSENT,
               KVS_STATE_ENTRY);
      self.place = PLACE_UNKNOWN;
    }
  leave_lane (&self);
  return check_progress (&self, job, error);
}

gboolean
kvs_pair_host_cpu (const KvsPairingSetup *setup, KvsThread *thread, KvsTrack *track, GError **error)
{
  g_autoptr (KvsMerge) merge = kvs_merge_new (thread->runs);
  KvsStep steps[STEPS_PER_READ], last = { .time = G_MAXINT64 };
  guint count = read_first_steps (merge, setup->from, steps);
  gboolean has_room =
      kvs_track_init (track, setup->arena, thread->tallies[KVS_TALLY_HOST] + 1, FALSE);

  for (gboolean is_done = FALSE; has_room && !is_done;
       count = kvs_merge_read (merge, steps, STEPS_PER_READ))
    {
      /* The last task runs until the recording ends. */
      is_done = count == 0;
      if (is_done)
        steps[count++] = (KvsStep){ .time = setup->last_time };
      for (guint i = 0; i < count; last = steps[i++])
        if (last.time < setup->to && steps[i].time > last.time &&
            !(setup->losses &&
              kvs_losses_touch_cpu (setup->losses, thread->host_cpu, last.time, steps[i].time)))
          has_room &= kvs_track_append (
              track, last.time, MIN ((guint64) (steps[i].time - last.time), KVS_MAX_DURATION),
              thread->host_cpu, last.value);
    }
  return has_room || kvs_fail_out_of_memory (error);
}
