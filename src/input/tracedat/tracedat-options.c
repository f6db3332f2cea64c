#include "input/tracedat/tracedat-options.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/tracedat/vm-map.h"

#include <glib/gi18n.h>

#define NS_PER_US 1000

static guint64
read_statistic (const char *text, const char *line_start)
{
  const char *line = strstr (text, line_start);

  return line ? g_ascii_strtoull (line + strlen (line_start), NULL, 10) : 0;
}

static void
read_cpu_statistics (KvsTracedat *self, const char *text)
{
  self->base.recording->n_expected += read_statistic (text, "\nread events: ");
  self->n_overrun += read_statistic (text, "\noverrun: ") +
                     read_statistic (text, "\ncommit overrun: ") +
                     read_statistic (text, "\ndropped events: ");
}

static void
set_clock (KvsRecording *recording, const char *text)
{
  char *name = kvs_clock_parse_name (text);

  if (name)
    {
      g_free (recording->clock);
      recording->clock = name;
    }
}

static gboolean
read_buffer (KvsTracedat *self, KvsCursor *option, GError **error)
{
  KvsRecording *recording = self->base.recording;
  guint64 offset = kvs_cursor_u64 (option);
  KvsSectionHeader section;
  KvsCpuData cpu = { .buffer = recording->buffer_names->len };
  const char *clock;
  guint32 n_cpus;

  if (!kvs_tracedat_add_buffer (self, kvs_cursor_string (option), error))
    return FALSE;
  if (!self->is_v7)
    {
      g_array_append_val (self->v6_buffers, offset);
      return TRUE;
    }

  clock = kvs_cursor_string (option);
  cpu.page_size = kvs_cursor_u32 (option);
  n_cpus = kvs_cursor_u32 (option);
  cpu.is_compressed = self->codec != KVS_CODEC_NONE;
  if (kvs_tracedat_read_section_header (self, offset, &section) && section.id == KVS_OPTION_BUFFER)
    cpu.is_compressed &= section.is_compressed;

  for (guint32 i = 0; i < n_cpus; i++)
    {
      cpu.cpu = (gint32) kvs_cursor_u32 (option);
      cpu.extent.offset = kvs_cursor_u64 (option);
      cpu.extent.size = kvs_cursor_u64 (option);
      if (option->overrun)
        break;
      /* An empty buffer may have been left on another clock. */
      if (cpu.extent.size > 0 && self->cpus->len == 0)
        set_clock (recording, clock);
      /* The size leaves out the count of chunks. */
      if (cpu.extent.size > 0 && cpu.is_compressed)
        cpu.extent.size += sizeof (guint32);
      if (!kvs_tracedat_add_cpu (self, cpu, error))
        return FALSE;
    }
  return TRUE;
}

/* As trace-cmd does, this drops a guest that numbers a CPU beyond its count of them. */
static void
read_guest (KvsRecording *recording, KvsCursor *option)
{
  const char *name = kvs_cursor_string (option);
  const guint64 trace_id = kvs_cursor_u64 (option);
  const guint32 n_cpus = kvs_cursor_u32 (option);
  const gint32 unknown = KVS_UNKNOWN;
  KvsCursor pairs = *option;
  g_autoptr (GArray) tids = g_array_new (FALSE, FALSE, sizeof (gint32));
  KvsGuest guest;

  kvs_cursor_take (option, (guint64) n_cpus * 2 * sizeof (guint32));
  if (option->overrun)
    return;
  while (tids->len < n_cpus)
    g_array_append_val (tids, unknown);
  for (guint32 i = 0; i < n_cpus; i++)
    {
      const guint32 cpu = kvs_cursor_u32 (&pairs);
      const gint32 tid = (gint32) kvs_cursor_u32 (&pairs);

      if (cpu >= n_cpus)
        return;
      g_array_index (tids, gint32, cpu) = tid > 0 ? tid : KVS_UNKNOWN;
    }
  guest =
      (KvsGuest){ .name = g_strdup (name), .trace_id = trace_id, .tids = g_steal_pointer (&tids) };
  g_array_append_val (recording->guests, guest);
}

gboolean
kvs_tracedat_read_option (KvsTracedat *self, guint16 id, KvsCursor *option, GError **error)
{
  KvsRecording *recording = self->base.recording;
  g_autofree char *text = g_strndup (option->left ? (const char *) option->at : "",
                                     MIN (option->left, KVS_MAX_LINE_LENGTH));

  switch (id)
    {
    case KVS_OPTION_DATE:
      self->clock.conversion.offset += (guint64) g_ascii_strtoll (text, NULL, 0) * NS_PER_US;
      break;
    case KVS_OPTION_OFFSET:
      self->clock.conversion.offset += (guint64) g_ascii_strtoll (text, NULL, 0);
      break;
    case KVS_OPTION_TIME_SHIFT:
      kvs_clock_read_host_sync (&self->clock, option, &recording->host);
      break;
    case KVS_OPTION_TRACEID:
      recording->trace_id = kvs_cursor_u64 (option);
      break;
    case KVS_OPTION_GUEST:
      read_guest (recording, option);
      break;
    case KVS_OPTION_TSC2NSEC:
      kvs_clock_read_conversion (&self->clock, option);
      break;
    case KVS_OPTION_TRACECLOCK:
      self->has_clock_option = TRUE;
      if (self->cpus->len == 0 || !recording->clock)
        set_clock (recording, text);
      break;
    case KVS_OPTION_CPUSTAT:
      read_cpu_statistics (self, text);
      break;
    case KVS_OPTION_UNAME:
      kvs_recording_set_uname (recording, text);
      break;
    case KVS_OPTION_CPUCOUNT:
      recording->n_cpus = kvs_cursor_u32 (option);
      if (recording->n_cpus > KVS_MAX_CPUS)
        return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more CPUs than the limit of %d."),
                         KVS_MAX_CPUS);
      break;
    case KVS_OPTION_BUFFER:
      if (!read_buffer (self, option, error))
        return FALSE;
      break;
    case KVS_OPTION_HEADER_INFO ... KVS_OPTION_BUFFER_TEXT:
      self->sections[id] = self->is_v7 ? kvs_cursor_u64 (option) : 0;
      break;
    case KVS_OPTION_VM_MAP:
      kvs_vm_map_parse (recording, option->at, option->left);
      break;
    default:
      break;
    }
  if (option->overrun && !kvs_notes_have_damage (recording->notes))
    kvs_notes_add (
        recording->notes, KVS_NOTE_DAMAGE,
        N_ ("Option %u in the header is damaged. Times may be wrong, or events missing."), id);
  return TRUE;
}
