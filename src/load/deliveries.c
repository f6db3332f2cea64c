#include "load/deliveries.h"

#include "load/interrupt-classes.h"

#define AWAITS_INJECTION G_MAXINT64

/* The latest interrupt of one number. */
typedef struct
{
  gboolean is_set;
  guint32 index; /* In the spans. */
  gint64 until;  /* It is pending before this time. */
} Pending;

/* An interrupt until its track is made. It takes half the memory of a KvsSpan. */
typedef struct
{
  gint64 start;
  gint64 end;
  guint32 class_id;
  gint32 cpu;
} Delivery;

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
  Cursor exits;
  Cursor resumes;
  const KvsLosses *losses;
  Delivery *spans; /* They are in the order of their accepts, with room for all. */
  guint n_spans;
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
deliver (Vcpu *vcpu, const Pending *pending, const Position *position)
{
  Delivery *span = &vcpu->spans[pending->index];
  const gint64 end = position->exit.end;

  if (!position->has_entry || (guint64) (end - span->start) > KVS_MAX_DURATION ||
      is_lost (vcpu, span->start, end))
    return;
  span->end = end;
  span->class_id -= KVS_OUTCOME_UNPAIRED;
  span->class_id +=
      crosses_gap (vcpu, span->start, position->index) ? KVS_OUTCOME_DOUBTFUL : KVS_OUTCOME_TIMED;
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
  return pending->is_set && time < pending->until &&
         !is_lost (vcpu, vcpu->spans[pending->index].start, time);
}

static void
take_accept (Vcpu *vcpu, const KvsInterruptEvent *event, KvsArrival arrival)
{
  Pending *pending = get_pending (vcpu, event->number);
  Delivery span = {
    .start = event->time, .end = event->time, .class_id = arrival.class_id, .cpu = event->cpu
  };
  Position position;

  if (is_pending (vcpu, pending, event->time))
    vcpu->has_room &= append (vcpu->merged, &span);
  else
    {
      if (arrival.is_own)
        span.start = span.end = find_start (vcpu, event->time);
      span.class_id += KVS_OUTCOME_UNPAIRED;
      *pending = (Pending){ .is_set = TRUE, .until = AWAITS_INJECTION, .index = vcpu->n_spans };
      vcpu->spans[vcpu->n_spans++] = span;
    }
  if (event->role == KVS_ROLE_IRQ_ACCEPT || pending->until != AWAITS_INJECTION)
    return;

  /* Nothing marks the injection of these, so the next entry must be the one. */
  position = locate (vcpu, event->time);
  if (event->role == KVS_ROLE_IRQ_POST &&
      (position.is_in_guest || (!arrival.is_own && position.exit.end == event->time)))
    {
      vcpu->result->n_posted_in_guest++;
      position.has_entry = FALSE;
    }
  deliver (vcpu, pending, &position);
  pending->until = position.has_entry ? position.exit.end : event->time;
}

static void
take_injection (Vcpu *vcpu, const KvsInterruptEvent *event)
{
  Pending *pending = get_pending (vcpu, event->number);
  Position position;

  if (!pending->is_set || pending->until != AWAITS_INJECTION)
    return;
  position = locate (vcpu, event->time);
  /* The trace begins within the exit, or has missed it. */
  position.has_entry &= !position.is_in_guest;
  deliver (vcpu, pending, &position);
  pending->is_set = FALSE;
}

static void
take_timer_expiry (Vcpu *vcpu, const KvsInterruptEvent *event, guint32 first_class)
{
  vcpu->has_room &= kvs_track_builder_append (
      vcpu->timers,
      (KvsSpan){ .start = event->time,
                 .end = event->time + MAX (event->delay, 0),
                 .class_id = first_class + (event->delay < 0 ? KVS_TIMER_EARLY : KVS_TIMER_LATE),
                 .cpu = event->cpu });
}

/* Only an accept that was moved back to its halt's end is out of order, and not by much. */
static void
sort_spans (Delivery *spans, guint n_spans)
{
  for (guint i = 1; i < n_spans; i++)
    if (G_UNLIKELY (spans[i].start < spans[i - 1].start))
      {
        const Delivery span = spans[i];
        guint index = 0;

        for (guint count = i; count > 0; count /= 2)
          if (spans[index + count / 2].start <= span.start)
            index += count - count / 2;
        memmove (&spans[index + 1], &spans[index], (i - index) * sizeof span);
        spans[index] = span;
      }
}

static KvsTrack *
make_track (Delivery *spans, guint n_spans)
{
  g_autoptr (KvsTrackBuilder) builder =
      kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_INTERRUPTS].flags);

  sort_spans (spans, n_spans);
  for (guint i = 0; i < n_spans; i++)
    if (!append (builder, &spans[i]))
      return NULL;
  return kvs_track_builder_finish (builder);
}

gboolean
kvs_deliveries_pair (KvsDeliveries *deliveries, const KvsTrace *trace, guint owner,
                     const GArray *events, const KvsLosses *losses)
{
  g_autofree Delivery *spans = g_new (Delivery, deliveries->n_arrivals);
  g_autoptr (GArray) pending = g_array_new (FALSE, TRUE, sizeof (Pending));
  g_autoptr (KvsTrackBuilder) merged =
      kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_MERGED].flags);
  g_autoptr (KvsTrackBuilder) timers =
      kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_TIMERS].flags);
  Vcpu vcpu = {
    .result = deliveries,
    .trace = trace,
    .classes = kvs_trace_get_classes (trace),
    .exits = make_cursor (kvs_trace_get_track (trace, owner, KVS_KIND_EXITS)),
    /* Without the events that end a halt, its whole length would count as latency. */
    .resumes = make_cursor (kvs_trace_get_info (trace)->has_part[KVS_PART_RESUME]
                                ? kvs_trace_get_track (trace, owner, KVS_KIND_RESUME)
                                : kvs_track_get_empty ()),
    .losses = losses,
    .spans = spans,
    .pending = pending,
    .merged = merged,
    .timers = timers,
    .has_room = TRUE,
  };

  for (guint i = 0; i < deliveries->n_arrivals; i++)
    {
      const KvsArrival arrival = deliveries->arrivals[i];
      const KvsInterruptEvent *event = &g_array_index (events, KvsInterruptEvent, arrival.event);

      if (event->role == KVS_ROLE_IRQ_INJECT)
        take_injection (&vcpu, event);
      else if (event->role == KVS_ROLE_IRQ_RESET)
        g_array_set_size (pending, 0);
      else if (event->role == KVS_ROLE_TIMER_EXPIRY)
        take_timer_expiry (&vcpu, event, arrival.class_id);
      else
        take_accept (&vcpu, event, arrival);
    }
  kvs_block_clear (&vcpu.exits.block);
  kvs_block_clear (&vcpu.resumes.block);
  deliveries->interrupts = make_track (spans, vcpu.n_spans);
  deliveries->merged = kvs_track_builder_finish (merged);
  deliveries->timers = kvs_track_builder_finish (timers);
  return vcpu.has_room && deliveries->interrupts && deliveries->merged && deliveries->timers;
}
