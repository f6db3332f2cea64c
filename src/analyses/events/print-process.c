#include "analyses/events/print-process.h"

#include "base/error.h"
#include "input/helper.h"
#include "input/print-protocol.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define TICK_MS 50
#define START_TIMEOUT_MS 30000
#define FAREWELL_MS 500

struct _KvsPrintProcess
{
  const KvsPrintSetup *setup;
  KvsHelper *helper;
  int position_fd;
  gboolean is_idle;
};

typedef struct
{
  guint32 kind;
  guint32 number;
  GBytes *bytes;
} Reply;

guint32
kvs_print_process_get_position (const KvsPrintProcess *process)
{
  guint32 position;

  return pread (process->position_fd, &position, sizeof position, 0) == sizeof position ? position
                                                                                        : 0;
}

static gboolean
has_spoken (const KvsPrintProcess *process, int timeout_ms)
{
  GPollFD socket = { .fd = kvs_helper_get_socket (process->helper), .events = G_IO_IN };

  return g_poll (&socket, 1, timeout_ms) > 0;
}

/* Counts short waits instead of reading the clock, so that a suspended process does not look hung.
 */
static KvsPrintOutcome
await_message (const KvsPrintProcess *process, guint timeout_ms, KvsJob *job)
{
  guint32 position = 0;

  for (guint waited = 0; !has_spoken (process, TICK_MS); waited += TICK_MS)
    {
      guint32 now = kvs_print_process_get_position (process);

      if (!kvs_job_check (job, NULL))
        return KVS_PRINT_CANCELLED;
      if (now != position)
        waited = 0;
      if (waited >= timeout_ms)
        return KVS_PRINT_HUNG;
      position = now;
    }
  return KVS_PRINT_DONE;
}

static gboolean
send_bytes (const KvsPrintProcess *process, const void *data, gsize size)
{
  return kvs_message_send (
      kvs_helper_get_socket (process->helper),
      g_variant_new_from_data (G_VARIANT_TYPE (KVS_PRINT_TO_CHILD), data, size, TRUE, NULL, NULL));
}

static void
append_bytes (GString *out, GBytes *bytes)
{
  if (bytes && g_bytes_get_size (bytes) > 0)
    g_string_append_len (out, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

static void
append_task (gpointer tid, gpointer data, gpointer out)
{
  const KvsTask *task = data;

  if (task->name && *task->name && !strchr (task->name, '\n'))
    g_string_append_printf (out, "%d %s\n", GPOINTER_TO_INT (tid), task->name);
}

static gboolean
answer (const KvsPrintProcess *process, const Reply *question)
{
  const KvsTrace *trace = process->setup->trace;
  const KvsFormat *format =
      kvs_schema_get (kvs_trace_get_recording (trace)->schema, question->number);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GBytes) section = NULL;

  if (question->kind == KVS_PRINT_NEED_FORMAT && format)
    {
      g_string_append (out, format->system ? format->system : "");
      g_string_append_c (out, '\0');
      append_bytes (out, format->source);
    }
  else if (question->kind == KVS_PRINT_NEED_FILTER && process->setup->append_filter)
    process->setup->append_filter (question->number, out, process->setup->user_data);
  else if (question->kind == KVS_PRINT_NEED_TASKS)
    g_hash_table_foreach (kvs_trace_get_recording (trace)->tasks, append_task, out);
  else if (question->kind == KVS_PRINT_NEED_KALLSYMS)
    section = kvs_reader_load_section (kvs_trace_get_reader (trace), KVS_SECTION_KALLSYMS);
  else if (question->kind == KVS_PRINT_NEED_PRINTK)
    section = kvs_reader_load_section (kvs_trace_get_reader (trace), KVS_SECTION_PRINTK);
  append_bytes (out, section);
  return send_bytes (process, out->str, out->len);
}

static char *
copy_string (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);

  return g_strndup (data ? data : "", size);
}

/* Answers the child's requests until it sends any other message. */
static KvsPrintOutcome
serve_requests (KvsPrintProcess *process, guint timeout_ms, Reply *reply, KvsJob *job)
{
  for (;;)
    {
      KvsPrintOutcome outcome = await_message (process, timeout_ms, job);
      g_autoptr (GVariant) message = NULL;
      g_autoptr (GVariant) payload = NULL;

      if (outcome != KVS_PRINT_DONE)
        return outcome;
      message = kvs_message_receive (kvs_helper_get_socket (process->helper), KVS_PRINT_TO_PARENT,
                                     START_TIMEOUT_MS, job);
      if (!message)
        return kvs_job_check (job, NULL) ? KVS_PRINT_CRASHED : KVS_PRINT_CANCELLED;
      g_variant_get (message, "(uu@ay)", &reply->kind, &reply->number, &payload);

      if (reply->kind == KVS_PRINT_HANDLER_FAILED && process->setup->handler_failed)
        {
          g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (payload);
          g_autofree char *reason = copy_string (bytes);

          process->setup->handler_failed (reply->number, reason, process->setup->user_data);
        }
      else if (reply->kind < KVS_PRINT_HANDLER_FAILED)
        {
          reply->bytes = g_variant_get_data_as_bytes (payload);
          return KVS_PRINT_DONE;
        }
      else if (!answer (process, reply))
        return KVS_PRINT_CRASHED;
    }
}

static gboolean
await_ready (KvsPrintProcess *process, KvsJob *job, GError **error)
{
  Reply reply = { 0 };
  KvsPrintOutcome outcome = serve_requests (process, START_TIMEOUT_MS, &reply, job);
  g_autoptr (GBytes) bytes = reply.bytes;
  g_autofree char *reason = bytes ? copy_string (bytes) : NULL;
  guint32 position = kvs_print_process_get_position (process);
  const char *plugin;

  if (outcome == KVS_PRINT_DONE && reply.kind == KVS_PRINT_READY)
    return TRUE;
  if (!kvs_job_check (job, error))
    return FALSE;
  if (position >= g_strv_length (process->setup->plugins))
    return kvs_fail (error, KVS_ERROR_FAILED, _ ("The process that prints events did not start."));

  plugin = process->setup->plugins[position];
  if (outcome == KVS_PRINT_HUNG)
    return kvs_fail (error, KVS_ERROR_FAILED, _ ("The plugin %s did not finish loading."), plugin);
  if (outcome != KVS_PRINT_DONE)
    return kvs_fail (error, KVS_ERROR_FAILED, _ ("The plugin %s crashed while loading."), plugin);
  if (reply.number == KVS_PLUGIN_ERROR_NO_LOADER)
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("%s is not a plugin: it has no function named %s."), plugin, reason);
  if (reply.number == KVS_PLUGIN_ERROR_NO_PYTHON)
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("The plugin %s needs kvmscope’s Python module, which is missing. Install "
                        "Python’s development files and build with -Dpython=enabled."),
                     plugin);
  return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot load the plugin %s: %s"), plugin, reason);
}

KvsPrintProcess *
kvs_print_process_start (const KvsPrintSetup *setup, KvsJob *job, GError **error)
{
  const KvsSchema *schema = kvs_trace_get_recording (setup->trace)->schema;
  g_autoptr (KvsPrintProcess) process = g_new0 (KvsPrintProcess, 1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  process->setup = setup;
  process->position_fd = memfd_create ("kvmscope-position", MFD_CLOEXEC);
  if (process->position_fd < 0 || ftruncate (process->position_fd, sizeof (guint32)) < 0)
    {
      kvs_set_error (error, KVS_ERROR_FAILED, _ ("Cannot start the process that prints events: %s"),
                     g_strerror (errno));
      return NULL;
    }
  g_strv_builder_add_many (builder, setup->append_filter ? "match" : "print",
                           schema->big_endian ? "big" : "little",
                           schema->long_size == 4 ? "4" : "8", NULL);
  g_strv_builder_addv (builder, (const char **) setup->plugins);
  arguments = g_strv_builder_end (builder);
  process->helper = kvs_helper_start ((const char *const *) arguments, process->position_fd, error);
  if (!process->helper || !await_ready (process, job, error))
    return NULL;
  process->is_idle = TRUE;
  return g_steal_pointer (&process);
}

void
kvs_print_process_free (KvsPrintProcess *process)
{
  /* Plugins may have files to close, or a summary to print. */
  if (process->is_idle && process->setup->plugins[0] &&
      shutdown (kvs_helper_get_socket (process->helper), SHUT_WR) == 0)
    has_spoken (process, FAREWELL_MS);
  g_clear_pointer (&process->helper, kvs_helper_free);
  if (process->position_fd >= 0)
    close (process->position_fd);
  g_free (process);
}

KvsPrintOutcome
kvs_print_process_run (KvsPrintProcess *process, const GString *batch, GBytes **result, KvsJob *job)
{
  Reply reply = { 0 };
  KvsPrintOutcome outcome = send_bytes (process, batch->str, batch->len)
                                ? serve_requests (process, process->setup->timeout_ms, &reply, job)
                                : KVS_PRINT_CRASHED;

  process->is_idle = outcome == KVS_PRINT_DONE;
  *result = reply.bytes;
  return outcome;
}
