/* How a span's time divides, as a bar and a row for each part. */

#include "ui/sidebar/span-facts.h"
#include "ui/state/describe.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

/* During some spans, the vCPU may also have been in the guest, or where the trace does not say. */
enum
{
  PART_GUEST = KVS_N_PARTS,
  PART_UNKNOWN,
  END_OF_PARTS,
};

static gboolean
covers_guest_time (const KvsSelectedSpan *span)
{
  return span->details.sender || span->ref.kind == KVS_KIND_GUEST_TASKS;
}

/* Returns the parts that add up to the span's length, followed by END_OF_PARTS. */
static const guint *
get_division (const KvsSelectedSpan *span)
{
  static const guint of_exit[] = { KVS_PART_KVM,    KVS_PART_VMM,    KVS_PART_PREEMPTED,
                                   KVS_PART_ASLEEP, KVS_PART_WAKEUP, END_OF_PARTS };
  static const guint of_halt[] = { KVS_PART_POLL, KVS_PART_SLEEP, KVS_PART_RESUME, END_OF_PARTS };
  static const guint of_any_state[] = { PART_GUEST,      KVS_PART_KVM,    KVS_PART_VMM,
                                        KVS_PART_POLL,   KVS_PART_ASLEEP, KVS_PART_PREEMPTED,
                                        KVS_PART_WAKEUP, PART_UNKNOWN,    END_OF_PARTS };

  if (covers_guest_time (span))
    return of_any_state;
  return span->ref.kind == KVS_KIND_EXITS && span->details.has_part[KVS_PART_RESUME] ? of_halt
                                                                                     : of_exit;
}

static guint64
get_time (const KvsSpanDetails *span, guint part)
{
  if (part < KVS_N_PARTS)
    return span->parts[part];
  return part == PART_GUEST ? span->guest : span->unknown;
}

static KvsShade
get_shade (guint part)
{
  return part == PART_GUEST ? KVS_SHADE_GUEST : KVS_SHADE_MUTED;
}

static void
draw_bar (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const KvsSelectedSpan *span = data;
  const KvsPalette *palette = kvs_get_current_palette ();
  double x = 0;

  for (const guint *part = get_division (span); *part != END_OF_PARTS; part++)
    {
      kvs_set_source_color (
          cr, *part < KVS_N_PARTS ? palette->parts[*part] : palette->shades[get_shade (*part)], 1);
      cairo_rectangle (cr, (int) x, 0, width, height);
      cairo_fill (cr);
      x += width * (double) get_time (&span->details, *part) /
           (double) MAX (span->details.duration, 1);
    }
}

static void
add_bar (KvsFacts *facts, const KvsSelectedSpan *span)
{
  GtkWidget *bar =
      g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", 12, "css-name", "partsbar", "overflow",
                    GTK_OVERFLOW_HIDDEN, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (bar), draw_bar, (gpointer) span, NULL);
  kvs_redraw_on_style_change (bar);
  kvs_facts_add_widget (facts, bar);
}

static GtkWidget *
create_key (guint part)
{
  if (part < KVS_N_PARTS)
    return kvs_part_key_new (part);
  return kvs_shade_key_new (get_shade (part),
                            part == PART_GUEST ? _ ("In the guest") : _ ("Unknown"));
}

static void
add_throttling (KvsFacts *facts, const KvsSelectedSpan *span)
{
  const guint64 time = span->details.parts[KVS_PART_THROTTLED];
  GtkWidget *name;

  if (!span->details.has_part[KVS_PART_THROTTLED] || time == 0)
    return;
  name = kvs_fact_name_new (_ ("of it throttled"));
  gtk_widget_set_margin_start (name, 16);
  kvs_facts_add_time (facts, name, span->trace, time, span->details.duration);
}

void
kvs_add_span_parts (KvsFacts *facts, const KvsSelectedSpan *span)
{
  const KvsSpanDetails *details = &span->details;
  const guint *parts = get_division (span);
  gboolean has_heading = FALSE;

  for (const guint *part = parts; *part != END_OF_PARTS; part++)
    {
      /* These have so many parts that only those which took time are listed. */
      if (covers_guest_time (span) ? get_time (details, *part) == 0 : !details->has_part[*part])
        continue;
      if (!has_heading)
        {
          kvs_facts_add_heading (facts, details->sender ? _ ("What the Target Was Doing")
                                                        : _ ("Where Its Time Went"));
          /* An exit's first part is what the others leave, so it is known only if they all are. */
          if (part == parts || covers_guest_time (span))
            add_bar (facts, span);
        }
      has_heading = TRUE;
      kvs_facts_add_time (facts, create_key (*part), span->trace, get_time (details, *part),
                          details->duration);
      if (*part == KVS_PART_PREEMPTED)
        add_throttling (facts, span);
    }
  if (details->sender && details->guest > details->duration / 2)
    kvs_facts_add_paragraph (
        facts, _ ("The guest ran meanwhile, so it may have had interrupts disabled."), "dim-label");
}
