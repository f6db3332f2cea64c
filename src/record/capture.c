#include "record/capture.h"

#include "base/error.h"
#include "input/bytes.h"
#include "input/recording.h"
#include "record/instance.h"
#include "record/perf-writer.h"
#include "record/processes.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <kbuffer.h>
#include <unistd.h>

#define FLUSH_SIZE (128 << 10)
/* It is read so often that this lasts for many periods of the busiest vCPU. */
#define MAX_BUFFER_KIB (16 << 10)
/* A reader that keeps only the recent past still needs the names. */
#define NAMES_PERIOD_US G_USEC_PER_SEC
#define COMMON_SIZE 8
#define COMMON_TID_OFFSET 4

typedef enum
{
  EVENT_UNWANTED,
  EVENT_OF_HOST,
  EVENT_OF_VM, /* Its thread's process is looked up, and --pid applies. */
} EventKind;

typedef struct
{
  gint32 number;
  int fd;
  gboolean has_lost; /* The loss is written before the next event. */
  guint64 n_lost;
} Cpu;

struct _KvsCapture
{
  KvsInstance *instance;
  KvsProcesses *processes;
  gint64 names_time;
  GArray *pids;
  GArray *cpus;
  guint8 kinds[KVS_MAX_EVENT_TYPES]; /* EventKind, by format id */
  struct kbuffer *parser;
  guint8 *page;
  gsize page_size;
  gsize max_pages; /* A CPU that logs faster than it is read must not keep the others waiting. */
  GByteArray *out;
  guint64 n_events;
  guint64 n_lost;
};

void
kvs_capture_free (KvsCapture *self)
{
  for (guint i = 0; i < self->cpus->len; i++)
    close (g_array_index (self->cpus, Cpu, i).fd);
  g_clear_pointer (&self->instance, kvs_instance_free);
  g_clear_pointer (&self->processes, kvs_processes_free);
  g_clear_pointer (&self->parser, kbuffer_free);
  g_array_unref (self->cpus);
  g_array_unref (self->pids);
  g_byte_array_unref (self->out);
  g_free (self->page);
  g_free (self);
}

static gboolean
open_cpus (KvsCapture *self, guint n_cpus, GError **error)
{
  for (gint32 number = 0; number < (gint32) n_cpus; number++)
    {
      g_autofree char *file = g_strdup_printf ("per_cpu/cpu%d/trace_pipe_raw", number);
      const Cpu cpu = { .number = number, .fd = kvs_instance_open (self->instance, file, error) };

      if (cpu.fd < 0)
        return FALSE;
      g_array_append_val (self->cpus, cpu);
    }
  return TRUE;
}

/* Each CPU that the kernel may ever have has a folder. */
static guint
count_cpus (const char *tracefs)
{
  g_autofree char *path = g_build_filename (tracefs, "per_cpu", NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (folder && g_dir_read_name (folder))
    count++;
  return MAX (count, 1);
}

static gboolean
start (KvsCapture *self, const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  g_autofree char *tracefs = kvs_host_find_tracefs (host, error);
  g_autoptr (GArray) events =
      tracefs ? kvs_record_list_events (host, options, tracefs, error) : NULL;
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (guint));
  guint n_cpus, buffer_kib;

  if (!events)
    return FALSE;
  n_cpus = count_cpus (tracefs);
  buffer_kib = options->buffer_kib
                   ? options->buffer_kib
                   : MIN (kvs_host_choose_buffer_kib (host, n_cpus), MAX_BUFFER_KIB);
  self->max_pages = (gsize) buffer_kib * 2 * 1024 / self->page_size + 2;
  self->processes = kvs_processes_new (host, tracefs);
  if (!kvs_perf_write_header (self->out, tracefs, events, n_cpus, ids, error))
    return FALSE;
  for (guint i = 0; i < events->len; i++)
    {
      const KvsPresetEvent *event = &g_array_index (events, KvsPresetEvent, i);
      const gboolean is_of_vm =
          !event->is_host_wide && (options->n_pids || g_str_has_prefix (event->name, "kvm"));

      self->kinds[g_array_index (ids, guint, i)] = is_of_vm ? EVENT_OF_VM : EVENT_OF_HOST;
    }
  kvs_tracefs_remove_leftovers (host, tracefs);
  self->instance = kvs_instance_new (tracefs, "live", buffer_kib, error);
  return self->instance && open_cpus (self, n_cpus, error) &&
         kvs_instance_write (self->instance, "trace_options", "record-tgid", error) &&
         kvs_instance_enable (self->instance, events, error) &&
         kvs_instance_write (self->instance, "tracing_on", "1", error);
}

KvsCapture *
kvs_capture_new (const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  g_autoptr (KvsCapture) self = g_new0 (KvsCapture, 1);

  self->pids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (gint32)), options->pids,
                                    options->n_pids);
  self->cpus = g_array_new (FALSE, FALSE, sizeof (Cpu));
  self->parser = kbuffer_alloc (KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST);
  self->page_size = sysconf (_SC_PAGESIZE);
  self->page = g_malloc (self->page_size);
  self->out = g_byte_array_new ();
  return start (self, host, options, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
is_chosen (const KvsCapture *self, gint32 pid)
{
  for (guint i = 0; i < self->pids->len; i++)
    if (g_array_index (self->pids, gint32, i) == pid)
      return TRUE;
  return self->pids->len == 0;
}

static void
convert_event (KvsCapture *self, Cpu *cpu, KvsRecord *record)
{
  const EventKind kind = self->kinds[record->type];

  if (kind == EVENT_OF_VM)
    record->pid = kvs_processes_find (self->processes, record, self->out);
  if (kind == EVENT_UNWANTED || (kind == EVENT_OF_VM && !is_chosen (self, record->pid)))
    return;
  if (G_UNLIKELY (cpu->has_lost))
    {
      kvs_perf_write_loss (self->out, record, cpu->n_lost);
      self->n_lost += MAX (cpu->n_lost, 1);
      cpu->has_lost = FALSE;
      cpu->n_lost = 0;
    }
  kvs_perf_write_sample (self->out, record);
  self->n_events++;
}

static void
convert_page (KvsCapture *self, Cpu *cpu)
{
  const gboolean big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
  unsigned long long time;
  int n_missed;

  kbuffer_load_subbuffer (self->parser, self->page);
  /* It is -1 where the page had no room for the count. */
  n_missed = kbuffer_missed_events (self->parser);
  cpu->has_lost |= n_missed != 0;
  cpu->n_lost += MAX (n_missed, 0);
  for (const guint8 *data = kbuffer_read_event (self->parser, &time); data;
       data = kbuffer_next_event (self->parser, &time))
    {
      KvsRecord record = { .time = (gint64) time,
                           .data = data,
                           .size = kbuffer_event_size (self->parser),
                           .cpu = cpu->number };

      if (record.size < COMMON_SIZE)
        continue;
      record.type = kvs_load16 (data, big_endian);
      record.tid = (gint32) kvs_load32 (data + COMMON_TID_OFFSET, big_endian);
      record.pid = record.tid == 0 ? 0 : KVS_UNKNOWN;
      convert_event (self, cpu, &record);
    }
}

static gboolean
flush (KvsCapture *self, KvsBytesFunc func, gpointer user_data, GError **error)
{
  const gboolean is_taken = func (self->out->data, self->out->len, user_data, error);

  g_byte_array_set_size (self->out, 0);
  return is_taken;
}

/* A CPU can go on logging for as long as it is read, so a page that began after the
 * round did is the last. */
static gboolean
read_cpu (KvsCapture *self, Cpu *cpu, gint64 round_start, KvsBytesFunc func, gpointer user_data,
          GError **error)
{
  for (gsize n_pages = 0; n_pages < self->max_pages; n_pages++)
    {
      const gssize size = read (cpu->fd, self->page, self->page_size);

      /* A CPU that is offline has no buffer. */
      if (size == 0 || (size < 0 && (errno == EAGAIN || errno == ENODEV)))
        break;
      if (size < 0 && errno != EINTR)
        return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot read the events of CPU %d: %s"),
                         cpu->number, g_strerror (errno));
      if (size < 0)
        continue;
      convert_page (self, cpu);
      if (self->out->len >= FLUSH_SIZE && !flush (self, func, user_data, error))
        return FALSE;
      if ((gint64) kvs_load64 (self->page, G_BYTE_ORDER == G_BIG_ENDIAN) > round_start)
        break;
    }
  return TRUE;
}

gboolean
kvs_capture_read (KvsCapture *self, KvsBytesFunc func, gpointer user_data, GError **error)
{
  /* The instance's clock is the same as this one. */
  const gint64 now = g_get_monotonic_time ();

  if (now - self->names_time > NAMES_PERIOD_US)
    {
      kvs_processes_forget (self->processes);
      self->names_time = now;
    }
  for (guint i = 0; i < self->cpus->len; i++)
    if (!read_cpu (self, &g_array_index (self->cpus, Cpu, i), (now + 1) * 1000, func, user_data,
                   error))
      return FALSE;
  kvs_perf_write_end_of_round (self->out);
  return flush (self, func, user_data, error);
}

void
kvs_capture_stop (KvsCapture *self)
{
  kvs_instance_write (self->instance, "tracing_on", "0", NULL);
}

guint64
kvs_capture_count_events (const KvsCapture *self)
{
  return self->n_events;
}

guint64
kvs_capture_count_lost (const KvsCapture *self)
{
  return self->n_lost;
}
