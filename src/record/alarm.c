/* The syntax is that of Linux's Documentation/trace/histogram.rst. */

#include "record/alarm.h"

#include "arch/arch.h"
#include "base/error.h"
#include "record/preset.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <unistd.h>

#define BUFFER_KIB 64
#define READ_SIZE 4096
/* The kernel keeps a slot for each vCPU thread that it has ever seen. */
#define MAX_THREADS "32768"

struct _KvsAlarm
{
  const KvsHost *host;
  char *tracefs;
  KvsInstance *timed;
  KvsInstance *bell; /* It logs nothing but the slow exits, so its reader sleeps until then. */
  int fd;
  GString *text;
  gint64 armed_time; /* In nanoseconds of the triggers' clock. */
};

static const KvsExitTrigger *
find_trigger (const char *tracefs)
{
  g_autofree char *path = g_build_filename (tracefs, "events", "kvm", "kvm_exit", "format", NULL);
  g_autofree char *format = NULL;

  if (!g_file_get_contents (path, &format, NULL, NULL))
    return NULL;
  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    {
      const KvsExitTrigger *trigger = &(*arch)->exit_trigger;
      g_autofree char *field =
          trigger->reason_field ? g_strdup_printf (" %s;", trigger->reason_field) : NULL;

      if (field && strstr (format, field))
        return trigger;
    }
  return NULL;
}

gboolean
kvs_alarm_check_support (const char *tracefs, GError **error)
{
  g_autofree char *synthetic = g_build_filename (tracefs, "synthetic_events", NULL);
  g_autofree char *hist = g_build_filename (tracefs, "events", "kvm", "kvm_exit", "hist", NULL);

  if (!find_trigger (tracefs))
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("--when-slower works on x86 and arm64 only. Elsewhere, watch with "
                        "“kvmscope-cli top”."));
  return (g_file_test (synthetic, G_FILE_TEST_EXISTS) && g_file_test (hist, G_FILE_TEST_EXISTS)) ||
         kvs_fail (error, KVS_ERROR_FAILED,
                   _ ("This kernel cannot time exits itself. --when-slower needs Linux 4.17 or "
                      "later with CONFIG_HIST_TRIGGERS."));
}

/* The triggers time the halts too, and this filter leaves them out. A filter on the exit's trigger
 * would let a halt inherit the start of an earlier exit whose entry was missed. */
static char *
make_filter (const KvsExitTrigger *trigger, guint64 limit)
{
  GString *filter = g_string_new (NULL);

  g_string_printf (filter, "ns > %" PRIu64 " && ns < %" PRId64, limit, G_MAXINT64);
  for (guint i = 0; i < trigger->n_idle_reasons; i++)
    g_string_append_printf (filter, " && reason != %u", trigger->idle_reasons[i]);
  return g_string_free (filter, FALSE);
}

static gboolean
arm (KvsAlarm *self, guint64 limit, GError **error)
{
  const KvsExitTrigger *trigger = find_trigger (self->tracefs);
  g_autofree char *name = kvs_get_synthetic_name ();
  g_autofree char *definition = g_strconcat (name, " u64 start; u64 ns; u32 reason", NULL);
  g_autofree char *event = g_strconcat ("synthetic:", name, NULL);
  g_autofree char *filter = make_filter (trigger, limit);
  g_autofree char *on_exit = g_strdup_printf (
      "hist:keys=common_pid:t0=common_timestamp,why=%s:size=" MAX_THREADS ":clock=mono",
      trigger->reason_field);
  g_autofree char *on_entry =
      g_strdup_printf ("hist:keys=common_pid:d=common_timestamp-$t0:size=" MAX_THREADS
                       ":clock=mono:onmatch(kvm.kvm_exit).%s($t0,$d,$why)",
                       name);
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (KvsPresetEvent));

  g_array_append_vals (events, &(KvsPresetEvent){ .name = event, .filter = filter }, 1);
  if (!kvs_tracefs_define_synthetic (self->tracefs, definition, error) ||
      !(self->bell = kvs_instance_new (self->tracefs, "alarm", BUFFER_KIB, error)))
    return FALSE;
  /* Kernels before 5.0 lack this file, and wake a reader for each event. */
  kvs_instance_write (self->bell, "buffer_percent", "0", NULL);
  /* A new instance copies the options of the top one, and these decide how a line looks. */
  for (const char *const *option = (const char *[]){ "context-info", "nolatency-format", "noraw",
                                                     "nohex", "nobin", "norecord-tgid", NULL };
       *option; option++)
    kvs_instance_write (self->bell, "trace_options", *option, NULL);
  self->fd = kvs_instance_open (self->bell, "trace_pipe", error);
  return self->fd >= 0 && kvs_instance_enable (self->bell, events, error) &&
         kvs_instance_write (self->bell, "tracing_on", "1", error) &&
         kvs_instance_write (self->timed, "tracing_on", "1", error) &&
         kvs_instance_write (self->timed, "events/kvm/kvm_exit/trigger", on_exit, error) &&
         kvs_instance_write (self->timed, "events/kvm/kvm_entry/trigger", on_entry, error);
}

KvsAlarm *
kvs_alarm_new (const KvsHost *host, const char *tracefs, KvsInstance *instance, guint64 limit,
               GError **error)
{
  g_autoptr (KvsAlarm) self = g_new (KvsAlarm, 1);

  *self = (KvsAlarm){ .host = host,
                      .tracefs = g_strdup (tracefs),
                      .timed = instance,
                      .fd = -1,
                      .text = g_string_new (NULL) };
  if (!arm (self, limit, error))
    return NULL;
  self->armed_time = g_get_monotonic_time () * 1000;
  return g_steal_pointer (&self);
}

void
kvs_alarm_free (KvsAlarm *self)
{
  if (self->fd >= 0)
    close (self->fd);
  kvs_instance_free (self->timed);
  g_clear_pointer (&self->bell, kvs_instance_free);
  kvs_tracefs_remove_leftovers (self->host, self->tracefs);
  g_string_free (self->text, TRUE);
  g_free (self->tracefs);
  g_free (self);
}

int
kvs_alarm_get_fd (const KvsAlarm *self)
{
  return self->fd;
}

/* A thread's name comes first and can be any text, so the line is matched at its end. */
static gboolean
parse_line (const char *line, KvsSlowExit *exit)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("-(\\d+) +\\[\\d+\\] [^][]*: start=(\\d+),? ns=(\\d+),? reason=\\d+ *$",
                   G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts = NULL;

  if (!g_regex_match (pattern, line, 0, &match))
    return FALSE;
  parts = g_match_info_fetch_all (match);
  *exit = (KvsSlowExit){ .tid = (gint32) g_ascii_strtoll (parts[1], NULL, 10),
                         .start = g_ascii_strtoll (parts[2], NULL, 10),
                         .duration = g_ascii_strtoull (parts[3], NULL, 10) };
  return TRUE;
}

gboolean
kvs_alarm_read (KvsAlarm *self, KvsSlowExit *exit)
{
  for (;;)
    {
      const char *newline = memchr (self->text->str, '\n', self->text->len);
      g_autofree char *line =
          newline ? g_strndup (self->text->str, newline - self->text->str) : NULL;
      char bytes[READ_SIZE];
      gssize size;

      if (line)
        g_string_erase (self->text, 0, newline + 1 - self->text->str);
      else if ((size = read (self->fd, bytes, sizeof bytes)) > 0)
        g_string_append_len (self->text, bytes, size);
      else
        return FALSE;
      /* Each new trigger sets the clock, which empties the buffers. So an exit that began between
       * the two was timed, but is not in the trace. */
      if (line && parse_line (line, exit) && exit->start >= self->armed_time)
        return TRUE;
    }
}
