/* The description of the events: trace.dat's headers, and perf.data's tracing data. */
#include "synth-private.h"

void
kvs_synth_put_magic (const KvsSynth *s, KvsBlob *out, const char *version)
{
  kvs_blob_bytes (out, "\027\010Dtracing", 10);
  kvs_blob_string (out, version);
  kvs_blob_bytes (out, (guint8[]){ s->machine.big_endian, s->machine.long_size }, 2);
  kvs_blob_u32 (out, s->machine.page_size);
}

static void
put_headers (const KvsSynth *s, KvsBlob *out)
{
  static const char event[] =
      "# compressed entry header\n"
      "\ttype_len    :    5 bits\n\ttime_delta  :   27 bits\n\tarray       :   32 bits\n\n"
      "\tpadding     : type == 29\n\ttime_extend : type == 30\n\ttime_stamp : type == 31\n"
      "\tdata max type_len  == 28\n";
  guint word = s->machine.long_size;
  g_autofree char *page =
      g_strdup_printf ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                       "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
                       "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                       "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
                       word, 8 + word, s->machine.page_size - 8 - word);
  kvs_blob_string (out, "header_page");
  kvs_blob_counted (out, 8, page, strlen (page));
  kvs_blob_string (out, "header_event");
  kvs_blob_counted (out, 8, event, strlen (event));
}

static void
put_system (const KvsSynth *s, KvsBlob *out, const char *system)
{
  kvs_blob_string (out, system);
  gsize count_offset = out->size;
  kvs_blob_u32 (out, 0);
  for (guint i = 0, count = 0; i < s->formats->len; i++)
    {
      const KvsSynthFormat *format = s->formats->pdata[i];
      if (!g_str_equal (format->system, system))
        continue;
      kvs_blob_counted (out, 8, format->text, strlen (format->text));
      kvs_blob_set (out, count_offset, 4, ++count);
    }
}

static void
put_formats (const KvsSynth *s, KvsBlob *out)
{
  g_autoptr (GHashTable) systems = g_hash_table_new (g_str_hash, g_str_equal);
  gsize count_offset = out->size;
  kvs_blob_u32 (out, 0);
  for (guint i = 0; i < s->formats->len; i++)
    {
      const KvsSynthFormat *format = s->formats->pdata[i];
      if (g_hash_table_add (systems, format->system))
        put_system (s, out, format->system);
    }
  kvs_blob_set (out, count_offset, 4, g_hash_table_size (systems));
}

static void
put_kallsyms (KvsBlob *out, guint n_symbols)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (guint i = 0; i < n_symbols; i++)
    g_string_append_printf (text, "ffffffff%08x T kernel_function_%u\n", 0x81000000 + 64 * i, i);
  kvs_blob_counted (out, 4, text->str, text->len);
}

static void
put_comms (const KvsSynth *s, KvsBlob *out)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, s->threads);
  for (gpointer value; g_hash_table_iter_next (&iter, NULL, &value);)
    {
      const KvsSynthThread *thread = value;
      g_string_append_printf (text, "%d %s\n", thread->tid, thread->comm);
    }
  kvs_blob_counted (out, 8, text->str, text->len);
}

void
kvs_synth_put_part (const KvsSynth *s, KvsBlob *out, KvsSynthPart part, guint n_symbols)
{
  switch (part)
    {
    case KVS_PART_HEADERS:
      put_headers (s, out);
      break;
    case KVS_PART_FORMATS:
      put_formats (s, out);
      break;
    case KVS_PART_KALLSYMS:
      put_kallsyms (out, n_symbols);
      break;
    case KVS_PART_COMMS:
      put_comms (s, out);
      break;
    default:
      kvs_blob_u32 (out, 0);
    }
}
