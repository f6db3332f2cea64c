/* The visible range, and the history of where it has been. */

#include "ui/state/view-state-private.h"

#include <math.h>

/* Going to a span makes it fill this part of the width. */
#define SPAN_SHARE 0.6
/* Slides that follow each other within this time are one step of the history. */
#define GESTURE_PAUSE G_TIME_SPAN_SECOND
#define MAX_PLACES 200

KvsRange
kvs_view_state_get_visible (KvsViewState *self)
{
  return self->visible;
}

static void
push_place (const KvsViewState *self, GArray *places)
{
  const KvsViewPlace place = { .visible = self->visible,
                               .has_span = self->has_span,
                               .span = self->span };

  if (places->len == MAX_PLACES)
    g_array_remove_index (places, 0);
  g_array_append_val (places, place);
}

static void
show (KvsViewState *self, KvsRange range)
{
  self->visible = range;
  if (self->is_visiting)
    kvs_view_state_set_selection (self, NULL);
  kvs_view_state_emit (self, KVS_CHANGE_VISIBLE | (self->has_selection ? 0 : KVS_CHANGE_RANGE));
}

static void
move (KvsViewState *self, KvsRange range, gboolean is_slide)
{
  const gint64 now = g_get_monotonic_time ();
  gint64 length = CLAMP (range.to - range.from, KVS_MIN_VISIBLE, self->whole.to - self->whole.from);
  gint64 from = CLAMP (range.from, self->whole.from, self->whole.to - length);

  if (from == self->visible.from && from + length == self->visible.to)
    return;
  if (!is_slide || !self->slid_at || now - self->slid_at > GESTURE_PAUSE)
    push_place (self, self->earlier_places);
  g_array_set_size (self->later_places, 0);
  self->slid_at = is_slide ? now : 0;
  show (self, (KvsRange){ from, from + length });
}

void
kvs_view_state_set_visible (KvsViewState *self, KvsRange range)
{
  move (self, range, FALSE);
}

void
kvs_view_state_slide (KvsViewState *self, KvsRange range)
{
  move (self, range, TRUE);
}

void
kvs_view_state_zoom (KvsViewState *self, double factor, double anchor)
{
  double before = (double) (self->visible.to - self->visible.from);
  /* Rounded away from the length before, so that small steps still move at a few nanoseconds. */
  double wanted = factor > 1 ? ceil (before * factor) : floor (before * factor);
  double after = CLAMP (wanted, KVS_MIN_VISIBLE, (double) (self->whole.to - self->whole.from));
  gint64 from = self->visible.from + llround ((before - after) * anchor);

  kvs_view_state_slide (self, wanted > after && factor > 1
                                  ? self->whole
                                  : (KvsRange){ from, from + llround (after) });
}

void
kvs_view_state_pan (KvsViewState *self, double fraction)
{
  double limit = (double) (self->whole.to - self->whole.from);
  double distance = fraction * (double) (self->visible.to - self->visible.from);
  gint64 step = llround (CLAMP (distance, -limit, limit));

  kvs_view_state_slide (self, (KvsRange){ self->visible.from + step, self->visible.to + step });
}

static KvsRange
center (const KvsViewState *self, gint64 time)
{
  const gint64 length = self->visible.to - self->visible.from;

  return (KvsRange){ time - length / 2, time - length / 2 + length };
}

void
kvs_view_state_reveal (KvsViewState *self, gint64 time)
{
  if (time < self->visible.from || time >= self->visible.to)
    kvs_view_state_slide (self, center (self, time));
}

void
kvs_view_state_go_to_time (KvsViewState *self, gint64 time)
{
  kvs_view_state_set_visible (self, center (self, time));
  kvs_view_state_set_moment (self, &time);
}

void
kvs_view_state_go_to_span (KvsViewState *self, KvsSpanRef ref)
{
  const KvsSpan span = kvs_trace_get_span (self->trace, ref);
  gint64 start = span.start, duration = span.end - span.start;
  /* An unpaired exit has no length to fit. */
  gint64 margin = duration ? (gint64) ((double) duration * (1 / SPAN_SHARE - 1) / 2) + 1 : 50000;

  kvs_view_state_set_visible (self, (KvsRange){ start - margin, start + duration + margin });
  kvs_view_state_set_span (self, &ref);
}

void
kvs_view_state_visit_span (KvsViewState *self, KvsSpanRef ref)
{
  gboolean is_ours = self->is_visiting || !self->has_selection;

  self->selection = kvs_view_state_get_range (self);
  self->has_selection = TRUE;
  self->is_visiting = FALSE;
  kvs_view_state_go_to_span (self, ref);
  self->is_visiting = is_ours;
  kvs_view_state_emit (self, KVS_CHANGE_SELECTION);
}

gboolean
kvs_view_state_is_visiting (KvsViewState *self)
{
  return self->is_visiting;
}

gboolean
kvs_view_state_can_retrace (KvsViewState *self, gboolean forward)
{
  return (forward ? self->later_places : self->earlier_places)->len > 0;
}

void
kvs_view_state_retrace (KvsViewState *self, gboolean forward)
{
  GArray *places = forward ? self->later_places : self->earlier_places;
  KvsViewPlace place;

  if (places->len == 0)
    return;
  place = g_array_index (places, KvsViewPlace, places->len - 1);
  g_array_set_size (places, places->len - 1);
  push_place (self, forward ? self->earlier_places : self->later_places);
  self->slid_at = 0;
  show (self, place.visible);
  if (place.has_span)
    kvs_view_state_set_span (self, &place.span);
}
