/* What the host did during a span: who held the CPU, and which handlers ran. */

#include "ui/sidebar/span-facts.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>

#define MAX_PREEMPTORS 4
#define MAX_HANDLERS 6

static void
add_time (KvsFacts *facts, const KvsSelectedSpan *span, GtkWidget *name, guint64 time)
{
  kvs_facts_add_time (facts, name, span->trace, time, span->details.duration);
}

static void
add_handlers (KvsFacts *facts, const KvsSelectedSpan *span, const KvsStatistics *handlers)
{
  guint64 rest = handlers->total;

  kvs_facts_add_heading (facts, _ ("Host Handlers"));
  for (guint i = 0; i < MIN (handlers->groups->len, MAX_HANDLERS); i++)
    {
      const KvsGroup *group = handlers->groups->pdata[i];

      add_time (facts, span,
                kvs_fact_name_new (
                    kvs_trace_get_term (span->trace, group->key.handler)->description.name),
                group->total);
      rest -= group->total;
    }
  if (rest > 0)
    add_time (facts, span, kvs_fact_name_new (_ ("Others")), rest);
}

static char *
describe_preemptor (const KvsTrace *trace, gint32 tid)
{
  switch (tid)
    {
    case 0:
      return g_strdup (_ ("No task: it was idle"));
    case KVS_PREEMPTOR_THROTTLED:
      return g_strdup (_ ("No task: throttled"));
    case KVS_PREEMPTOR_UNKNOWN:
      return g_strdup (_ ("Not recorded"));
    default:
      return kvs_describe_task (trace, tid);
    }
}

static void
add_preemptors (KvsFacts *facts, const KvsSelectedSpan *span, const GArray *preemptors)
{
  const guint count = preemptors->len;

  kvs_facts_add_heading (facts, _ ("Who Held the CPU"));
  for (guint i = 0; i < MIN (count, MAX_PREEMPTORS); i++)
    {
      const KvsPreemptor *preemptor = &g_array_index (preemptors, KvsPreemptor, i);
      g_autofree char *name = describe_preemptor (span->trace, preemptor->tid);

      add_time (facts, span, kvs_fact_name_new (name), preemptor->total + preemptor->wakeup);
    }
  if (count > MAX_PREEMPTORS)
    {
      g_autofree char *text =
          g_strdup_printf (ngettext ("Show All %u Task", "Show All %u Tasks", count), count);
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", text, "has-frame", FALSE, NULL);

      gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button),
                                               "view.show-tab::preemptors");
      kvs_facts_add_widget (facts, button);
    }
  if (span->details.parts[KVS_PART_THROTTLED] > 0)
    kvs_facts_add_paragraph (facts,
                             _ ("While throttled, the vCPU could run and its CPU was idle, as "
                                "under a cgroup’s CPU quota."),
                             "dim-label");
}

void
kvs_add_host_causes (KvsFacts *facts, const KvsSelectedSpan *span, const KvsCauses *causes)
{
  if (causes->preemptors && causes->preemptors->len > 0)
    add_preemptors (facts, span, causes->preemptors);
  if (causes->handlers && causes->handlers->count > 0)
    add_handlers (facts, span, causes->handlers);
}
