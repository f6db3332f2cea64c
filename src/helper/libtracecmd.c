/* Reads a trace.dat with libtracecmd, for input/tracedat/libtracecmd-reader.c. */

#include "base/limits.h"
#include "helper/formats.h"
#include "helper/modes.h"
#include "input/helper.h"
#include "input/protocol.h"
#include "input/spool.h"

#include <trace-cmd.h>
#include <unistd.h>
#include <zlib.h>

#define DELIVERY_SIZE (256 << 10)
#define COMMON_SIZE 8
#define FLAG_IN_NANOSECONDS 4

/* The library exports these without declaring them, so any may be gone in a later version. */
typedef struct
{
  int weight;
  const char *name;
  const char *version;
  int (*compress) (void *context, const void *in, int in_size, void *out, int out_size);
  int (*uncompress) (void *context, const void *in, int in_size, void *out, int out_size);
  unsigned int (*compress_size) (void *context, unsigned int size);
  bool (*is_supported) (const char *name, const char *version);
  void *(*new_context) (void);
  void (*free_context) (void *context);
} Compression;

extern int tracecmd_compress_proto_register (Compression *compression) __attribute__ ((weak));
extern unsigned long tracecmd_get_flags (struct tracecmd_input *input) __attribute__ ((weak));
extern const char *tracecmd_get_uname (struct tracecmd_input *input) __attribute__ ((weak));
extern const char *tracecmd_get_trace_clock (struct tracecmd_input *input) __attribute__ ((weak));

typedef struct
{
  struct tep_handle *tep;
  struct trace_seq text;
  GByteArray *record;
  GByteArray *compressed;
  GHashTable *named_tids;
} Export;

static int
decompress_zlib (void *context, const void *in, int in_size, void *out, int out_size)
{
  uLongf size = out_size;

  return uncompress (out, &size, in, in_size) == Z_OK ? (int) size : -1;
}

static unsigned int
bound_zlib (void *context, unsigned int size)
{
  return compressBound (size);
}

static bool
is_zlib (const char *name, const char *version)
{
  return g_strcmp0 (name, "zlib") == 0;
}

/* Debian 12 builds the library without zlib, which other builds write by default. */
static void
add_zlib (void)
{
  /* We never compress, but the library insists on a function for that too. */
  Compression zlib = { .weight = 10,
                       .name = "zlib",
                       .version = ZLIB_VERSION,
                       .compress = decompress_zlib,
                       .uncompress = decompress_zlib,
                       .compress_size = bound_zlib,
                       .is_supported = is_zlib };

  if (tracecmd_compress_proto_register)
    tracecmd_compress_proto_register (&zlib);
}

static void
deliver (KvsTracecmdMessage kind, GVariant *payload)
{
  if (!kvs_message_send (KVS_HELPER_SOCKET_FD,
                         g_variant_new (KVS_TRACECMD_MESSAGE_TYPE, kind, payload)))
    _exit (0);
}

static void
deliver_header (struct tracecmd_input *input, struct tep_handle *tep)
{
  const char *clock = tracecmd_get_trace_clock ? tracecmd_get_trace_clock (input) : NULL;
  const char *uname = tracecmd_get_uname ? tracecmd_get_uname (input) : NULL;

  deliver (KVS_TRACECMD_HEADER,
           g_variant_new ("(buub^ay^ay)", (gboolean) tep_is_file_bigendian (tep),
                          tep_get_header_page_size (tep), tep_get_cpus (tep),
                          tracecmd_get_flags && (tracecmd_get_flags (input) & FLAG_IN_NANOSECONDS),
                          clock ? clock : "", uname ? uname : ""));
}

/* A delivered record is its fixed fields and then its text: the library keeps no format's source
 * with which to print it later. */
static guint
get_text_offset (const struct tep_event *event)
{
  guint end = COMMON_SIZE;

  for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
    end = MAX (end, MIN ((guint) field->offset + field->size, KVS_MAX_PAGE_SIZE));
  return end;
}

static void
deliver_formats (struct tep_handle *tep)
{
  for (int i = 0; i < tep_get_events_count (tep); i++)
    {
      const struct tep_event *event = tep_get_event (tep, i);

      deliver (KVS_TRACECMD_FORMAT,
               g_variant_new ("(uu^ay^ay@" KVS_LAYOUT_TYPE ")", event->id, get_text_offset (event),
                              event->system, event->name, kvs_describe_layout (event)));
    }
}

static void
flush_records (Export *export)
{
  deliver (KVS_TRACECMD_RECORDS,
           g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, export->compressed->data,
                                      export->compressed->len, 1));
  g_byte_array_set_size (export->compressed, 0);
}

static void
add_event (Export *export, struct tep_record *in)
{
  const struct tep_event *event =
      in->size >= COMMON_SIZE ? tep_find_event_by_record (export->tep, in) : NULL;
  KvsRecord out = { .time = (gint64) in->ts, .cpu = in->cpu, .pid = KVS_UNKNOWN };

  if (event && (guint) in->size >= get_text_offset (event))
    {
      trace_seq_reset (&export->text);
      tep_print_event (export->tep, &export->text, in, "%s", TEP_PRINT_INFO);
      g_byte_array_set_size (export->record, 0);
      g_byte_array_append (export->record, in->data, get_text_offset (event));
      g_byte_array_append (export->record, (const guint8 *) export->text.buffer, export->text.len);
      out.data = export->record->data;
      out.size = export->record->len;
      out.type = event->id;
      out.tid = tep_data_pid (export->tep, in);
    }
  if (out.tid > 0 && g_hash_table_add (export->named_tids, GINT_TO_POINTER (out.tid)) &&
      tep_is_pid_registered (export->tep, out.tid))
    deliver (KVS_TRACECMD_TASK,
             g_variant_new ("(i^ay)", out.tid, tep_data_comm_from_pid (export->tep, out.tid)));
  kvs_record_serialize (&out, export->compressed);
}

static void
deliver_buffer (Export *export, struct tracecmd_input *input, const char *name)
{
  deliver (KVS_TRACECMD_BUFFER, g_variant_new_bytestring (name ? name : ""));
  for (int cpu = 0; cpu < tep_get_cpus (export->tep); cpu++)
    {
      struct tep_record *previous = NULL;

      /* Holding the previous record keeps the library from unpacking its chunk again. */
      for (struct tep_record *record; (record = tracecmd_read_data (input, cpu)); previous = record)
        {
          if (record->missed_events)
            kvs_record_serialize (
                &(KvsRecord){ .type = KVS_RECORD_LOST,
                              .cpu = cpu,
                              .size = CLAMP (record->missed_events, 0, G_MAXUINT32) },
                export->compressed);
          add_event (export, record);
          if (export->compressed->len >= DELIVERY_SIZE)
            flush_records (export);
          tracecmd_free_record (previous);
        }
      tracecmd_free_record (previous);
    }
  flush_records (export);
}

int
kvs_serve_libtracecmd (const char *const *arguments)
{
  Export export = { .record = g_byte_array_new (),
                    .compressed = g_byte_array_new (),
                    .named_tids = g_hash_table_new (NULL, NULL) };
  struct tracecmd_input *input;

  kvs_silence_libraries ();
  add_zlib ();
  lseek (KVS_HELPER_FILE_FD, 0, SEEK_SET);
  input = tracecmd_open_fd (KVS_HELPER_FILE_FD, TRACECMD_FL_LOAD_NO_PLUGINS);
  if (!input)
    return 1;
  export.tep = tracecmd_get_tep (input);
  trace_seq_init (&export.text);

  deliver_header (input, export.tep);
  deliver_formats (export.tep);
  deliver_buffer (&export, input, "");
  for (int i = 0; i < tracecmd_buffer_instances (input); i++)
    {
      struct tracecmd_input *instance = tracecmd_buffer_instance_handle (input, i);

      if (!instance)
        return 1;
      deliver_buffer (&export, instance, tracecmd_buffer_instance_name (input, i));
    }
  deliver (KVS_TRACECMD_END, g_variant_new ("()"));
  return 0;
}
