/* The times that the timeline marks: the origin, the selected moment, markers and a search's hits.
 */

#include "base/error.h"
#include "base/units.h"
#include "ui/state/describe.h"
#include "ui/state/view-state-private.h"

#include <glib/gi18n.h>

gint64
kvs_view_state_get_origin (KvsViewState *self)
{
  return self->origin;
}

void
kvs_view_state_set_origin (KvsViewState *self, gint64 time)
{
  self->origin = CLAMP (time, self->whole.from, self->whole.to);
  kvs_view_state_emit (self, KVS_CHANGE_MARKS);
}

static gboolean
parse_time (const KvsViewState *self, const char *text, gint64 *time)
{
  guint64 distance;

  if (text[0] != '+' && text[0] != '-')
    return kvs_trace_is_in_ticks (self->trace)
               ? g_ascii_string_to_signed (text, 10, 0, G_MAXINT64, time, NULL)
               : kvs_parse_time (text, time);
  if (!kvs_parse_duration (text + 1, &distance))
    return FALSE;
  /* Any distance beyond the trace's length is outside it, and this one cannot overflow. */
  distance = MIN (distance, (guint64) (self->whole.to - self->whole.from) + 1);
  *time = self->origin + (text[0] == '+' ? 1 : -1) * (gint64) distance;
  return TRUE;
}

gboolean
kvs_view_state_parse_time (KvsViewState *self, const char *text, gint64 *time, GError **error)
{
  g_autofree char *period = kvs_describe_period (self->trace, self->whole);

  if (!parse_time (self, text, time))
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("Invalid time “%s”."), text);
  return (*time >= self->whole.from && *time <= self->whole.to) ||
         kvs_fail (error, KVS_ERROR_USAGE, _ ("“%s” is outside the trace, which covers %s."), text,
                   period);
}

gboolean
kvs_view_state_get_moment (KvsViewState *self, gint64 *time)
{
  if (time)
    *time = self->moment;
  return self->has_moment;
}

void
kvs_view_state_set_moment (KvsViewState *self, const gint64 *time)
{
  if (!time && !self->has_moment)
    return;
  self->has_moment = time != NULL;
  if (time)
    self->moment = *time;
  kvs_view_state_emit (self, KVS_CHANGE_MOMENT);
}

static void
marker_clear (gpointer marker)
{
  g_free (((KvsMarker *) marker)->note);
}

GArray *
kvs_markers_new (void)
{
  GArray *markers = g_array_new (FALSE, FALSE, sizeof (KvsMarker));

  g_array_set_clear_func (markers, marker_clear);
  return markers;
}

GArray *
kvs_view_state_get_markers (KvsViewState *self)
{
  return self->markers;
}

const KvsMarker *
kvs_view_state_find_marker (KvsViewState *self, gint64 time)
{
  for (guint i = 0; i < self->markers->len; i++)
    if (g_array_index (self->markers, KvsMarker, i).time == time)
      return &g_array_index (self->markers, KvsMarker, i);
  return NULL;
}

static int
compare_markers (gconstpointer a, gconstpointer b)
{
  const KvsMarker *left = a, *right = b;

  return (left->time > right->time) - (left->time < right->time);
}

static void
append_marker (GArray *markers, gint64 time, const char *note)
{
  const KvsMarker marker = { .time = time, .note = g_strdup (note) };

  g_array_append_val (markers, marker);
}

void
kvs_view_state_set_marker (KvsViewState *self, gint64 time, const char *note)
{
  g_autoptr (GArray) before = self->markers;

  self->markers = kvs_markers_new ();
  for (guint i = 0; i < before->len; i++)
    {
      const KvsMarker *marker = &g_array_index (before, KvsMarker, i);

      if (marker->time != time)
        append_marker (self->markers, marker->time, marker->note);
    }
  if (note)
    append_marker (self->markers, time, note);
  g_array_sort (self->markers, compare_markers);
  kvs_view_state_emit (self, KVS_CHANGE_MARKS);
}

gboolean
kvs_view_state_go_to_marker (KvsViewState *self, gboolean forward)
{
  const gboolean is_at_moment =
      self->has_moment && self->moment >= self->visible.from && self->moment <= self->visible.to;
  const gint64 here = is_at_moment ? self->moment
                      : forward    ? self->visible.from - 1
                                   : self->visible.to + 1;

  for (guint i = 0, count = self->markers->len; i < count; i++)
    {
      const gint64 time =
          g_array_index (self->markers, KvsMarker, forward ? i : count - 1 - i).time;

      /* A part of a trace may have been loaded, with markers outside it. */
      if ((forward ? time > here : time < here) && time >= self->whole.from &&
          time <= self->whole.to)
        {
          kvs_view_state_go_to_time (self, time);
          return TRUE;
        }
    }
  return FALSE;
}

KvsHits *
kvs_view_state_get_hits (KvsViewState *self)
{
  return self->hits;
}

void
kvs_view_state_set_hits (KvsViewState *self, KvsHits *hits)
{
  g_autoptr (KvsHits) before = self->hits;

  self->hits = hits ? kvs_hits_ref (hits) : NULL;
  if (hits != before)
    kvs_view_state_emit (self, KVS_CHANGE_MARKS);
}
