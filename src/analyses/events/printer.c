#include "analyses/events/printer.h"

#include "analyses/events/describe.h"
#include "analyses/events/print-process.h"
#include "base/append.h"
#include "base/error.h"
#include "base/text.h"
#include "input/print-protocol.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdatomic.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 10000
#define BATCH_RECORDS 4096
/* A method is given up for a kind of event after this many crashes. One crash may be a single
 * damaged record. */
#define MAX_CRASHES 3

/* The ways to print a record. If one fails, the next is tried. */
typedef enum
{
  BY_PLUGINS,
  BY_LIBRARY,
  BY_US
} Method;

typedef enum
{
  WARNED_HANDLER = 1 << 0,
  WARNED_PLUGIN = 1 << 1,
  WARNED_RAW = 1 << 2
} Warned;

typedef struct
{
  _Atomic guint8 crashes[BY_US];
  _Atomic guint8 warned;
} History;

struct _KvsPrinter
{
  KvsPrintSetup setup;
  History *histories; /* by format id */
  GAsyncQueue *idle;  /* KvsPrintProcess */
  GAsyncQueue *warnings;
  KvsWorkspace *workspace; /* NULL in the printer of a guest. */
  GPtrArray *guests;       /* A printer for each, since every trace has its own formats. */
};

static void warn_once (KvsPrinter *printer, guint type, Warned kind, const char *format, ...)
    G_GNUC_PRINTF (4, 5);

static void
warn_once (KvsPrinter *printer, guint type, Warned kind, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  if (atomic_fetch_or (&printer->histories[type].warned, kind) & kind)
    return;
  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_async_queue_push (printer->warnings, kvs_text_for_display (text));
}

static const KvsFormat *
get_format (const KvsPrinter *printer, guint type)
{
  return kvs_schema_get (kvs_trace_get_recording (printer->setup.trace)->schema, type);
}

static void
warn_of_handler (guint type, const char *reason, gpointer user_data)
{
  const KvsFormat *format = get_format (user_data, type);

  if (format)
    warn_once (user_data, type, WARNED_HANDLER,
               _ ("A plugin failed on %s, so the default text is shown: %s"), format->name, reason);
}

static void
warn_of_raw_text (KvsPrinter *printer, guint type)
{
  warn_once (printer, type, WARNED_RAW,
             _ ("Some %s events cannot be printed, so their bytes are shown. They or their format "
                "may be damaged."),
             get_format (printer, type)->name);
}

static KvsPrinter *
create_printer (KvsTrace *trace, const char *const *plugins, GAsyncQueue *warnings)
{
  KvsPrinter *printer = g_atomic_rc_box_new0 (KvsPrinter);
  guint n_plugins = plugins ? g_strv_length ((GStrv) plugins) : 0;

  printer->setup = (KvsPrintSetup){ .trace = kvs_trace_ref (trace),
                                    .plugins = g_new0 (char *, n_plugins + 1),
                                    .timeout_ms = DEFAULT_TIMEOUT_MS,
                                    .handler_failed = warn_of_handler,
                                    .user_data = printer };
  /* dlopen () would look for a bare name among the system's libraries. */
  for (guint i = 0; i < n_plugins; i++)
    printer->setup.plugins[i] = g_canonicalize_filename (plugins[i], NULL);
  printer->histories = g_new0 (History, kvs_trace_get_recording (trace)->schema->by_id->len);
  printer->idle = g_async_queue_new_full ((GDestroyNotify) kvs_print_process_free);
  printer->warnings = g_async_queue_ref (warnings);
  printer->guests = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_printer_unref);
  return printer;
}

KvsPrinter *
kvs_printer_new (KvsWorkspace *workspace, const char *const *plugins)
{
  g_autoptr (GAsyncQueue) warnings = g_async_queue_new_full (g_free);
  KvsPrinter *printer = create_printer (kvs_workspace_get_trace (workspace, 0), plugins, warnings);

  printer->workspace = kvs_workspace_ref (workspace);
  for (guint i = 1; i < kvs_workspace_count_traces (workspace); i++)
    g_ptr_array_add (printer->guests,
                     create_printer (kvs_workspace_get_trace (workspace, i), plugins, warnings));
  return printer;
}

KvsPrinter *
kvs_printer_ref (KvsPrinter *printer)
{
  return g_atomic_rc_box_acquire (printer);
}

static void
printer_clear (gpointer data)
{
  KvsPrinter *printer = data;

  g_async_queue_unref (printer->idle);
  g_async_queue_unref (printer->warnings);
  g_clear_pointer (&printer->workspace, kvs_workspace_unref);
  g_ptr_array_unref (printer->guests);
  g_free (printer->histories);
  g_strfreev (printer->setup.plugins);
  kvs_trace_unref (printer->setup.trace);
}

void
kvs_printer_unref (KvsPrinter *printer)
{
  g_atomic_rc_box_release_full (printer, printer_clear);
}

KvsWorkspace *
kvs_printer_get_workspace (const KvsPrinter *printer)
{
  return printer->workspace;
}

void
kvs_printer_set_timeout (KvsPrinter *printer, guint milliseconds)
{
  printer->setup.timeout_ms = milliseconds;
}

gboolean
kvs_printer_has_plugins (const KvsPrinter *printer)
{
  return printer->setup.plugins[0] != NULL;
}

char *
kvs_printer_take_warning (KvsPrinter *printer)
{
  return g_async_queue_try_pop (printer->warnings);
}

static KvsPrintProcess *
take_process (KvsPrinter *printer, KvsJob *job, GError **error)
{
  KvsPrintProcess *process = g_async_queue_try_pop (printer->idle);

  if (process)
    return process;
  for (char **plugin = printer->setup.plugins; *plugin; plugin++)
    if (access (*plugin, R_OK) < 0)
      {
        kvs_set_error (error, KVS_ERROR_FAILED, _ ("Cannot load the plugin %s: %s"), *plugin,
                       g_strerror (errno));
        return NULL;
      }
  return kvs_print_process_start (&printer->setup, job, error);
}

gboolean
kvs_printer_check (KvsPrinter *printer, KvsJob *job, GError **error)
{
  KvsPrintProcess *process;

  if (!kvs_printer_has_plugins (printer))
    return TRUE;
  process = take_process (printer, job, error);
  if (process)
    g_async_queue_push_front (printer->idle, process);
  return process != NULL;
}

/* The first method from @method on that may still be tried. */
static Method
choose_method (const KvsPrinter *printer, const KvsRecord *record, Method method)
{
  const KvsFormat *format = get_format (printer, record->type);

  if (!format || !format->source)
    return BY_US;
  while (method < BY_US && printer->histories[record->type].crashes[method] >= MAX_CRASHES)
    method++;
  return method;
}

static GString *
pack_batch (const KvsPrinter *printer, const KvsRecord *records, guint n_records, guint8 *methods)
{
  GString *batch = g_string_new (NULL);

  for (guint i = 0; i < n_records; i++)
    {
      KvsPrintHeader header = { .time = records[i].time,
                                .size = records[i].size,
                                .type = records[i].type,
                                .cpu = records[i].cpu };

      methods[i] = choose_method (printer, &records[i], methods[i]);
      if (methods[i] == BY_US)
        continue;
      header.skips_plugins = methods[i] != BY_PLUGINS;
      kvs_append_bytes (batch, &header, sizeof header);
      kvs_append_bytes (batch, records[i].data, records[i].size);
    }
  return batch;
}

/* Moves the record at @position among those sent, or else the last of them, to the next method. */
static void
fall_back (KvsPrinter *printer, const KvsRecord *records, guint n_records, guint8 *methods,
           guint32 position, KvsPrintOutcome outcome)
{
  guint culprit = 0, type;
  _Atomic guint8 *crashes;

  for (guint i = 0, n_sent = 0; i < n_records && n_sent <= position; i++)
    if (methods[i] != BY_US)
      {
        culprit = i;
        n_sent++;
      }
  type = records[culprit].type;
  crashes = &printer->histories[type].crashes[methods[culprit]];
  *crashes += outcome == KVS_PRINT_HUNG ? MAX_CRASHES : 1;

  if (++methods[culprit] == BY_US)
    warn_of_raw_text (printer, type);
  else
    warn_once (printer, type, WARNED_PLUGIN,
               outcome == KVS_PRINT_HUNG
                   ? _ ("A plugin stopped responding on %s, so the default text is shown.")
                   : _ ("A plugin crashed on %s, so the default text is shown."),
               get_format (printer, type)->name);
}

static void
unpack_texts (KvsPrinter *printer, const KvsRecord *records, guint n_records, const guint8 *methods,
              GBytes *reply, GString *texts)
{
  gsize left = 0;
  const char *next = reply ? g_bytes_get_data (reply, &left) : NULL;

  for (guint i = 0; i < n_records; i++)
    {
      const char *end = methods[i] != BY_US && next ? memchr (next, '\0', left) : NULL;

      if (end && *next == KVS_TEXT_PRINTED)
        kvs_append_bytes (texts, next + 1, end - next - 1);
      else
        {
          if (methods[i] != BY_US)
            warn_of_raw_text (printer, records[i].type);
          kvs_event_append_plain_text (printer->setup.trace, &records[i], texts);
        }
      g_string_append_c (texts, '\0');
      if (end)
        {
          left -= end + 1 - next;
          next = end + 1;
        }
    }
}

static gboolean
print_batch (KvsPrinter *printer, const KvsRecord *records, guint n_records, GString *texts,
             KvsJob *job, GError **error)
{
  guint8 methods[BATCH_RECORDS];
  g_autoptr (GBytes) reply = NULL;

  memset (methods, kvs_printer_has_plugins (printer) ? BY_PLUGINS : BY_LIBRARY, n_records);
  while (!reply)
    {
      g_autoptr (GString) batch = pack_batch (printer, records, n_records, methods);
      g_autoptr (KvsPrintProcess) process = NULL;
      KvsPrintOutcome outcome;

      if (batch->len == 0)
        break;
      if (!kvs_job_check (job, error))
        return FALSE;
      process = take_process (printer, job, error);
      if (!process)
        return FALSE;
      outcome = kvs_print_process_run (process, batch, &reply, job);
      if (outcome == KVS_PRINT_DONE)
        g_async_queue_push_front (printer->idle, g_steal_pointer (&process));
      else if (outcome != KVS_PRINT_CANCELLED)
        fall_back (printer, records, n_records, methods, kvs_print_process_get_position (process),
                   outcome);
    }
  unpack_texts (printer, records, n_records, methods, reply, texts);
  return TRUE;
}

static gboolean
print_own (KvsPrinter *printer, const KvsRecord *records, guint n_records, GString *texts,
           KvsJob *job, GError **error)
{
  for (guint done = 0; done < n_records; done += BATCH_RECORDS)
    if (!print_batch (printer, records + done, MIN (BATCH_RECORDS, n_records - done), texts, job,
                      error))
      return FALSE;
  return TRUE;
}

/* Prints each trace's records together, and then puts the texts back in order. */
static gboolean
print_mixed (KvsPrinter *printer, const KvsRecord *records, guint n_records, GString *texts,
             KvsJob *job, GError **error)
{
  g_autofree gsize *next_texts = g_new0 (gsize, 1 + printer->guests->len);
  g_autofree KvsRecord *own = g_new (KvsRecord, n_records);
  g_autoptr (GString) by_source = g_string_new (NULL);

  for (guint source = 0; source <= printer->guests->len; source++)
    {
      guint n_own = 0;

      for (guint i = 0; i < n_records; i++)
        if (records[i].source == source)
          own[n_own++] = records[i];
      next_texts[source] = by_source->len;
      if (!print_own (source ? printer->guests->pdata[source - 1] : printer, own, n_own, by_source,
                      job, error))
        return FALSE;
    }
  for (guint i = 0; i < n_records; i++)
    {
      const char *text = by_source->str + next_texts[records[i].source];
      const gsize size = strlen (text) + 1;

      g_string_append_len (texts, text, (gssize) size);
      next_texts[records[i].source] += size;
    }
  return TRUE;
}

gboolean
kvs_printer_print (KvsPrinter *printer, const KvsRecord *records, guint n_records, GString *texts,
                   KvsJob *job, GError **error)
{
  return (printer->guests->len > 0 ? print_mixed : print_own) (printer, records, n_records, texts,
                                                               job, error);
}
