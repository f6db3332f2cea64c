#include "input/cutter.h"

#include "base/error.h"
#include "input/decompress.h"
#include "input/perf/perf-private.h"

#include <glib/gi18n.h>

#define PIPE_HEADER_SIZE 16

typedef enum
{
  AT_START,
  IN_TEXT,
  IN_PERF_HEADER,
  IN_PERF_RECORDS,
} Stage;

struct _KvsCutter
{
  GByteArray *bytes;
  gsize position; /* The bytes before it have been handed out. */
  gsize header_size;
  GBytes *header;
  Stage stage;
  gboolean big_endian;
  gboolean has_ended;
};

KvsCutter *
kvs_cutter_new (void)
{
  KvsCutter *cutter = g_new0 (KvsCutter, 1);

  cutter->bytes = g_byte_array_new ();
  return cutter;
}

void
kvs_cutter_free (KvsCutter *cutter)
{
  g_byte_array_unref (cutter->bytes);
  g_bytes_unref (cutter->header);
  g_free (cutter);
}

void
kvs_cutter_add (KvsCutter *cutter, const void *data, gsize size)
{
  g_byte_array_remove_range (cutter->bytes, 0, cutter->position);
  g_byte_array_append (cutter->bytes, data, size);
  cutter->position = 0;
}

void
kvs_cutter_end (KvsCutter *cutter)
{
  cutter->has_ended = TRUE;
}

GBytes *
kvs_cutter_get_header (const KvsCutter *cutter)
{
  return cutter->header;
}

gsize
kvs_cutter_count_rest (const KvsCutter *cutter)
{
  return cutter->bytes->len - cutter->position;
}

static gboolean
fail_not_a_stream (GError **error)
{
  return kvs_fail (error, KVS_ERROR_UNREADABLE,
                   _ ("It cannot be read as it arrives. Only text and what “kvmscope-cli record -o "
                      "-” or “perf record -o -” write can, without compression. Save it to a file, "
                      "and open that."));
}

static gboolean
choose_format (KvsCutter *cutter, GError **error)
{
  const guint8 *head = cutter->bytes->data;
  const gsize size = cutter->bytes->len;

  if (size == 0 && cutter->has_ended)
    return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("It ended before anything arrived."));
  if (size < PIPE_HEADER_SIZE)
    {
      cutter->stage = cutter->has_ended ? IN_TEXT : AT_START;
      return TRUE;
    }
  if (memcmp (head, KVS_TRACING_MAGIC, KVS_TRACING_MAGIC_SIZE) == 0 ||
      kvs_detect_compression (head, size))
    return fail_not_a_stream (error);
  cutter->stage = kvs_perf_has_magic (head) ? IN_PERF_HEADER : IN_TEXT;
  cutter->big_endian = head[0] == '2';
  cutter->header_size = PIPE_HEADER_SIZE;
  return cutter->stage == IN_TEXT ||
         kvs_load64 (head + sizeof (guint64), cutter->big_endian) == PIPE_HEADER_SIZE ||
         fail_not_a_stream (error);
}

/* The size of the record at @offset with all that belongs to it, or 0 if it is not whole yet. */
static inline gboolean
measure_record (const KvsCutter *cutter, gsize offset, guint32 *type, gsize *size, GError **error)
{
  const guint8 *record = cutter->bytes->data + offset;
  const gsize room = cutter->bytes->len - offset;
  KvsPerfHeader header;
  gsize whole;

  *size = 0;
  if (room < KVS_PERF_HEADER_SIZE)
    return TRUE;
  header = kvs_perf_load_header (record, cutter->big_endian);
  *type = header.type;
  whole = header.size;
  if (G_UNLIKELY (header.size < KVS_PERF_HEADER_SIZE || header.type - 1 >= G_MAXUINT8))
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("The stream is damaged. Does another program write to the same pipe?"));
  if (G_UNLIKELY (header.type == KVS_PERF_COMPRESSED || header.type == KVS_PERF_COMPRESSED2 ||
                  header.type == KVS_PERF_AUXTRACE))
    return fail_not_a_stream (error);
  if (G_UNLIKELY (header.type == KVS_PERF_TRACING_DATA) && whole <= room &&
      whole >= KVS_PERF_HEADER_SIZE + sizeof (guint32))
    {
      if (cutter->stage != IN_PERF_HEADER)
        return fail_not_a_stream (error);
      whole += kvs_load32 (record + KVS_PERF_HEADER_SIZE, cutter->big_endian);
    }
  *size = whole <= room ? whole : 0;
  return TRUE;
}

static gboolean
cut_header (KvsCutter *cutter, GError **error)
{
  guint32 type = 0;
  gsize size;

  for (;; cutter->header_size += size)
    {
      if (!measure_record (cutter, cutter->header_size, &type, &size, error))
        return FALSE;
      if (size == 0 || type == PERF_RECORD_SAMPLE)
        break;
    }
  if (size == 0 && cutter->has_ended)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("It ended before its first event."));
  if (size == 0)
    return cutter->bytes->len < KVS_MAX_SECTION_SIZE ||
           kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has no event within the limit of %d MiB."),
                     KVS_MAX_SECTION_SIZE >> 20);
  cutter->header = g_bytes_new (cutter->bytes->data, cutter->header_size);
  cutter->position = cutter->header_size;
  cutter->stage = IN_PERF_RECORDS;
  return TRUE;
}

static gboolean
cut_records (const KvsCutter *cutter, KvsPiece *piece, GError **error)
{
  while (piece->size < KVS_SEGMENT_SIZE && !piece->ends_round)
    {
      guint32 type = 0;
      gsize size;

      /* What lies before damage is still of use, and the next call meets the damage again. */
      if (!measure_record (cutter, cutter->position + piece->size, &type, &size,
                           piece->size ? NULL : error))
        return piece->size > 0;
      if (size == 0)
        break;
      piece->size += size;
      piece->ends_round = type == KVS_PERF_FINISHED_ROUND;
    }
  return TRUE;
}

static gboolean
cut_lines (const KvsCutter *cutter, KvsPiece *piece, GError **error)
{
  const gsize size = MIN (kvs_cutter_count_rest (cutter), KVS_SEGMENT_SIZE);
  const guint8 *newline = memrchr (piece->data, '\n', size);

  piece->size = newline ? newline + 1 - piece->data : 0;
  return newline || size < KVS_SEGMENT_SIZE ||
         kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has a line beyond the limit of %d KiB."),
                   KVS_SEGMENT_SIZE >> 10);
}

gboolean
kvs_cutter_next (KvsCutter *cutter, KvsPiece *piece, GError **error)
{
  *piece = (KvsPiece){ .size = 0 };
  if ((cutter->stage == AT_START && !choose_format (cutter, error)) ||
      (cutter->stage == IN_PERF_HEADER && !cut_header (cutter, error)))
    return FALSE;
  if (cutter->stage != IN_TEXT && cutter->stage != IN_PERF_RECORDS)
    return TRUE;
  piece->data = cutter->bytes->data + cutter->position;
  if (!(cutter->stage == IN_TEXT ? cut_lines : cut_records) (cutter, piece, error))
    return FALSE;
  cutter->position += piece->size;
  return TRUE;
}
