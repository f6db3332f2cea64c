#include "fixtures.h"
#include "synth-private.h"

#define FIRST_FORMAT_ID 300
#define COMMON_FIELDS                                                                              \
  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                           \
  "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"                           \
  "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"                   \
  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"

static void
free_format (gpointer data)
{
  KvsSynthFormat *format = data;
  for (guint i = 0; i < format->fields->len; i++)
    g_free (g_array_index (format->fields, KvsSynthField, i).name);
  g_array_unref (format->fields);
  g_free (format->system);
  g_free (format->name);
  g_free (format->text);
  g_free (format);
}

static void
free_thread (gpointer data)
{
  KvsSynthThread *thread = data;
  g_free (thread->comm);
  g_free (thread);
}

KvsSynth *
kvs_synth_new (const KvsSynthMachine *machine)
{
  KvsSynth *s = g_new0 (KvsSynth, 1);
  if (machine)
    s->machine = *machine;
  s->machine.arch = s->machine.arch ?: "x86_64";
  s->machine.long_size = s->machine.long_size ?: 8;
  s->machine.page_size = s->machine.page_size ?: 4096;
  s->machine.n_cpus = s->machine.n_cpus ?: 1;
  s->formats = g_ptr_array_new_with_free_func (free_format);
  s->formats_by_name = g_hash_table_new (g_str_hash, g_str_equal);
  s->threads = g_hash_table_new_full (NULL, NULL, NULL, free_thread);
  s->instances = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (s->instances, g_strdup (""));
  s->items = g_array_new (FALSE, FALSE, sizeof (KvsSynthItem));
  s->streams = g_ptr_array_new ();
  s->record.big_endian = s->machine.big_endian;
  return s;
}

void
kvs_synth_free (KvsSynth *s)
{
  for (guint i = 0; i < s->streams->len; i++)
    {
      KvsSynthSink *sink = s->streams->pdata[i];
      sink->finish (sink);
    }
  for (guint i = 0; i < s->items->len; i++)
    g_free ((gpointer) g_array_index (s->items, KvsSynthItem, i).data);
  g_ptr_array_unref (s->streams);
  g_array_unref (s->items);
  g_ptr_array_unref (s->instances);
  g_hash_table_unref (s->threads);
  g_hash_table_unref (s->formats_by_name);
  g_ptr_array_unref (s->formats);
  kvs_blob_clear (&s->record);
  g_free (s);
}

static guint
type_size (const KvsSynth *s, const char *type)
{
  if (strstr (type, "__data_loc"))
    return 4;
  if (strstr (type, "64") || strstr (type, "long long") || strstr (type, "gpa_t"))
    return 8;
  if (strstr (type, "long") || strchr (type, '*'))
    return s->machine.long_size;
  if (strstr (type, "16") || strstr (type, "short"))
    return 2;
  if (strchr (type, '8') || strstr (type, "char") || strstr (type, "bool"))
    return 1;
  return 4;
}

static gboolean
type_is_signed (const char *type)
{
  type += strspn (type, "_");
  return type[0] != 'u' && !g_str_equal (type, "bool") && !g_str_equal (type, "gpa_t");
}

static void
add_field (const KvsSynth *s, KvsSynthFormat *format, const char *declaration, GString *text)
{
  const char *space = strrchr (declaration, ' ');
  g_assert_nonnull (space);
  g_autofree char *type = g_strndup (declaration, space - declaration);
  const char *bracket = strchr (space, '[');
  guint unit = type_size (s, type);
  KvsSynthField field = {
    .name = g_strndup (space + 1, strcspn (space + 1, "[")),
    .kind = bracket                       ? KVS_FIELD_ARRAY
            : strstr (type, "__data_loc") ? KVS_FIELD_DATA_LOC
                                          : KVS_FIELD_NUMBER,
    .offset = (format->size + unit - 1) / unit * unit,
    .size = bracket ? unit * g_ascii_strtoull (bracket + 1, NULL, 10) : unit,
  };
  g_array_append_val (format->fields, field);
  format->size = field.offset + field.size;
  g_string_append_printf (text, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", declaration,
                          field.offset, field.size, type_is_signed (type));
}

static char *
plain_print_format (const KvsSynthFormat *format)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) arguments = g_string_new (NULL);
  for (guint i = 0; i < format->fields->len; i++)
    {
      const KvsSynthField *field = &g_array_index (format->fields, KvsSynthField, i);
      g_string_append_printf (text, "%s%s=%s", i ? " " : "", field->name,
                              field->kind != KVS_FIELD_NUMBER ? "%s"
                              : field->size == 8              ? "%llu"
                                                              : "%u");
      g_string_append_printf (arguments,
                              field->kind == KVS_FIELD_DATA_LOC ? ", __get_str(%s)" : ", REC->%s",
                              field->name);
    }
  return g_strdup_printf ("\"%s\"%s", text->str, arguments->str);
}

const KvsSynthFormat *
kvs_synth_declare (KvsSynth *s, const char *name, const char *fields, const char *print_format)
{
  const char *colon = strchr (name, ':');
  g_assert_nonnull (colon);
  g_assert_cmpuint (s->streams->len, ==, 0);

  KvsSynthFormat *format = g_new0 (KvsSynthFormat, 1);
  format->system = g_strndup (name, colon - name);
  format->name = g_strdup (colon + 1);
  format->index = s->formats->len;
  format->id = FIRST_FORMAT_ID + format->index;
  format->fields = g_array_new (FALSE, FALSE, sizeof (KvsSynthField));
  format->size = 8;

  GString *text = g_string_new (NULL);
  g_string_printf (text, "name: %s\nID: %u\nformat:\n" COMMON_FIELDS "\n", format->name,
                   format->id);
  g_auto (GStrv) declarations = g_strsplit (fields, ";", -1);
  for (guint i = 0; declarations[i]; i++)
    if (*g_strstrip (declarations[i]))
      add_field (s, format, declarations[i], text);
  g_autofree char *plain = plain_print_format (format);
  g_string_append_printf (text, "\nprint fmt: %s\n", print_format ?: plain);
  format->text = g_string_free (text, FALSE);

  g_ptr_array_add (s->formats, format);
  g_hash_table_insert (s->formats_by_name, format->name, format);
  return format;
}

const KvsSynthFormat *
kvs_synth_format (KvsSynth *s, const char *event)
{
  const KvsSynthFormat *format = g_hash_table_lookup (s->formats_by_name, event);
  return format ?: kvs_synth_declare_known (s, event);
}

KvsSynthThread *
kvs_synth_lookup_thread (const KvsSynth *s, int tid)
{
  return g_hash_table_lookup (s->threads, GINT_TO_POINTER (tid));
}

KvsSynthThread *
kvs_synth_set_thread (KvsSynth *s, int pid, int tid, const char *comm)
{
  KvsSynthThread *thread = g_new (KvsSynthThread, 1);
  *thread = (KvsSynthThread){ .pid = pid, .tid = tid, .comm = g_strdup (comm) };
  g_hash_table_insert (s->threads, GINT_TO_POINTER (tid), thread);
  return thread;
}

void
kvs_synth_thread (KvsSynth *s, int pid, int tid, const char *comm)
{
  kvs_synth_set_thread (s, pid, tid, comm);
  kvs_synth_rename (s, s->latest_time, tid, comm, FALSE);
}

void
kvs_synth_vcpu (KvsSynth *s, int pid, int tid, guint vcpu)
{
  g_autofree char *comm = g_strdup_printf ("CPU %u/KVM", vcpu);
  kvs_synth_thread (s, pid, tid, comm);
  kvs_synth_lookup_thread (s, tid)->vcpu = vcpu;
}

void
kvs_synth_add (KvsSynth *s, KvsSynthItem *item)
{
  const KvsSynthThread *thread = kvs_synth_lookup_thread (s, item->tid);
  item->pid = thread ? thread->pid : item->tid;
  item->instance = s->instance;
  s->latest_time = MAX (s->latest_time, item->time);
  if (s->streams->len == 0)
    {
      s->machine.n_cpus = MAX (s->machine.n_cpus, item->cpu + 1);
      item->data = g_memdup2 (item->data, item->size);
      g_array_append_val (s->items, *item);
    }
  g_assert (item->cpu < s->machine.n_cpus);
  for (guint i = 0; i < s->streams->len; i++)
    {
      KvsSynthSink *sink = s->streams->pdata[i];
      sink->add (sink, item);
    }
}

void
kvs_synth_set_in_handler (KvsSynth *s, gboolean in_handler)
{
  s->in_handler = in_handler;
}

void
kvs_synth_emit_values (KvsSynth *s, guint64 time, guint cpu, int tid, const KvsSynthFormat *format,
                       const guint64 *values, guint n_values)
{
  KvsBlob *record = &s->record;
  g_assert (n_values <= format->fields->len);
  record->size = 0;
  kvs_blob_extend (record, format->size);
  kvs_blob_set (record, 0, 2, format->id);
  kvs_blob_set (record, 2, 1, s->in_handler ? 0x08 : 0);
  kvs_blob_set (record, 4, 4, tid);
  for (guint i = 0; i < n_values; i++)
    {
      const KvsSynthField *field = &g_array_index (format->fields, KvsSynthField, i);
      const char *text = (const char *) (guintptr) values[i] ?: "";
      if (field->kind == KVS_FIELD_NUMBER)
        kvs_blob_set (record, field->offset, field->size, values[i]);
      else if (field->kind == KVS_FIELD_ARRAY)
        memcpy (record->data + field->offset, text, strnlen (text, field->size));
      else
        {
          kvs_blob_set (record, field->offset, 4, (strlen (text) + 1) << 16 | record->size);
          kvs_blob_string (record, text);
        }
    }
  kvs_blob_align (record, 4);
  kvs_synth_add (s, &(KvsSynthItem){ .kind = KVS_ITEM_EVENT,
                                     .time = time,
                                     .cpu = cpu,
                                     .tid = tid,
                                     .format = format,
                                     .data = record->data,
                                     .size = record->size });
}

static void
assign (const KvsSynthFormat *format, guint64 *values, const char *assignment)
{
  for (guint i = 0; i < format->fields->len; i++)
    {
      const KvsSynthField *field = &g_array_index (format->fields, KvsSynthField, i);
      if (!g_str_has_prefix (assignment, field->name) || assignment[strlen (field->name)] != '=')
        continue;
      const char *value = assignment + strlen (field->name) + 1;
      char *end = NULL;
      values[i] = field->kind == KVS_FIELD_NUMBER ? g_ascii_strtoull (value, &end, 0)
                                                  : KVS_SYNTH_TEXT (value);
      if (!end || !*end)
        return;
    }
  g_error ("%s cannot take \"%s\"", format->name, assignment);
}

void
kvs_synth_emit (KvsSynth *s, guint64 time, guint cpu, int tid, const char *event,
                const char *values, ...)
{
  va_list arguments;
  va_start (arguments, values);
  g_autofree char *text = values ? g_strdup_vprintf (values, arguments) : NULL;
  va_end (arguments);

  const KvsSynthFormat *format = kvs_synth_format (s, event);
  g_autofree guint64 *numbers = g_new0 (guint64, format->fields->len + 1);
  g_auto (GStrv) assignments = NULL;
  if (text && *text && !g_shell_parse_argv (text, NULL, &assignments, NULL))
    g_error ("Cannot split \"%s\"", text);
  for (guint i = 0; assignments && assignments[i]; i++)
    assign (format, numbers, assignments[i]);
  kvs_synth_emit_values (s, time, cpu, tid, format, numbers, format->fields->len);
}

void
kvs_synth_lose (KvsSynth *s, guint cpu, guint64 count)
{
  kvs_synth_add (
      s,
      &(KvsSynthItem){ .kind = KVS_ITEM_LOSS, .time = s->latest_time, .cpu = cpu, .count = count });
}

void
kvs_synth_skip (KvsSynth *s, guint cpu, guint64 count)
{
  kvs_synth_add (s, &(KvsSynthItem){ .kind = KVS_ITEM_SKIP, .cpu = cpu, .count = count });
}

void
kvs_synth_instance (KvsSynth *s, const char *name)
{
  if (g_ptr_array_find_with_equal_func (s->instances, name, g_str_equal, &s->instance))
    return;
  g_assert_cmpuint (s->streams->len, ==, 0);
  s->instance = s->instances->len;
  g_ptr_array_add (s->instances, g_strdup (name));
}

static const char *
resolve (const char *name)
{
  return g_path_is_absolute (name) ? g_intern_string (name) : kvs_test_scratch (name);
}

static KvsSynthSink *
replay (const KvsSynth *s, KvsSynthSink *sink)
{
  for (guint i = 0; i < s->items->len; i++)
    sink->add (sink, &g_array_index (s->items, KvsSynthItem, i));
  return sink;
}

const char *
kvs_synth_stream_dat (KvsSynth *s, const char *name, const KvsSynthDat *settings)
{
  const char *path = resolve (name);
  g_ptr_array_add (s->streams,
                   replay (s, kvs_synth_dat_sink (s, path, settings ?: &(KvsSynthDat){ 0 })));
  return path;
}

const char *
kvs_synth_stream_perf (KvsSynth *s, const char *name, const KvsSynthPerf *settings)
{
  const char *path = resolve (name);
  g_ptr_array_add (s->streams,
                   replay (s, kvs_synth_perf_sink (s, path, settings ?: &(KvsSynthPerf){ 0 })));
  return path;
}

static const char *
finish_last_stream (KvsSynth *s, const char *path)
{
  KvsSynthSink *sink = g_ptr_array_steal_index (s->streams, s->streams->len - 1);
  sink->finish (sink);
  return path;
}

const char *
kvs_synth_save_dat (KvsSynth *s, const char *name, const KvsSynthDat *settings)
{
  return finish_last_stream (s, kvs_synth_stream_dat (s, name, settings));
}

const char *
kvs_synth_save_perf (KvsSynth *s, const char *name, const KvsSynthPerf *settings)
{
  return finish_last_stream (s, kvs_synth_stream_perf (s, name, settings));
}
