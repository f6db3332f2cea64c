#include "ui/sidebar/span-facts.h"

#include "query/guests.h"
#include "query/matcher.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <inttypes.h>

typedef struct
{
  KvsViewState *state;
  KvsSpanRef target;
} Link;

static void
follow_link (GtkButton *button, const Link *link)
{
  const KvsSpan span = kvs_trace_get_span (kvs_view_state_get_trace (link->state), link->target);
  const KvsRange visible = kvs_view_state_get_visible (link->state);

  if (span.end < visible.from || span.start >= visible.to)
    kvs_view_state_visit_span (link->state, link->target);
  else
    kvs_view_state_set_span (link->state, &link->target);
}

void
kvs_add_span_link (KvsFacts *facts, KvsViewState *state, KvsSpanRef target, const char *text)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", kvs_fact_name_new (text), NULL);
  Link *link = g_new (Link, 1);

  *link = (Link){ .state = state, .target = target };
  g_object_set_data_full (G_OBJECT (button), "link", link, g_free);
  gtk_widget_add_css_class (button, "link");
  g_signal_connect (button, "clicked", G_CALLBACK (follow_link), link);
  kvs_facts_add_widget (facts, button);
}

static void
add_holder (KvsFacts *facts, const KvsSelectedSpan *span, KvsSpanRef holder)
{
  g_autofree char *description = NULL, *text = NULL;
  KvsSpanDetails exit;

  kvs_trace_get_details (span->trace, holder, &exit);
  description = kvs_describe_exit (span->trace, &exit);
  text = g_strdup_printf (_ ("In the exit %s"), description);
  kvs_add_span_link (facts, span->state, holder, text);
}

static char *
describe_term (const KvsTerm *term)
{
  return term ? kvs_describe_term (term->description.name, term->description.label) : NULL;
}

static char *
describe_guest_task (const KvsTerm *task)
{
  const gint32 tid = kvs_guest_task_get_tid (task);

  return tid > 0 ? g_strdup_printf ("%s (%d)", task->description.name, tid) : g_strdup (_ ("idle"));
}

static const char *
explain_untimed (const KvsSelectedSpan *span)
{
  if (span->ref.kind == KVS_KIND_EXITS)
    return _ ("The entry that ended this exit was not recorded, so its length is unknown.");
  if (span->details.class->is_posted)
    return _ ("The hardware delivered this interrupt, and no event shows when.");
  return _ ("The trace does not show when this ended.");
}

static void
add_warnings (KvsFacts *facts, const KvsSelectedSpan *span)
{
  const KvsClass *class = span->details.class;

  if (class->is_fatal)
    kvs_facts_add_paragraph (facts, _ ("An ending like this one usually stops the guest."),
                             "error");
  if (!span->details.is_timed)
    kvs_facts_add_paragraph (facts, explain_untimed (span), "warning");
  if (class->is_doubtful)
    kvs_facts_add_paragraph (facts,
                             _ ("Other events contradict its length. Events are probably missing "
                                "from the trace."),
                             "warning");
}

void
kvs_add_span_facts (KvsFacts *facts, const KvsSelectedSpan *span)
{
  const KvsNames *names = kvs_view_state_get_filter (span->state)->names;
  const KvsSpanDetails *details = &span->details;
  const KvsTerm *detail = details->detail;
  const gboolean is_task =
      detail && (detail->key.kind == KVS_KEY_TASK || detail->key.kind == KVS_KEY_GUEST_TASK);
  GString *place = g_string_new (NULL);
  KvsSpanRef holder;

  add_warnings (facts, span);
  if (span->ref.kind != KVS_KIND_EXITS && !details->sender &&
      kvs_trace_find_holder (span->trace, span->ref, &holder))
    add_holder (facts, span, holder);
  else
    kvs_facts_add (facts, _ ("Reason"), g_strdup (details->reason->description.label));
  kvs_facts_add (facts, _ ("Handler"), describe_term (details->handler));
  if (is_task)
    kvs_facts_add (facts, _ ("Thread"), g_strdup_printf ("%d", (gint32) detail->key.value));
  else if (detail)
    kvs_facts_add (
        facts, details->sender ? _ ("Interrupt") : _ ("Detail"),
        kvs_describe_term (detail->description.name, kvs_names_get_label (names, detail)));
  if (span->ref.kind == KVS_KIND_GUEST_TASKS && detail)
    kvs_facts_add (facts, _ ("Guest"), g_strdup (detail->description.label));
  else if (details->guest_task)
    kvs_facts_add (facts, _ ("Guest task"), describe_guest_task (details->guest_task));
  kvs_facts_add (facts, _ ("Ending"), describe_term (details->ending));
  if (details->level != KVS_UNKNOWN && kvs_trace_get_info (span->trace)->has_nested_exits)
    kvs_facts_add (facts, _ ("Level"), g_strdup (kvs_level_get_name (details->level)));
  kvs_facts_add (facts, _ ("Start"), kvs_describe_time (span->trace, details->start));
  kvs_add_phrase (place, kvs_describe_lane (span->trace, span->ref.owner));
  if (details->cpu != KVS_UNKNOWN && !is_task && !details->sender)
    kvs_add_phrase (place, g_strdup_printf (_ ("host CPU %d"), details->cpu));
  kvs_facts_add (facts, details->sender ? _ ("Target") : _ ("Where"), g_string_free (place, FALSE));
  if (details->sender)
    kvs_add_sender_facts (facts, span);
  else if (details->pc != KVS_ABSENT)
    {
      kvs_facts_add (facts, _ ("Address"), g_strdup_printf ("0x%" PRIx64, details->pc));
      kvs_facts_add (facts, _ ("Symbol"),
                     kvs_query_get_symbol (kvs_view_state_get_filter (span->state), span->ref.owner,
                                           details->pc));
    }
}
