#include "ui/sidebar/causes.h"

#include "analyses/events/select.h"
#include "query/matcher.h"
#include "ui/tabs/tabs.h"

/* An exit that has more events is emulating in a loop, and the first ones tell what. */
#define MAX_EVENTS 512

static KvsExplanation *
explain_exit (KvsTrace *trace, KvsSpanRef exit, KvsJob *job, GError **error)
{
  const KvsSchema *schema = kvs_trace_get_recording (trace)->schema;
  g_autoptr (KvsEventFilter) filter = kvs_event_filter_new_for_exit (trace, exit);
  g_autoptr (KvsExplanation) explanation = NULL;
  g_autoptr (KvsEventList) list = NULL;
  g_autoptr (KvsEventPage) page = NULL;

  filter->with_scheduler = FALSE;
  list = kvs_events_select (filter, NULL, job, error);
  page = list ? kvs_event_list_read (list, 0, MAX_EVENTS, job, error) : NULL;
  if (!page)
    return NULL;
  explanation = kvs_explanation_new (kvs_trace_get_info (trace)->arch, schema);
  for (const KvsRecord *record = page->records; record < page->records + page->n_records; record++)
    {
      KvsFormat *format =
          record->type < KVS_MAX_EVENT_TYPES ? kvs_schema_get (schema, record->type) : NULL;

      if (format &&
          !kvs_explanation_add_event (explanation, format, record->data, record->size, error))
        return NULL;
    }
  return g_steal_pointer (&explanation);
}

static int
compare_handlers (gconstpointer a, gconstpointer b)
{
  const KvsGroup *left = *(KvsGroup *const *) a, *right = *(KvsGroup *const *) b;

  return (left->total < right->total) - (left->total > right->total);
}

static KvsStatistics *
find_handlers (KvsTrace *trace, KvsSpanRef ref, KvsJob *job)
{
  const KvsSpan span = kvs_trace_get_span (trace, ref);
  g_autoptr (KvsQuery) query = kvs_query_new (trace);
  KvsStatistics *handlers;

  query->kind = KVS_KIND_HANDLERS;
  query->from = span.start;
  query->to = span.end;
  kvs_query_list_add (&query->owners, (gint32) ref.owner);
  handlers = kvs_query_statistics (query, NULL, KVS_PERCENTILES_PENDING, job, NULL);
  if (handlers)
    g_ptr_array_sort (handlers->groups, compare_handlers);
  return handlers;
}

static int
compare_preemptors (gconstpointer a, gconstpointer b)
{
  const KvsPreemptor *left = a, *right = b;
  const guint64 left_time = left->total + left->wakeup, right_time = right->total + right->wakeup;

  return (left_time < right_time) - (left_time > right_time);
}

KvsCauses *
kvs_causes_find (KvsTrace *trace, KvsSpanRef span, KvsJob *job)
{
  g_autoptr (KvsQuery) query = kvs_query_for_span (trace, span);
  const KvsSpan times = kvs_trace_get_span (trace, span);
  const gboolean lies_in_exit = !(kvs_trace_get_kind (trace, span.kind)->flags &
                                  (KVS_KIND_HAS_SENDERS | KVS_KIND_NEEDS_GUEST));
  KvsCauses *causes = g_new0 (KvsCauses, 1);
  KvsSpanRef exit;

  if (kvs_trace_get_info (trace)->arch && lies_in_exit &&
      kvs_trace_find_holder (trace, span, &exit))
    causes->fields = explain_exit (trace, exit, job, &causes->fields_error);
  if (span.kind != KVS_KIND_HANDLERS)
    causes->handlers = find_handlers (trace, span, job);
  causes->preemptors =
      lies_in_exit ? kvs_query_preemptors (query, job, NULL)
                   : kvs_trace_list_preemptors (trace, span.owner,
                                                (KvsRange){ .from = times.start, .to = times.end });
  if (causes->preemptors)
    g_array_sort (causes->preemptors, compare_preemptors);
  return causes;
}

void
kvs_causes_free (KvsCauses *causes)
{
  g_clear_pointer (&causes->fields, kvs_explanation_free);
  g_clear_error (&causes->fields_error);
  g_clear_pointer (&causes->handlers, kvs_statistics_free);
  g_clear_pointer (&causes->preemptors, g_array_unref);
  g_free (causes);
}
