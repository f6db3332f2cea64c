#include "analyses/events/where.h"

#include "analyses/events/expression.h"
#include "analyses/events/fields.h"
#include "analyses/events/print-process.h"
#include "base/append.h"
#include "base/error.h"
#include "input/print-protocol.h"

#include <glib/gi18n.h>

#define TIMEOUT_MS 10000
/* The type that a child gets is the format's id, with the record's absent fields above it. */
#define ABSENT_SHIFT 16
G_STATIC_ASSERT (KVS_MAX_EVENT_TYPES == 1 << ABSENT_SHIFT);

/* Every trace has its own formats, and so its own children. */
typedef struct
{
  const KvsExpression *expression;
  KvsPrintSetup setup;
  GPtrArray *events; /* KvsEventFields by format id; NULL for an event that cannot match */
  GAsyncQueue *idle; /* KvsPrintProcess */
} Source;

struct _KvsWhere
{
  KvsExpression *expression;
  Source *sources;
  guint n_sources;
};

static const KvsComparison *
get_comparison (const KvsExpression *expression, guint index)
{
  return &g_array_index (expression->comparisons, KvsComparison, index);
}

static gboolean
suits (const KvsComparison *comparison, const KvsEventFields *event, guint16 absent)
{
  return kvs_event_fields_get_kind (event, absent, comparison->field) ==
         (comparison->is_text ? KVS_FIELD_TEXT : KVS_FIELD_NUMBER);
}

/* Without this rule, "!(port == 1)" would match all that has no port. */
static gboolean
may_match (const KvsExpression *expression, const KvsEventFields *event, guint16 absent)
{
  for (guint i = 0; i < expression->comparisons->len; i++)
    if (suits (get_comparison (expression, i), event, absent))
      return TRUE;
  return FALSE;
}

static void
append_filter (guint32 type, GString *out, gpointer user_data)
{
  const Source *source = user_data;
  const guint id = type % KVS_MAX_EVENT_TYPES, n_comparisons = source->expression->comparisons->len;
  const KvsEventFields *event = id < source->events->len ? source->events->pdata[id] : NULL;
  g_autofree gboolean *applies = g_new (gboolean, n_comparisons);

  if (!event)
    return;
  for (guint i = 0; i < n_comparisons; i++)
    applies[i] = suits (get_comparison (source->expression, i), event, type >> ABSENT_SHIFT);
  kvs_expression_append (source->expression, applies, out);
  g_string_append_c (out, '\0');
  kvs_event_fields_append_format (event, out);
}

static void
free_event (gpointer event)
{
  if (event)
    kvs_event_fields_free (event);
}

static gboolean
source_init (Source *source, const KvsExpression *expression, KvsTrace *trace, GError **error)
{
  static char *no_plugins[] = { NULL };
  const KvsRecording *recording = kvs_trace_get_recording (trace);

  *source = (Source){ .expression = expression,
                      .setup = { .trace = trace,
                                 .plugins = no_plugins,
                                 .timeout_ms = TIMEOUT_MS,
                                 .append_filter = append_filter,
                                 .user_data = source },
                      .events = g_ptr_array_new_with_free_func (free_event),
                      .idle = g_async_queue_new_full ((GDestroyNotify) kvs_print_process_free) };
  g_ptr_array_set_size (source->events, (int) recording->schema->by_id->len);
  for (guint id = 0; id < source->events->len; id++)
    {
      const KvsFormat *format = kvs_schema_get (recording->schema, id);

      if (!kvs_recording_has_event (recording, format))
        continue;
      source->events->pdata[id] = kvs_event_fields_new (recording, format, error);
      if (!source->events->pdata[id])
        return FALSE;
    }
  return TRUE;
}

/* The events of all traces. */
static GPtrArray *
list_events (const KvsWhere *where)
{
  GPtrArray *events = g_ptr_array_new ();

  for (const Source *source = where->sources; source < where->sources + where->n_sources; source++)
    for (guint id = 0; id < source->events->len; id++)
      if (source->events->pdata[id])
        g_ptr_array_add (events, source->events->pdata[id]);
  return events;
}

static gboolean
append_name (gpointer name, gpointer unused, gpointer out)
{
  g_string_append_printf (out, ", %s", (const char *) name);
  return FALSE;
}

static gboolean
fail_unknown_field (const GPtrArray *events, const char *name, GError **error)
{
  g_autoptr (GTree) names = g_tree_new ((GCompareFunc) strcmp);
  g_autoptr (GString) list = g_string_new ("COMM, CPU, common_pid");

  for (guint i = 0; i < events->len; i++)
    {
      const KvsEventFields *event = events->pdata[i];

      if (event->recording->event_counts[event->format->id] == 0)
        continue;
      for (guint j = 0; j < event->fields->len; j++)
        {
          char *field = g_array_index (event->fields, KvsField, j).name;

          if (kvs_event_fields_get_kind (event, 0, field) != KVS_FIELD_MISSING)
            g_tree_insert (names, field, NULL);
        }
    }
  g_tree_foreach (names, append_name, list);
  return kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("No event has a field named “%s”. The fields are: %s"), name, list->str);
}

static gboolean
check_comparison (const KvsComparison *comparison, const GPtrArray *events, GError **error)
{
  gboolean is_known = FALSE;

  for (guint i = 0; i < events->len; i++)
    {
      if (suits (comparison, events->pdata[i], 0))
        return TRUE;
      is_known |=
          kvs_event_fields_get_kind (events->pdata[i], 0, comparison->field) != KVS_FIELD_MISSING;
    }
  if (!is_known)
    return fail_unknown_field (events, comparison->field, error);
  return kvs_fail (error, KVS_ERROR_USAGE,
                   comparison->is_text
                       ? _ ("The field “%s” is a number. Compare it with a number, or search the "
                            "events’ text for a name.")
                       : _ ("The field “%s” is not a number. Compare it with text in quotes."),
                   comparison->field);
}

static void
drop_unmatchable_events (Source *source)
{
  for (guint id = 0; id < source->events->len; id++)
    if (source->events->pdata[id] && !may_match (source->expression, source->events->pdata[id], 0))
      g_clear_pointer (&source->events->pdata[id], free_event);
}

KvsWhere *
kvs_where_new (const KvsWorkspace *workspace, const char *text, GError **error)
{
  g_autoptr (KvsWhere) where = g_new0 (KvsWhere, 1);
  g_autoptr (GPtrArray) events = NULL;

  where->expression = kvs_expression_parse (text, error);
  if (!where->expression)
    return NULL;
  where->sources = g_new0 (Source, kvs_workspace_count_traces (workspace));
  for (guint i = 0; i < kvs_workspace_count_traces (workspace); i++)
    if (!source_init (&where->sources[where->n_sources++], where->expression,
                      kvs_workspace_get_trace (workspace, i), error))
      return NULL;
  events = list_events (where);
  for (guint i = 0; i < where->expression->comparisons->len; i++)
    if (!check_comparison (get_comparison (where->expression, i), events, error))
      return NULL;
  for (guint i = 0; i < where->n_sources; i++)
    drop_unmatchable_events (&where->sources[i]);
  return g_steal_pointer (&where);
}

void
kvs_where_free (KvsWhere *where)
{
  for (guint i = 0; i < where->n_sources; i++)
    {
      g_async_queue_unref (where->sources[i].idle);
      g_ptr_array_unref (where->sources[i].events);
    }
  g_free (where->sources);
  g_clear_pointer (&where->expression, kvs_expression_free);
  g_free (where);
}

/* Returns FALSE, and leaves @batch alone, if the record cannot match. */
static gboolean
pack_record (const Source *source, const KvsRecord *record, GString *batch)
{
  const KvsEventFields *event =
      record->type < source->events->len ? source->events->pdata[record->type] : NULL;
  const guint16 absent = event ? kvs_event_fields_find_absent (event, record) : 0;
  const gsize start = batch->len;
  KvsPrintHeader header = { .type = record->type | (guint32) absent << ABSENT_SHIFT,
                            .cpu = record->cpu };

  if (!event || (absent && !may_match (source->expression, event, absent)))
    return FALSE;
  kvs_append_room (batch, sizeof header);
  kvs_event_fields_append_record (event, record, batch);
  header.size = batch->len - start - sizeof header;
  memcpy (batch->str + start, &header, sizeof header);
  return TRUE;
}

static gboolean
fail_on_record (const Source *source, const KvsRecord *record, GError **error)
{
  const KvsEventFields *event = source->events->pdata[record->type];

  return kvs_fail (error, KVS_ERROR_FAILED,
                   _ ("libtraceevent cannot apply the expression to %s events. They or their "
                      "format may be damaged."),
                   event->format->name);
}

gboolean
kvs_where_test (KvsWhere *where, const KvsRecord *records, guint n_records, gboolean *matches,
                KvsJob *job, GError **error)
{
  const Source *source = &where->sources[n_records > 0 ? records[0].source : 0];
  g_autofree guint *sent = g_new (guint, n_records);
  g_autoptr (GString) batch = g_string_new (NULL);
  g_autoptr (KvsPrintProcess) process = NULL;
  g_autoptr (GBytes) reply = NULL;
  const guint8 *verdicts;
  guint n_sent = 0;

  for (guint i = 0; i < n_records; i++)
    {
      matches[i] = FALSE;
      if (pack_record (source, &records[i], batch))
        sent[n_sent++] = i;
    }
  if (n_sent == 0)
    return TRUE;

  process = g_async_queue_try_pop (source->idle);
  if (!process)
    process = kvs_print_process_start (&source->setup, job, error);
  if (!process)
    return FALSE;
  if (kvs_print_process_run (process, batch, &reply, job) != KVS_PRINT_DONE ||
      g_bytes_get_size (reply) != n_sent)
    {
      const guint32 position = kvs_print_process_get_position (process);

      return kvs_job_check (job, error) &&
             fail_on_record (source, &records[sent[MIN (position, n_sent - 1)]], error);
    }
  g_async_queue_push_front (source->idle, g_steal_pointer (&process));

  verdicts = g_bytes_get_data (reply, NULL);
  for (guint i = 0; i < n_sent; i++)
    {
      if (verdicts[i] == KVS_VERDICT_FAILED)
        return fail_on_record (source, &records[sent[i]], error);
      matches[sent[i]] = verdicts[i] == KVS_VERDICT_MATCH;
    }
  return TRUE;
}
