#include "load/deliveries.h"

#include "base/memory.h"
#include "load/interrupt-classes.h"

#define AWAITS_INJECTION G_MAXINT64

/* An interrupt until its track is made. It takes half the memory of a KvsSpan. */
typedef struct
{
  gint64 start;
  gint64 end;
  guint32 class_id;
  gint32 cpu;
} Delivery;

/* The latest interrupt of one number. */
typedef struct
{
  gint64 until;         /* It is pending before this time. */
  Delivery span;        /* A copy of the one at @index in @spans. */
  KvsSpillArray *spans; /* It is NULL before the first, and once it is injected. */
  guint64 index;
} Pending;

/* Reads an array of Delivery once, and frees it on the way. */
typedef struct
{
  KvsSpillArray *spans;
  guint next_page;
  const Delivery *next;
  guint n_left; /* In the open page. */
} Drain;

/* Goes forward through a track whose spans do not overlap. */
typedef struct
{
  const KvsTrack *track;
  KvsIndexRange rest;
  KvsBlock block;
  guint32 position;
} Cursor;

typedef struct
{
  KvsDeliveries *result;
  const KvsTrace *trace;
  const KvsClass *classes;
  guint32 first_timer_class;
  Cursor exits;
  Cursor resumes;
  const KvsLosses *losses;
  /* The vCPU's own accepts can move back to a halt's end. Apart, both arrays stay sorted. */
  KvsSpillArray *own_spans;
  KvsSpillArray *sent_spans;
  GArray *pending; /* By number. */
  KvsTrackBuilder *merged;
  KvsTrackBuilder *timers;
  gboolean has_room;
} Vcpu;

/* Where a vCPU is at some time. */
typedef struct
{
  gboolean is_in_guest;
  gboolean has_entry; /* The trace has the next entry, which ends @exit. */
  KvsSpan exit;
  guint32 index;
} Position;

static Cursor
make_cursor (const KvsTrack *track)
{
  return (Cursor){ .track = track, .rest = { .end = kvs_track_get_length (track) } };
}

/* Moves to the first span that ends at or after @time. FALSE if there is none. */
static inline gboolean
seek (Cursor *cursor, gint64 time)
{
  for (;;)
    {
      for (; cursor->position < cursor->block.count; cursor->position++)
        if (kvs_block_get_end (&cursor->block, cursor->position) >= time)
          return TRUE;
      if (!kvs_track_next_block (cursor->track, &cursor->rest, &cursor->block))
        return FALSE;
      cursor->position = 0;
    }
}

static Position
locate (Vcpu *vcpu, gint64 time)
{
  Cursor *exits = &vcpu->exits;
  Position position = { .has_entry = FALSE };
  KvsState state;

  if (!seek (exits, time))
    return position;
  position.index = exits->block.first + exits->position;
  position.exit = kvs_block_get_span (&exits->block, exits->position);
  state = vcpu->classes[position.exit.class_id].state;
  position.has_entry = state != KVS_STATE_UNPAIRED;
  if (position.exit.start > time && state != KVS_STATE_ENTRY)
    {
      /* A vCPU whose first event is an exit has been in the guest too. */
      position.is_in_guest =
          position.index == 0 ||
          (kvs_track_get_span (exits->track, position.index - 1).flags & KVS_SPAN_THEN_GUEST);
      position.has_entry &= position.is_in_guest;
    }
  /* A second entry in a row leaves open when the guest was left. */
  else if (state == KVS_STATE_ENTRY && position.index > 0 && position.exit.start > time)
    position.has_entry = FALSE;
  return position;
}

static gboolean
is_lost (const Vcpu *vcpu, gint64 start, gint64 end)
{
  return vcpu->losses && kvs_losses_touch_any_cpu (vcpu->losses, start, end);
}

/* Whether the exits from @start up to the one at @last show that events are missing. */
static gboolean
crosses_gap (const Vcpu *vcpu, gint64 start, guint32 last)
{
  if (!kvs_trace_get_info (vcpu->trace)->has_gaps)
    return FALSE;
  for (guint32 i = kvs_track_search_end (vcpu->exits.track, start); i <= last; i++)
    {
      const KvsClass *class = &vcpu->classes[kvs_track_get_span (vcpu->exits.track, i).class_id];

      if (class->is_doubtful || (class->state != KVS_STATE_TIMED && i > 0))
        return TRUE;
    }
  return FALSE;
}

/* Times the pending interrupt up to the entry at @position, if the trace allows. */
static void
deliver (Vcpu *vcpu, Pending *pending, const Position *position)
{
  Delivery *span = &pending->span;
  const gint64 end = position->exit.end;

  if (!position->has_entry || (guint64) (end - span->start) > KVS_MAX_DURATION ||
      is_lost (vcpu, span->start, end))
    return;
  span->end = end;
  span->class_id -= KVS_OUTCOME_UNPAIRED;
  span->class_id +=
      crosses_gap (vcpu, span->start, position->index) ? KVS_OUTCOME_DOUBTFUL : KVS_OUTCOME_TIMED;
  kvs_spill_array_set (pending->spans, pending->index, span);
  vcpu->result->n_timed++;
}

/* A timer's expiry only wakes a halted vCPU, which then accepts the interrupt itself. */
static gint64
find_start (Vcpu *vcpu, gint64 time)
{
  Cursor *resumes = &vcpu->resumes;

  return seek (resumes, time) ? MIN (time, resumes->block.starts[resumes->position]) : time;
}

static gboolean
append (KvsTrackBuilder *track, const Delivery *span)
{
  return kvs_track_builder_append (track, (KvsSpan){ .start = span->start,
                                                     .end = span->end,
                                                     .class_id = span->class_id,
                                                     .cpu = span->cpu });
}

static Pending *
get_pending (Vcpu *vcpu, guint number)
{
  if (number >= vcpu->pending->len)
    g_array_set_size (vcpu->pending, number + 1);
  return &g_array_index (vcpu->pending, Pending, number);
}

static gboolean
is_pending (const Vcpu *vcpu, const Pending *pending, gint64 time)
{
  return pending->spans && time < pending->until && !is_lost (vcpu, pending->span.start, time);
}

static void
take_accept (Vcpu *vcpu, const KvsArrival *arrival)
{
  Pending *pending = get_pending (vcpu, arrival->number);
  Delivery span = {
    .start = arrival->time, .end = arrival->time, .class_id = arrival->class_id, .cpu = arrival->cpu
  };
  Position position;

  if (is_pending (vcpu, pending, arrival->time))
    vcpu->has_room &= append (vcpu->merged, &span);
  else
    {
      KvsSpillArray *spans = arrival->is_own ? vcpu->own_spans : vcpu->sent_spans;

      if (arrival->is_own)
        span.start = span.end = find_start (vcpu, arrival->time);
      span.class_id += KVS_OUTCOME_UNPAIRED;
      *pending = (Pending){
        .until = AWAITS_INJECTION,
        .span = span,
        .spans = spans,
        .index = spans->length,
      };
      *(Delivery *) kvs_spill_array_add (spans) = span;
    }
  if (arrival->role == KVS_ROLE_IRQ_ACCEPT || pending->until != AWAITS_INJECTION)
    return;

  /* Nothing marks the injection of these, so the next entry must be the one. */
  position = locate (vcpu, arrival->time);
  if (arrival->role == KVS_ROLE_IRQ_POST &&
      (position.is_in_guest || (!arrival->is_own && position.exit.end == arrival->time)))
    {
      vcpu->result->n_posted_in_guest++;
      position.has_entry = FALSE;
    }
  deliver (vcpu, pending, &position);
  pending->until = position.has_entry ? position.exit.end : arrival->time;
}

static void
take_injection (Vcpu *vcpu, const KvsArrival *arrival)
{
  Pending *pending = get_pending (vcpu, arrival->number);
  Position position;

  if (!pending->spans || pending->until != AWAITS_INJECTION)
    return;
  position = locate (vcpu, arrival->time);
  /* The trace begins within the exit, or has missed it. */
  position.has_entry &= !position.is_in_guest;
  deliver (vcpu, pending, &position);
  pending->spans = NULL;
}

static void
take_timer_expiry (Vcpu *vcpu, const KvsArrival *arrival)
{
  vcpu->has_room &= kvs_track_builder_append (
      vcpu->timers, (KvsSpan){ .start = arrival->time,
                               .end = arrival->time + MAX (arrival->delay, 0),
                               .class_id = vcpu->first_timer_class +
                                           (arrival->delay < 0 ? KVS_TIMER_EARLY : KVS_TIMER_LATE),
                               .cpu = arrival->cpu });
}

static void
take_arrival (Vcpu *vcpu, const KvsArrival *arrival)
{
  if (arrival->role == KVS_ROLE_IRQ_INJECT)
    take_injection (vcpu, arrival);
  else if (arrival->role == KVS_ROLE_IRQ_RESET)
    g_array_set_size (vcpu->pending, 0);
  else if (arrival->role == KVS_ROLE_TIMER_EXPIRY)
    take_timer_expiry (vcpu, arrival);
  else
    take_accept (vcpu, arrival);
}

/* Only sealed chunks can be spilled, so this follows each page of work. */
static gboolean
seal_full_chunks (KvsTrackBuilder *track, GError **error)
{
  return kvs_track_builder_seal (track, NULL) ? kvs_check_memory (error)
                                              : kvs_fail_out_of_memory (error);
}

static gboolean
take_arrivals (Vcpu *vcpu, KvsSpillArray *arrivals, GError **error)
{
  for (guint page = 0, count; page < kvs_spill_array_count_pages (arrivals); page++)
    {
      const KvsArrival *all = kvs_spill_array_open_page (arrivals, page, &count);

      for (guint i = 0; i < count; i++)
        take_arrival (vcpu, &all[i]);
      kvs_spill_array_drop_page (arrivals, page);
      if (!vcpu->has_room)
        return kvs_fail_out_of_memory (error);
      if (!seal_full_chunks (vcpu->merged, error) || !seal_full_chunks (vcpu->timers, error))
        return FALSE;
    }
  return TRUE;
}

/* Whether there is a next span. */
static inline gboolean
refill (Drain *drain)
{
  if (G_LIKELY (drain->n_left > 0))
    return TRUE;
  if (drain->next_page == kvs_spill_array_count_pages (drain->spans))
    return FALSE;
  if (drain->next_page > 0)
    kvs_spill_array_drop_page (drain->spans, drain->next_page - 1);
  drain->next = kvs_spill_array_open_page (drain->spans, drain->next_page++, &drain->n_left);
  return TRUE;
}

static gboolean
merge_spans (const Vcpu *vcpu, KvsTrackBuilder *track, GError **error)
{
  Drain own = { .spans = vcpu->own_spans }, sent = { .spans = vcpu->sent_spans };

  for (guint64 count = 1;; count++)
    {
      const gboolean has_own = refill (&own), has_sent = refill (&sent);
      Drain *first = has_own && (!has_sent || own.next->start < sent.next->start) ? &own : &sent;

      if (!has_own && !has_sent)
        return TRUE;
      first->n_left--;
      if (!append (track, first->next++))
        return kvs_fail_out_of_memory (error);
      if (count % KVS_PAGE_ELEMENTS == 0 && !seal_full_chunks (track, error))
        return FALSE;
    }
}

static KvsTrackBuilder *
builder_new (guint kind)
{
  return kvs_track_builder_new (kvs_builtin_kinds[kind].flags);
}

gboolean
kvs_deliveries_pair (KvsDeliveries *deliveries, const KvsTrace *trace, guint owner,
                     guint32 first_timer_class, const KvsLosses *losses, GError **error)
{
  g_autoptr (KvsSpillArray) arrivals = g_steal_pointer (&deliveries->arrivals);
  g_autoptr (KvsSpillArray) own_spans = kvs_spill_array_new (sizeof (Delivery));
  g_autoptr (KvsSpillArray) sent_spans = kvs_spill_array_new (sizeof (Delivery));
  g_autoptr (GArray) pending = g_array_new (FALSE, TRUE, sizeof (Pending));
  g_autoptr (KvsTrackBuilder) interrupts = builder_new (KVS_KIND_INTERRUPTS);
  g_autoptr (KvsTrackBuilder) merged = builder_new (KVS_KIND_MERGED);
  g_autoptr (KvsTrackBuilder) timers = builder_new (KVS_KIND_TIMERS);
  Vcpu vcpu = {
    .result = deliveries,
    .trace = trace,
    .classes = kvs_trace_get_classes (trace),
    .first_timer_class = first_timer_class,
    .exits = make_cursor (kvs_trace_get_track (trace, owner, KVS_KIND_EXITS)),
    /* Without the events that end a halt, its whole length would count as latency. */
    .resumes = make_cursor (kvs_trace_get_info (trace)->has_part[KVS_PART_RESUME]
                                ? kvs_trace_get_track (trace, owner, KVS_KIND_RESUME)
                                : kvs_track_get_empty ()),
    .losses = losses,
    .own_spans = own_spans,
    .sent_spans = sent_spans,
    .pending = pending,
    .merged = merged,
    .timers = timers,
    .has_room = TRUE,
  };
  const gboolean is_paired = take_arrivals (&vcpu, arrivals, error);

  kvs_block_clear (&vcpu.exits.block);
  kvs_block_clear (&vcpu.resumes.block);
  if (!is_paired || !merge_spans (&vcpu, interrupts, error))
    return FALSE;
  deliveries->interrupts = kvs_track_builder_finish (interrupts);
  deliveries->merged = kvs_track_builder_finish (merged);
  deliveries->timers = kvs_track_builder_finish (timers);
  return (deliveries->interrupts && deliveries->merged && deliveries->timers) ||
         kvs_fail_out_of_memory (error);
}
