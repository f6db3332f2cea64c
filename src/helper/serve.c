#include "base/append.h"
#include "helper/modes.h"
#include "helper/parent.h"
#include "helper/plugins.h"
#include "helper/records.h"

#include <unistd.h>

#define MEMO_SLOTS (1 << 14)
#define MAX_CACHED_SIZE 512

/* A guest repeats itself: most records equal a recent one, and need not be printed again. */
typedef struct
{
  guint32 size;
  guint32 type;
  char *data; /* the record, then its text */
} CachedText;

typedef struct
{
  struct tep_handle *tep;
  struct tep_handle *symbols; /* holds kallsyms, once an address was looked up */
  gboolean has_printk;
  GHashTable *events; /* format id → struct tep_event, or NULL for a broken one */
  struct trace_seq text;
  CachedText cache[MEMO_SLOTS];
} Server;

static char *
resolve_address (void *user_data, unsigned long long *address, char **module)
{
  Server *server = user_data;
  const char *name;

  if (!server->symbols)
    {
      g_autoptr (GString) kallsyms = kvs_parent_request (KVS_PRINT_NEED_KALLSYMS, 0);

      server->symbols = tep_alloc ();
      tep_parse_kallsyms (server->symbols, kallsyms->str);
    }
  name = tep_find_function (server->symbols, *address);
  if (name)
    *address = tep_find_function_address (server->symbols, *address);
  *module = NULL;
  return (char *) name;
}

/* libtraceevent takes any long that it prints with %s for the address of a kernel string, and
 * indexes those strings only once. */
static void
load_printk_if_needed (Server *server, const struct tep_event *event)
{
  for (const struct tep_format_field *field = event->format.fields; field && !server->has_printk;
       field = field->next)
    if (!(field->flags & TEP_FIELD_IS_ARRAY) && field->size == tep_get_long_size (server->tep))
      {
        g_autoptr (GString) strings = kvs_parent_request (KVS_PRINT_NEED_PRINTK, 0);

        tep_parse_printk_formats (server->tep, strings->str);
        server->has_printk = TRUE;
      }
}

static struct tep_event *
get_event (Server *server, guint32 type)
{
  g_autoptr (GString) answer = NULL;
  gpointer event;
  gsize skipped;

  if (g_hash_table_lookup_extended (server->events, GUINT_TO_POINTER (type), NULL, &event))
    return event;
  answer = kvs_parent_request (KVS_PRINT_NEED_FORMAT, type);
  skipped = MIN (strlen (answer->str) + 1, answer->len);
  /* A print format that fails to parse still leaves an event, whose fields are then printed. */
  tep_parse_event (server->tep, answer->str + skipped, answer->len - skipped, answer->str);
  event = tep_find_event (server->tep, (int) type);
  if (event)
    load_printk_if_needed (server, event);
  g_hash_table_insert (server->events, GUINT_TO_POINTER (type), event);
  return event;
}

/* NULL where the record does not fit its format. */
static const char *
print_record (Server *server, struct tep_event *event, const KvsPrintHeader *header,
              const guint8 *data)
{
  struct tep_record record;

  if (!kvs_tep_record_set (&record, event, header, data))
    return NULL;
  trace_seq_reset (&server->text);
  event->flags &= ~TEP_EVENT_FL_NOHANDLE;
  event->flags |= header->skips_plugins ? TEP_EVENT_FL_NOHANDLE : 0;
  tep_print_event (server->tep, &server->text, &record, "%s", TEP_PRINT_INFO);

  while (server->text.len > 0 && server->text.buffer[server->text.len - 1] == '\n')
    server->text.len--;
  trace_seq_terminate (&server->text);
  return server->text.buffer;
}

static guint64
mix (guint64 hash, guint64 word)
{
  hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static CachedText *
find_cached_text (Server *server, const guint8 *data, guint32 size)
{
  guint64 hash = size;
  guint64 word = 0;
  guint32 done = 0;

  /* A copy of constant size compiles to one load. */
  for (; done + sizeof word <= size; done += sizeof word)
    {
      memcpy (&word, data + done, sizeof word);
      hash = mix (hash, word);
    }
  for (word = 0; done < size; done++)
    word = word << 8 | data[done];
  hash = mix (hash, word);
  return &server->cache[hash % MEMO_SLOTS];
}

static const char *
get_text (Server *server, const KvsPrintHeader *header, const guint8 *data)
{
  struct tep_event *event = get_event (server, header->type);
  const char *text;
  CachedText *cached;

  if (!event)
    return NULL;
  /* A plugin's text is not cached, as it may depend on the plugin's state or on the time. */
  if ((event->handler && !header->skips_plugins) || header->size > MAX_CACHED_SIZE)
    return print_record (server, event, header, data);

  cached = find_cached_text (server, data, header->size);
  if (cached->data && cached->type == header->type && cached->size == header->size &&
      memcmp (cached->data, data, header->size) == 0)
    return cached->data + cached->size;
  text = print_record (server, event, header, data);
  if (text)
    {
      gsize text_size = strlen (text) + 1;
      char *copy = g_realloc (cached->data, header->size + text_size);

      memcpy (copy, data, header->size);
      memcpy (copy + header->size, text, text_size);
      *cached = (CachedText){ .size = header->size, .type = header->type, .data = copy };
    }
  return text;
}

static void
print_batch (Server *server, GVariant *batch, GString *texts)
{
  const guint8 *next = g_variant_get_data (batch);
  const guint8 *end = next + g_variant_get_size (batch);

  g_string_truncate (texts, 0);
  for (guint32 position = 0; next < end; position++)
    {
      KvsPrintHeader header;
      const char *text;

      kvs_parent_set_position (position);
      memcpy (&header, next, sizeof header);
      text = get_text (server, &header, next + sizeof header);
      g_string_append_c (texts, text ? KVS_TEXT_PRINTED : KVS_TEXT_UNFIT);
      if (text)
        kvs_append_bytes (texts, text, strlen (text));
      g_string_append_c (texts, '\0');
      next += sizeof header + header.size;
    }
  kvs_parent_send (KVS_PRINT_TEXTS, 0, texts->str, texts->len);
}

int
kvs_serve_printing (const char *const *arguments)
{
  static Server server;
  g_autoptr (GString) texts = g_string_new (NULL);
  const char *const *plugins = arguments + 2;

  if (!arguments[0] || !arguments[1])
    return EXIT_FAILURE;
  /* What a plugin prints must not get into the parent's CSV. */
  dup2 (STDERR_FILENO, STDOUT_FILENO);
  kvs_parent_watch ();
  tep_set_loglevel (TEP_LOG_NONE);
  server.tep = kvs_tep_new (arguments);
  server.events = g_hash_table_new (NULL, NULL);
  trace_seq_init (&server.text);
  tep_set_function_resolver (server.tep, resolve_address, &server);

  if (plugins[0])
    {
      g_autoptr (GString) tasks = kvs_parent_request (KVS_PRINT_NEED_TASKS, 0);

      tep_parse_saved_cmdlines (server.tep, tasks->str);
    }
  if (!kvs_plugins_load (server.tep, plugins))
    _exit (EXIT_FAILURE);
  kvs_parent_send (KVS_PRINT_READY, 0, "", 0);

  for (GVariant *batch; (batch = kvs_parent_receive ()); g_variant_unref (batch))
    print_batch (&server, batch, texts);

  kvs_plugins_unload (server.tep);
  fflush (NULL);
  /* What libtraceevent and Python leave allocated is not for a leak checker to report. */
  _exit (EXIT_SUCCESS);
}
