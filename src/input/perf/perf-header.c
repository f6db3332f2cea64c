/* Reads the attrs and features of a perf.data, which pipe mode sends as records. The layout is that
 * of Linux's tools/perf/Documentation/perf.data-file-format.txt. */

#include "base/error.h"
#include "base/limits.h"
#include "input/perf/perf-private.h"

#include <glib/gi18n.h>

#define PIPE_HEADER_SIZE 16
#define FEATURE_BITS_OFFSET 72
#define SECTION_SIZE 16
#define MAX_ATTR_SIZE 4096
#define MAX_IDS (1 << 24)
#define ATTR_FREQ 10
#define ATTR_SAMPLE_ID_ALL 18

static gboolean
fail_header (GError **error)
{
  return kvs_fail (
      error, KVS_ERROR_UNREADABLE,
      _ ("The perf.data is truncated or damaged in its header, so no event can be read."));
}

static KvsFileCursor
walk_at (const KvsPerf *self, guint64 offset)
{
  return (KvsFileCursor){ .source = self->base.source,
                          .offset = offset,
                          .big_endian = self->big_endian };
}

static KvsExtent
read_extent (KvsFileCursor *file_cursor)
{
  guint64 offset = kvs_file_cursor_u64 (file_cursor);

  return (KvsExtent){ .offset = offset, .size = kvs_file_cursor_u64 (file_cursor) };
}

static guint8
place (KvsPerfEvent *event, guint64 sample_bit)
{
  guint8 offset = event->fixed_size;

  if (!(event->attr.sample_type & sample_bit))
    return 0;
  event->fixed_size += sizeof (guint64);
  return offset;
}

#define ATTR_U64(bytes, member)                                                                    \
  kvs_load64 ((bytes) + offsetof (struct perf_event_attr, member), self->big_endian)

/* The bit fields follow read_format, and a big-endian compiler fills them from the top. */
static gboolean
get_attr_flag (const KvsPerf *self, const guint8 *attr, guint bit)
{
  guint64 flags = ATTR_U64 (attr + sizeof (guint64), read_format);

  return ((flags >> (self->big_endian ? 63 - bit : bit)) & 1) != 0;
}

/* An attr may be shorter or longer than ours. @ids holds its sample ids. */
static gboolean
add_event (KvsPerf *self, const guint8 *data, gsize size, KvsCursor ids, GError **error)
{
  guint8 bytes[sizeof (struct perf_event_attr)] = { 0 };
  KvsPerfEvent event = { .fixed_size = KVS_PERF_HEADER_SIZE };
  guint identifier_at, id_at;

  if (self->events->len == KVS_MAX_EVENT_TYPES ||
      self->ids->len + ids.left / sizeof (guint64) > MAX_IDS)
    return fail_header (error);
  memcpy (bytes, data, MIN (size, sizeof bytes));
  event.attr.type = kvs_load32 (bytes, self->big_endian);
  event.attr.config = ATTR_U64 (bytes, config);
  event.attr.sample_type = ATTR_U64 (bytes, sample_type);
  event.period = ATTR_U64 (bytes, sample_period);
  event.read_format = ATTR_U64 (bytes, read_format);
  event.branch_sample_type = ATTR_U64 (bytes, branch_sample_type);
  event.user_registers = ATTR_U64 (bytes, sample_regs_user);
  event.interrupt_registers = ATTR_U64 (bytes, sample_regs_intr);
  event.has_frequency = get_attr_flag (self, bytes, ATTR_FREQ);
  event.has_trailer = get_attr_flag (self, bytes, ATTR_SAMPLE_ID_ALL);

  identifier_at = place (&event, PERF_SAMPLE_IDENTIFIER);
  event.ip_at = place (&event, PERF_SAMPLE_IP);
  event.tid_at = place (&event, PERF_SAMPLE_TID);
  event.time_at = place (&event, PERF_SAMPLE_TIME);
  event.address_at = place (&event, PERF_SAMPLE_ADDR);
  id_at = place (&event, PERF_SAMPLE_ID);
  place (&event, PERF_SAMPLE_STREAM_ID);
  event.cpu_at = place (&event, PERF_SAMPLE_CPU);
  event.period_at = place (&event, PERF_SAMPLE_PERIOD);
  if (self->events->len == 0)
    self->id_at = identifier_at ? identifier_at : id_at;

  while (ids.left >= sizeof (guint64))
    {
      KvsPerfId id = { .id = kvs_cursor_u64 (&ids), .event = self->events->len };

      g_array_append_val (self->ids, id);
    }
  g_array_append_val (self->events, event);
  return TRUE;
}

static gboolean
read_attrs (KvsPerf *self, KvsExtent attrs, guint64 entry_size, GError **error)
{
  KvsFileCursor file_cursor = walk_at (self, attrs.offset);

  if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || entry_size > MAX_ATTR_SIZE)
    return fail_header (error);
  for (guint64 i = 0; i < attrs.size / entry_size; i++)
    {
      g_autoptr (GBytes) attr = kvs_file_cursor_bytes (&file_cursor, entry_size - SECTION_SIZE);
      g_autoptr (GBytes) ids = kvs_extent_load (self->base.source, read_extent (&file_cursor));

      if (!attr || !ids || file_cursor.overrun)
        return fail_header (error);
      if (!add_event (self, g_bytes_get_data (attr, NULL), g_bytes_get_size (attr),
                      kvs_cursor_for_bytes (ids, self->big_endian), error))
        return FALSE;
    }
  return TRUE;
}

/* Returns whether all of them lie within the file. */
static gboolean
read_feature_table (KvsPerf *self, guint64 offset)
{
  KvsFileCursor bits = walk_at (self, FEATURE_BITS_OFFSET), table = walk_at (self, offset);
  guint64 file_size = self->base.source->size;
  guint64 words[KVS_N_FEATURES / 64];
  gboolean is_whole = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    words[i] = kvs_file_cursor_u64 (&bits);
  /* The bitmap is of longs. Bits 1 to 7 are never all clear, so they show a 32-bit writer. */
  if (self->big_endian && !(words[0] & 0xfe))
    for (guint i = 0; i < G_N_ELEMENTS (words); i++)
      words[i] = words[i] << 32 | words[i] >> 32;

  for (guint feature = 0; feature < KVS_N_FEATURES; feature++)
    {
      KvsExtent extent;

      if (!((words[feature / 64] >> feature % 64) & 1))
        continue;
      extent = read_extent (&table);
      if (table.overrun || extent.offset < table.offset || extent.offset > file_size)
        is_whole = FALSE;
      else
        {
          is_whole &= extent.size <= file_size - extent.offset;
          self->features[feature] =
              (KvsExtent){ .offset = extent.offset,
                           .size = MIN (extent.size, file_size - extent.offset) };
        }
    }
  return is_whole;
}

/* perf writes the size of the data last of all. Without it, the records end where they stop making
 * sense; if the features were written, they are there. */
static void
find_end_of_data (KvsPerf *self, KvsPerfStream *data)
{
  g_autofree KvsPerfIter *iter = kvs_perf_iter_new (self, data);

  while (kvs_perf_iter_next (iter))
    continue;
  if (iter->offset < data->end && read_feature_table (self, iter->offset))
    data->end = iter->offset;
  else
    memset (self->features, 0, sizeof self->features);
  self->is_cut = TRUE;
  kvs_notes_add (
      self->base.recording->notes, KVS_NOTE_DAMAGE,
      N_ ("perf was killed before it finished this file. The end of the recording is missing."));
}

static gboolean
read_file_header (KvsPerf *self, KvsFileCursor *file_cursor, KvsPerfStream *data, GError **error)
{
  guint64 file_size = self->base.source->size;
  guint64 attr_entry_size = kvs_file_cursor_u64 (file_cursor);
  KvsExtent attrs = read_extent (file_cursor);
  KvsExtent records = read_extent (file_cursor);
  KvsFileCursor first_record = walk_at (self, records.offset);

  if (file_cursor->overrun || records.offset > file_size || records.offset < file_cursor->offset)
    return fail_header (error);
  if (!read_attrs (self, attrs, attr_entry_size, error))
    return FALSE;

  *data = (KvsPerfStream){ .source = self->base.source, .start = records.offset, .end = file_size };
  if (records.size > file_size - records.offset)
    {
      self->base.missing_bytes = records.size - (file_size - records.offset);
      self->is_cut = TRUE;
      return TRUE;
    }
  /* A finished file with no records has the feature table here, whose first word is an offset. */
  if (records.size == 0 &&
      (kvs_file_cursor_u64 (&first_record) > file_size || first_record.overrun))
    {
      find_end_of_data (self, data);
      return TRUE;
    }
  data->end = records.offset + records.size;
  if (!read_feature_table (self, data->end))
    kvs_notes_add (self->base.recording->notes, KVS_NOTE_DAMAGE,
                   N_ ("The file is truncated or damaged after its events: some facts about the "
                       "host are missing."));
  return TRUE;
}

static gboolean
read_pipe_attr (KvsPerf *self, KvsCursor body, GError **error)
{
  guint32 size =
      body.left >= PERF_ATTR_SIZE_VER0
          ? kvs_load32 (body.at + offsetof (struct perf_event_attr, size), self->big_endian)
          : 0;
  const guint8 *attr;

  size = MAX (size, PERF_ATTR_SIZE_VER0);
  attr = kvs_cursor_take (&body, size);
  return attr ? add_event (self, attr, size, body, error) : fail_header (error);
}

static gboolean
read_pipe_header (KvsPerf *self, KvsPerfStream *data, GError **error)
{
  g_autofree KvsPerfIter *iter = NULL;

  self->is_pipe = TRUE;
  *data = (KvsPerfStream){ .source = self->base.source,
                           .start = PIPE_HEADER_SIZE,
                           .end = self->base.source->size };
  iter = kvs_perf_iter_new (self, data);
  while (kvs_perf_iter_next (iter) && iter->header.type != PERF_RECORD_SAMPLE &&
         iter->header.type != KVS_PERF_COMPRESSED && iter->header.type != KVS_PERF_COMPRESSED2)
    {
      KvsCursor body = kvs_perf_iter_get_body (iter);
      guint64 end = iter->offset + iter->header.size;

      if (iter->header.type == KVS_PERF_ATTR && !read_pipe_attr (self, body, error))
        return FALSE;
      if (iter->header.type == KVS_PERF_TRACING_DATA)
        self->features[KVS_FEATURE_TRACING_DATA] =
            (KvsExtent){ .offset = end, .size = iter->next_offset - end };
      if (iter->header.type == KVS_PERF_FEATURE)
        {
          guint64 feature = kvs_cursor_u64 (&body);

          if (feature < KVS_N_FEATURES && feature != KVS_FEATURE_TRACING_DATA)
            self->features[feature] = (KvsExtent){ .offset = end - body.left, .size = body.left };
        }
    }
  return TRUE;
}

static char *
take_string (KvsCursor *cursor)
{
  guint32 size = kvs_cursor_u32 (cursor);
  const guint8 *text = kvs_cursor_take (cursor, size);

  return text ? g_strndup ((const char *) text, size) : NULL;
}

static char *
load_string_feature (const KvsPerf *self, guint feature)
{
  g_autoptr (GBytes) bytes = kvs_perf_load_feature (&self->base, feature);
  KvsCursor cursor = bytes ? kvs_cursor_for_bytes (bytes, self->big_endian) : (KvsCursor){ 0 };

  return take_string (&cursor);
}

static void
read_event_names (KvsPerf *self)
{
  g_autoptr (GBytes) bytes = kvs_perf_load_feature (&self->base, KVS_FEATURE_EVENT_DESC);
  KvsCursor cursor = bytes ? kvs_cursor_for_bytes (bytes, self->big_endian) : (KvsCursor){ 0 };
  guint32 count = kvs_cursor_u32 (&cursor);
  guint32 attr_size = kvs_cursor_u32 (&cursor);

  for (guint i = 0; i < MIN (count, self->events->len) && kvs_cursor_take (&cursor, attr_size); i++)
    {
      guint64 n_ids = kvs_cursor_u32 (&cursor);

      g_array_index (self->events, KvsPerfEvent, i).attr.name = take_string (&cursor);
      kvs_cursor_take (&cursor, n_ids * sizeof (guint64));
    }
}

static gboolean
read_formats (KvsPerf *self, GError **error)
{
  KvsRecording *recording = self->base.recording;
  KvsFileCursor file_cursor = walk_at (self, self->features[KVS_FEATURE_TRACING_DATA].offset);
  gboolean has_tracepoints = FALSE, has_others = FALSE;

  if (file_cursor.offset > 0 && kvs_tracing_read_start (&file_cursor, &self->tracing, recording) &&
      kvs_tracing_read_sequence (&file_cursor, &self->tracing, recording) &&
      !g_str_equal (self->tracing.version, "0.5"))
    kvs_tracing_read_task_names (&file_cursor, recording);
  recording->schema->big_endian = self->big_endian;
  recording->has_all_formats = FALSE;

  for (guint i = 0; i < self->events->len; i++)
    {
      const KvsPerfAttr *attr = &g_array_index (self->events, KvsPerfEvent, i).attr;
      const guint64 needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME;
      const KvsFormat *format = kvs_schema_get (recording->schema, MIN (attr->config, G_MAXUINT));

      has_tracepoints |= attr->type == PERF_TYPE_TRACEPOINT;
      has_others |= attr->type != PERF_TYPE_TRACEPOINT &&
                    (attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_DUMMY);
      if (attr->type == PERF_TYPE_TRACEPOINT && format && (attr->sample_type & needed) != needed)
        return kvs_fail (
            error, KVS_ERROR_UNREADABLE,
            _ ("Its %s samples lack their time or their fields. Record with “perf record -R -T”."),
            format->name);
    }
  if (!has_tracepoints || has_others || recording->schema->formats->len > 0)
    return TRUE;
  if (self->is_cut)
    return kvs_fail (
        error, KVS_ERROR_UNREADABLE,
        _ ("The perf.data is truncated, or perf was killed before it finished. perf writes the "
           "event formats last, and without them no event can be read. Record again and stop perf "
           "with Ctrl+C, or record with “-o -”, which writes them first."));
  return kvs_fail (error, KVS_ERROR_UNREADABLE,
                   _ ("The perf.data is truncated or damaged where its event formats should be, so "
                      "no event can be read."));
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  const KvsPerfId *left = a, *right = b;

  return (left->id > right->id) - (left->id < right->id);
}

gboolean
kvs_perf_read_header (KvsPerf *self, KvsPerfStream *data, GError **error)
{
  KvsRecording *recording = self->base.recording;
  KvsFileCursor file_cursor = walk_at (self, 0), cpus;
  char magic[8];

  kvs_file_cursor_read (&file_cursor, magic, sizeof magic);
  if (memcmp (magic, "PERFFILE", sizeof magic) == 0)
    return kvs_fail (
        error, KVS_ERROR_UNREADABLE,
        _ ("This perf.data was written before Linux 3.4. Turn it into text with “perf script”."));
  file_cursor.big_endian = self->big_endian = magic[0] == '2';
  if (!(kvs_file_cursor_u64 (&file_cursor) == PIPE_HEADER_SIZE
            ? read_pipe_header (self, data, error)
            : read_file_header (self, &file_cursor, data, error)))
    return FALSE;
  if (self->events->len == 0)
    return fail_header (error);
  g_array_sort (self->ids, compare_ids);

  recording->kernel = load_string_feature (self, KVS_FEATURE_OSRELEASE);
  recording->machine = load_string_feature (self, KVS_FEATURE_ARCH);
  cpus = walk_at (self, self->features[KVS_FEATURE_NRCPUS].offset);
  recording->n_cpus = cpus.offset ? kvs_file_cursor_u32 (&cpus) : 0;
  if (recording->n_cpus > KVS_MAX_CPUS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more CPUs than the limit of %d."),
                     KVS_MAX_CPUS);
  read_event_names (self);
  return read_formats (self, error);
}
