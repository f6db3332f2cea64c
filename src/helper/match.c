/* Tests records against libtraceevent's filters. */

#include "helper/formats.h"
#include "helper/modes.h"
#include "helper/parent.h"
#include "helper/records.h"

/* Each type has its own expression, and made-up formats share an id, so each has its own handle. */
typedef struct
{
  struct tep_event *event;         /* NULL where the format is broken */
  struct tep_event_filter *filter; /* NULL where the expression is refused */
} Filter;

typedef struct
{
  const char *const *arguments;
  GHashTable *filters; /* type → Filter */
} Server;

static Filter *
request_filter (const Server *server, guint32 type)
{
  g_autoptr (GString) answer = kvs_parent_request (KVS_PRINT_NEED_FILTER, type);
  g_autofree char *rule = g_strconcat (".*:", answer->str, NULL);
  const gsize skipped = MIN (strlen (answer->str) + 1, answer->len);
  struct tep_handle *tep = kvs_tep_new (server->arguments);
  Filter *filter = g_new0 (Filter, 1);

  /* A print format that fails to parse still leaves an event with its fields. */
  tep_parse_event (tep, answer->str + skipped, answer->len - skipped, "any");
  filter->event = tep_get_first_event (tep);
  if (strstr (rule, "COMM"))
    {
      g_autoptr (GString) tasks = kvs_parent_request (KVS_PRINT_NEED_TASKS, 0);

      tep_parse_saved_cmdlines (tep, tasks->str);
    }
  filter->filter = tep_filter_alloc (tep);
  if (filter->filter && tep_filter_add_filter_str (filter->filter, rule) != 0)
    g_clear_pointer (&filter->filter, tep_filter_free);
  return filter;
}

/* The filters read the location of a string in our byte order, whatever the recording's is. */
static void
convert_locations (const struct tep_event *event, const struct tep_record *record)
{
  for (struct tep_format_field *field = event->format.fields; field; field = field->next)
    if (field->flags & TEP_FIELD_IS_DYNAMIC && field->size == sizeof (guint32))
      {
        guint8 *place = (guint8 *) record->data + field->offset;
        const guint32 location = tep_read_number (event->tep, place, sizeof location);

        memcpy (place, &location, sizeof location);
      }
}

static KvsVerdict
test_record (const Server *server, const KvsPrintHeader *header, const guint8 *data)
{
  Filter *filter = g_hash_table_lookup (server->filters, GUINT_TO_POINTER (header->type));
  struct tep_record record;
  enum tep_errno result;

  if (!filter)
    {
      filter = request_filter (server, header->type);
      g_hash_table_insert (server->filters, GUINT_TO_POINTER (header->type), filter);
    }
  if (!filter->event || !kvs_tep_record_set (&record, filter->event, header, data))
    return KVS_VERDICT_MISS;
  if (!filter->filter)
    return KVS_VERDICT_FAILED;
  convert_locations (filter->event, &record);
  record.cpu = header->cpu;
  result = tep_filter_match (filter->filter, &record);
  if (result == TEP_ERRNO__FILTER_MATCH)
    return KVS_VERDICT_MATCH;
  return result == TEP_ERRNO__FILTER_MISS ? KVS_VERDICT_MISS : KVS_VERDICT_FAILED;
}

static void
test_batch (const Server *server, GVariant *batch)
{
  g_autoptr (GString) verdicts = g_string_new (NULL);
  const guint8 *next = g_variant_get_data (batch);
  const guint8 *end = next + g_variant_get_size (batch);

  while (next < end)
    {
      KvsPrintHeader header;

      kvs_parent_set_position (verdicts->len);
      memcpy (&header, next, sizeof header);
      g_string_append_c (verdicts, (char) test_record (server, &header, next + sizeof header));
      next += sizeof header + header.size;
    }
  kvs_parent_send (KVS_PRINT_VERDICTS, 0, verdicts->str, verdicts->len);
}

int
kvs_serve_matching (const char *const *arguments)
{
  g_autoptr (GHashTable) filters = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  const Server server = { .arguments = arguments, .filters = filters };

  if (!arguments[0] || !arguments[1])
    return EXIT_FAILURE;
  kvs_silence_libraries ();
  kvs_parent_watch ();
  kvs_parent_send (KVS_PRINT_READY, 0, "", 0);
  for (GVariant *batch; (batch = kvs_parent_receive ()); g_variant_unref (batch))
    test_batch (&server, batch);
  return EXIT_SUCCESS;
}
