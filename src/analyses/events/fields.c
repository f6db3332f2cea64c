#include "analyses/events/fields.h"

#include "base/append.h"

#define MADE_UP_ID 1
/* A field of this size that is no number only says where a text lay in the kernel's record. */
#define LOCATION_SIZE 4
#define MAX_ABSENT_FIELDS 16

/* It goes before the data of a made-up record, in the byte order of the recording. */
typedef struct
{
  guint32 common_type;
  guint32 common_pid;
} MadeUpHeader;

static const struct
{
  const char *name;
  KvsFieldKind kind;
  gboolean needs_format_file;
} common_fields[] = {
  { .name = "COMM", .kind = KVS_FIELD_TEXT },
  { .name = "CPU", .kind = KVS_FIELD_NUMBER },
  { .name = "common_pid", .kind = KVS_FIELD_NUMBER },
  { .name = "common_type", .kind = KVS_FIELD_NUMBER, .needs_format_file = TRUE },
  { .name = "common_flags", .kind = KVS_FIELD_NUMBER, .needs_format_file = TRUE },
  { .name = "common_preempt_count", .kind = KVS_FIELD_NUMBER, .needs_format_file = TRUE },
};

/* It parses a copy, because other threads read the trace's own formats without a lock. */
static GArray *
parse_fields (const KvsSchema *schema, const KvsFormat *format, GError **error)
{
  g_autoptr (KvsSchema) scratch = kvs_schema_new ();
  KvsFormat *copy = kvs_schema_add (scratch, 0, format->system, format->name);

  scratch->big_endian = schema->big_endian;
  scratch->long_size = schema->long_size;
  copy->source = g_bytes_ref (format->source);
  copy->state = KVS_FORMAT_UNPARSED;
  return kvs_schema_parse (scratch, copy, error) ? g_array_ref (copy->fields) : NULL;
}

KvsEventFields *
kvs_event_fields_new (const KvsRecording *recording, const KvsFormat *format, GError **error)
{
  const KvsEventFields fields = {
    .recording = recording,
    .format = format,
    .fields = format->source ? parse_fields (recording->schema, format, error)
                             : g_array_ref (format->fields),
  };

  return fields.fields ? g_memdup2 (&fields, sizeof fields) : NULL;
}

void
kvs_event_fields_free (KvsEventFields *fields)
{
  g_array_unref (fields->fields);
  g_free (fields);
}

guint16
kvs_event_fields_find_absent (const KvsEventFields *fields, const KvsRecord *record)
{
  static const guint64 no_value = KVS_ABSENT;
  guint16 absent = 0;

  if (fields->format->source || !g_str_equal (fields->recording->format, "text"))
    return 0;
  for (guint i = 0; i < MIN (fields->fields->len, MAX_ABSENT_FIELDS); i++)
    {
      const KvsField *field = &g_array_index (fields->fields, KvsField, i);

      if (field->is_number && field->offset + sizeof no_value <= record->size &&
          memcmp (record->data + field->offset, &no_value, sizeof no_value) == 0)
        absent |= 1U << i;
    }
  return absent;
}

KvsFieldKind
kvs_event_fields_get_kind (const KvsEventFields *fields, guint16 absent, const char *name)
{
  const gboolean has_format_file = fields->format->source != NULL;

  for (guint i = 0; i < fields->fields->len; i++)
    {
      const KvsField *field = &g_array_index (fields->fields, KvsField, i);

      if (!g_str_equal (field->name, name) || (i < MAX_ABSENT_FIELDS && absent >> i & 1))
        continue;
      if (field->is_number)
        return KVS_FIELD_NUMBER;
      return has_format_file || field->size > LOCATION_SIZE ? KVS_FIELD_TEXT : KVS_FIELD_MISSING;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (common_fields); i++)
    if (g_str_equal (name, common_fields[i].name) &&
        (has_format_file || !common_fields[i].needs_format_file))
      return common_fields[i].kind;
  return KVS_FIELD_MISSING;
}

static void
append_field (GString *out, const KvsField *field, gsize shift)
{
  if (field->is_number)
    g_string_append_printf (out, "\tfield:int %s;", field->name);
  else
    g_string_append_printf (out, "\tfield:char %s[%u];", field->name, field->size);
  g_string_append_printf (out, "\toffset:%zu;\tsize:%u;\tsigned:%d;\n", field->offset + shift,
                          field->size, field->is_signed);
}

/* Text can name a field in ways that would spoil the format file, and that no expression can. */
static gboolean
is_identifier (const char *name)
{
  return !g_ascii_isdigit (*name) &&
         !name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

void
kvs_event_fields_append_format (const KvsEventFields *fields, GString *out)
{
  GBytes *source = fields->format->source;

  if (source)
    {
      kvs_append_bytes (out, g_bytes_get_data (source, NULL), g_bytes_get_size (source));
      return;
    }
  g_string_append_printf (out,
                          "name: event\nID: %d\nformat:\n"
                          "\tfield:int common_type;\toffset:0;\tsize:4;\tsigned:0;\n"
                          "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
                          MADE_UP_ID);
  for (guint i = 0; i < fields->fields->len; i++)
    if (is_identifier (g_array_index (fields->fields, KvsField, i).name))
      append_field (out, &g_array_index (fields->fields, KvsField, i), sizeof (MadeUpHeader));
  g_string_append (out, "\nprint fmt: \"\"\n");
}

static guint32
to_byte_order (guint32 value, gboolean big_endian)
{
  return big_endian ? GUINT32_TO_BE (value) : GUINT32_TO_LE (value);
}

void
kvs_event_fields_append_record (const KvsEventFields *fields, const KvsRecord *record, GString *out)
{
  const gboolean big_endian = fields->recording->schema->big_endian;
  const MadeUpHeader header = { .common_type = to_byte_order (MADE_UP_ID, big_endian),
                                .common_pid = to_byte_order (record->tid, big_endian) };

  if (fields->format->source)
    {
      kvs_append_bytes (out, record->data, record->size);
      return;
    }
  kvs_append_bytes (out, &header, sizeof header);
  kvs_append_bytes (out, record->data, MIN (record->size, fields->format->text_offset));
}
