/* The layout is that of Linux's tools/perf/Documentation/perf.data-file-format.txt. */

#include "record/perf-writer.h"

#include "base/error.h"
#include "input/perf/perf-private.h"
#include "record/preset.h"

#include <glib/gi18n.h>
#include <sys/utsname.h>

#define MAGIC G_GUINT64_CONSTANT (0x32454c4946524550) /* "PERFILE2" */
#define ALIGNMENT 8
#define MAX_NAME_LENGTH 255
#define SAMPLE_TYPE                                                                                \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

typedef struct
{
  gint32 pid;
  gint32 tid;
  gint64 time;
  gint32 cpu;
  guint32 reserved;
} Origin;

static void
put (GByteArray *out, const void *data, gsize size)
{
  g_byte_array_append (out, data, size);
}

static void
put32 (GByteArray *out, guint32 value)
{
  put (out, &value, sizeof value);
}

static void
put64 (GByteArray *out, guint64 value)
{
  put (out, &value, sizeof value);
}

static void
put_string (GByteArray *out, const char *text)
{
  put (out, text, strlen (text) + 1);
}

static gsize
align (gsize size)
{
  return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Pads what has been written since @start. */
static void
pad (GByteArray *out, guint start)
{
  static const guint8 zeros[ALIGNMENT];

  put (out, zeros, align (out->len - start) - (out->len - start));
}

static guint
begin_record (GByteArray *out, guint32 type)
{
  put (out, &(KvsPerfHeader){ .type = type }, sizeof (KvsPerfHeader));
  return out->len - sizeof (KvsPerfHeader);
}

static void
end_record (GByteArray *out, guint start)
{
  guint16 size;

  pad (out, start);
  size = out->len - start;
  memcpy (out->data + start + offsetof (KvsPerfHeader, size), &size, sizeof size);
}

/* A sample's id must not be 0. */
static guint64
get_sample_id (guint type)
{
  return (guint64) type + 1;
}

static void
put_attr (GByteArray *out, guint type)
{
  const struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
                                        .size = PERF_ATTR_SIZE_VER3,
                                        .config = type,
                                        .sample_period = 1,
                                        .sample_type = SAMPLE_TYPE,
                                        .sample_id_all = 1 };
  const guint start = begin_record (out, KVS_PERF_ATTR);

  put (out, &attr, attr.size);
  put64 (out, get_sample_id (type));
  end_record (out, start);
}

static void
put_text_feature (GByteArray *out, guint feature, const char *text)
{
  const guint start = begin_record (out, KVS_PERF_FEATURE);

  put64 (out, feature);
  put32 (out, strlen (text) + 1);
  put_string (out, text);
  end_record (out, start);
}

static void
put_features (GByteArray *out, guint n_cpus)
{
  const guint start = begin_record (out, KVS_PERF_FEATURE);
  struct utsname system;

  put64 (out, KVS_FEATURE_NRCPUS);
  put32 (out, n_cpus);
  put32 (out, n_cpus);
  end_record (out, start);
  uname (&system);
  put_text_feature (out, KVS_FEATURE_OSRELEASE, system.release);
  put_text_feature (out, KVS_FEATURE_ARCH, system.machine);
}

/* Puts a file of the events folder behind its size. Gives the id in it, unless @id is NULL. */
static gboolean
put_file (GByteArray *out, const char *tracefs, const char *name, guint *id, GError **error)
{
  g_autofree char *path = g_build_filename (tracefs, "events", name, NULL);
  g_autofree char *text = NULL;
  const char *line;
  gsize size;

  if (!g_file_get_contents (path, &text, &size, error))
    return FALSE;
  put64 (out, size);
  put (out, text, size);
  if (!id)
    return TRUE;
  line = strstr (text, "\nID: ");
  *id = line ? strtoul (line + strlen ("\nID: "), NULL, 10) : G_MAXUINT;
  return *id < KVS_MAX_EVENT_TYPES ||
         kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("%s gives its event no id"), path);
}

static char *
get_system (const GArray *events, guint index)
{
  const char *name = g_array_index (events, KvsPresetEvent, index).name;

  return g_strndup (name, strcspn (name, ":"));
}

static gboolean
put_system (GByteArray *out, const char *tracefs, const char *system, const GArray *events,
            GArray *ids, GError **error)
{
  g_autoptr (GByteArray) formats = g_byte_array_new ();
  guint count = 0;

  for (guint i = 0; i < events->len; i++)
    {
      g_autofree char *own_system = get_system (events, i);
      g_autofree char *file = g_strdelimit (
          g_strconcat (g_array_index (events, KvsPresetEvent, i).name, "/format", NULL), ":", '/');

      if (!g_str_equal (own_system, system))
        continue;
      if (!put_file (formats, tracefs, file, &g_array_index (ids, guint, i), error))
        return FALSE;
      count++;
    }
  put_string (out, system);
  put32 (out, count);
  put (out, formats->data, formats->len);
  return TRUE;
}

static gboolean
put_tracing_data (GByteArray *out, const char *tracefs, const GArray *events, GArray *ids,
                  GError **error)
{
  static const char *const headers[] = { "header_page", "header_event" };
  g_autoptr (GHashTable) systems = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer system;

  put (out, KVS_TRACING_MAGIC, KVS_TRACING_MAGIC_SIZE);
  put_string (out, "0.6");
  put (out, (guint8[]){ G_BYTE_ORDER == G_BIG_ENDIAN, sizeof (long) }, 2);
  put32 (out, sysconf (_SC_PAGESIZE));
  for (gsize i = 0; i < G_N_ELEMENTS (headers); i++)
    {
      put_string (out, headers[i]);
      if (!put_file (out, tracefs, headers[i], NULL, error))
        return FALSE;
    }
  put32 (out, 0); /* ftrace's own formats */
  for (guint i = 0; i < events->len; i++)
    g_hash_table_add (systems, get_system (events, i));
  put32 (out, g_hash_table_size (systems));
  for (g_hash_table_iter_init (&iter, systems); g_hash_table_iter_next (&iter, &system, NULL);)
    if (!put_system (out, tracefs, system, events, ids, error))
      return FALSE;
  put32 (out, 0); /* kallsyms */
  put32 (out, 0); /* printk formats */
  put64 (out, 0); /* the names of tasks */
  pad (out, 0);
  return TRUE;
}

gboolean
kvs_perf_write_header (GByteArray *out, const char *tracefs, const GArray *events, guint n_cpus,
                       GArray *ids, GError **error)
{
  g_autoptr (GByteArray) tracing = g_byte_array_new ();

  if (!put_tracing_data (tracing, tracefs, events, g_array_set_size (ids, events->len), error))
    return FALSE;
  put64 (out, MAGIC);
  put64 (out, 2 * sizeof (guint64));
  for (guint i = 0; i < ids->len; i++)
    put_attr (out, g_array_index (ids, guint, i));
  put_features (out, n_cpus);
  /* This record is the one that perf does not pad. */
  put (out,
       &(KvsPerfHeader){ .type = KVS_PERF_TRACING_DATA,
                         .size = sizeof (KvsPerfHeader) + sizeof (guint32) },
       sizeof (KvsPerfHeader));
  put32 (out, tracing->len);
  put (out, tracing->data, tracing->len);
  return TRUE;
}

void
kvs_perf_write_sample (GByteArray *out, const KvsRecord *record)
{
  const guint32 raw_size = align (sizeof raw_size + record->size) - sizeof raw_size;
  const struct
  {
    KvsPerfHeader header;
    guint64 id;
    Origin origin;
  } head = {
    .header = { .type = PERF_RECORD_SAMPLE,
                .misc = PERF_RECORD_MISC_KERNEL,
                .size = sizeof head + sizeof raw_size + raw_size },
    .id = get_sample_id (record->type),
    .origin = { .pid = record->pid, .tid = record->tid, .time = record->time, .cpu = record->cpu },
  };
  const guint start = out->len;
  guint8 *at = g_byte_array_set_size (out, start + head.header.size)->data + start;

  memset (at + head.header.size - ALIGNMENT, 0, ALIGNMENT);
  memcpy (at, &head, sizeof head);
  memcpy (at + sizeof head, &raw_size, sizeof raw_size);
  memcpy (at + sizeof head + sizeof raw_size, record->data, record->size);
}

static void
end_with_trailer (GByteArray *out, guint start, const KvsRecord *next)
{
  const Origin origin = {
    .pid = next->pid, .tid = next->tid, .time = next->time, .cpu = next->cpu
  };

  pad (out, start);
  put (out, &origin, sizeof origin);
  put64 (out, get_sample_id (next->type));
  end_record (out, start);
}

void
kvs_perf_write_name (GByteArray *out, const KvsRecord *next, gint32 pid, gint32 tid,
                     const char *name)
{
  g_autofree char *cut = g_strndup (name, MAX_NAME_LENGTH);
  const guint start = begin_record (out, PERF_RECORD_COMM);

  put32 (out, pid);
  put32 (out, tid);
  put_string (out, cut);
  end_with_trailer (out, start, next);
}

void
kvs_perf_write_loss (GByteArray *out, const KvsRecord *next, guint64 count)
{
  const guint start = begin_record (out, PERF_RECORD_LOST);

  put64 (out, get_sample_id (next->type));
  put64 (out, count);
  end_with_trailer (out, start, next);
}

void
kvs_perf_write_end_of_round (GByteArray *out)
{
  end_record (out, begin_record (out, KVS_PERF_FINISHED_ROUND));
}
