/* The facts and links that lead from an interrupt to its sender, and from an exit to interrupts. */

#include "base/units.h"
#include "query/guests.h"
#include "query/interrupts.h"
#include "query/matcher.h"
#include "ui/sidebar/span-facts.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* A broadcast may reach hundreds of vCPUs. */
#define MAX_LINKS 6
#define NS_PER_MS 1e6

static char *
describe_sender (const KvsTrace *trace, const KvsSpanDetails *interrupt)
{
  const gint32 tid = interrupt->class->sender_tid;
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (interrupt->sender->description.name));
  if (tid != KVS_UNKNOWN && interrupt->sender->key.value < KVS_SENDER_FIRST_VCPU)
    kvs_add_phrase (text, kvs_describe_task (trace, tid));
  if (interrupt->cpu != KVS_UNKNOWN)
    kvs_add_phrase (text, g_strdup_printf (_ ("host CPU %d"), interrupt->cpu));
  return g_string_free (text, FALSE);
}

static char *
describe_timer_delay (const KvsSelectedSpan *interrupt)
{
  const guint64 khz = kvs_trace_get_recording (interrupt->trace)->tsc_khz;
  g_autofree char *delay = NULL;
  guint64 cycles;

  if (!kvs_trace_find_timer_delay (interrupt->trace, interrupt->ref, &cycles))
    return NULL;
  if (cycles == 0)
    return g_strdup (_ ("met"));
  delay = khz ? kvs_format_duration ((guint64) ((double) cycles * NS_PER_MS / (double) khz), FALSE)
              : g_strdup_printf (ngettext ("%'" PRIu64 " cycle", "%'" PRIu64 " cycles", cycles),
                                 cycles);
  return g_strdup_printf (_ ("missed by %s"), delay);
}

static void
add_guest_handler (KvsFacts *facts, const KvsSelectedSpan *interrupt)
{
  g_autofree char *latency = NULL, *text = NULL;
  KvsSpanDetails handler;
  KvsSpanRef ref;

  if (!kvs_trace_find_guest_handler (interrupt->trace, interrupt->ref, &ref))
    return;
  kvs_trace_get_details (interrupt->trace, ref, &handler);
  latency = kvs_describe_duration (interrupt->trace, handler.start - interrupt->details.start);
  text = g_strdup_printf (_ ("Its handler %s began after %s"), handler.handler->description.name,
                          latency);
  kvs_add_span_link (facts, interrupt->state, ref, text);
}

void
kvs_add_sender_facts (KvsFacts *facts, const KvsSelectedSpan *interrupt)
{
  const KvsNames *names = kvs_view_state_get_filter (interrupt->state)->names;
  const KvsSpanDetails *details = &interrupt->details;
  g_autofree char *description = NULL, *text = NULL;
  KvsSpanDetails exit;
  KvsSpanRef ref;

  kvs_facts_add (facts, _ ("Sender"), describe_sender (interrupt->trace, details));
  if (details->route)
    kvs_facts_add (facts, _ ("Route"), g_strdup (kvs_names_get_device (names, details->route)));
  if (details->class->is_posted)
    kvs_facts_add (facts, _ ("Delivery"), g_strdup (_ ("posted to the hardware")));
  kvs_facts_add (facts, _ ("Deadline"), describe_timer_delay (interrupt));
  add_guest_handler (facts, interrupt);
  if (!kvs_trace_find_sending_exit (interrupt->trace, interrupt->ref, &ref))
    return;
  kvs_trace_get_details (interrupt->trace, ref, &exit);
  description = kvs_describe_exit (interrupt->trace, &exit);
  text = g_strdup_printf (_ ("Sent in the exit %s"), description);
  kvs_add_span_link (facts, interrupt->state, ref, text);
}

static void
add_interrupt_link (KvsFacts *facts, const KvsSelectedSpan *span, KvsSpanRef ref)
{
  const KvsNames *names = kvs_view_state_get_filter (span->state)->names;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *target = kvs_describe_lane (span->trace, ref.owner), *name = NULL;
  KvsSpanDetails interrupt;

  kvs_trace_get_details (span->trace, ref, &interrupt);
  name = kvs_describe_term (interrupt.detail->description.name,
                            kvs_names_get_label (names, interrupt.detail));
  kvs_add_phrase (text,
                  ref.owner == span->ref.owner
                      ? g_strdup_printf (_ ("%s from %s"), name, interrupt.sender->description.name)
                      : g_strdup_printf (_ ("%s to %s"), name, target));
  if (interrupt.is_timed)
    kvs_add_phrase (text, kvs_describe_duration (span->trace, interrupt.duration));
  kvs_add_span_link (facts, span->state, ref, text->str);
}

static void
add_interrupt_links (KvsFacts *facts, const KvsSelectedSpan *span, const char *heading,
                     const GArray *refs)
{
  const guint n_more = refs->len - MIN (refs->len, MAX_LINKS);
  g_autofree char *more = g_strdup_printf (ngettext ("and %u more", "and %u more", n_more), n_more);

  if (refs->len > 0)
    kvs_facts_add_heading (facts, heading);
  for (guint i = 0; i < refs->len - n_more; i++)
    add_interrupt_link (facts, span, g_array_index (refs, KvsSpanRef, i));
  if (n_more > 0)
    kvs_facts_add_paragraph (facts, more, "dim-label");
}

void
kvs_add_related_interrupts (KvsFacts *facts, const KvsSelectedSpan *span)
{
  g_autoptr (GArray) delivered = NULL;
  g_autoptr (GArray) sent = NULL;
  KvsSpanRef exit;

  if (!span->details.class->reason || !span->details.is_timed ||
      !kvs_trace_find_holder (span->trace, span->ref, &exit))
    return;
  delivered = kvs_trace_list_delivered (span->trace, exit);
  sent = kvs_trace_list_sent (span->trace, exit);
  add_interrupt_links (facts, span,
                       span->details.class->is_idle ? _ ("Woken By") : _ ("Delivered at Its Entry"),
                       delivered);
  add_interrupt_links (facts, span, _ ("Interrupts That It Sent"), sent);
}
