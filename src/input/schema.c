#include "input/schema.h"

#include <stdlib.h>
#include <string.h>

static void
field_clear (gpointer data)
{
  g_free (((KvsField *) data)->name);
}

static void
symbol_clear (gpointer data)
{
  g_free (((KvsSymbol *) data)->name);
}

static void
table_free (gpointer data)
{
  KvsSymbolTable *table = data;

  g_free (table->field);
  g_array_unref (table->symbols);
  g_free (table);
}

static void
format_free (gpointer data)
{
  KvsFormat *format = data;

  g_free (format->system);
  g_free (format->name);
  g_clear_pointer (&format->source, g_bytes_unref);
  g_array_unref (format->fields);
  g_ptr_array_unref (format->tables);
  g_free (format);
}

KvsSchema *
kvs_schema_new (void)
{
  KvsSchema *schema = g_new0 (KvsSchema, 1);

  schema->big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
  schema->long_size = 8;
  schema->formats = g_ptr_array_new_with_free_func (format_free);
  schema->by_id = g_ptr_array_new ();
  schema->by_name =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  return schema;
}

void
kvs_schema_free (KvsSchema *schema)
{
  g_hash_table_unref (schema->by_name);
  g_ptr_array_unref (schema->by_id);
  g_ptr_array_unref (schema->formats);
  g_free (schema);
}

KvsFormat *
kvs_schema_add (KvsSchema *schema, guint id, const char *system, const char *name)
{
  GPtrArray *namesakes = g_hash_table_lookup (schema->by_name, name);
  KvsFormat *format;

  if (id >= KVS_MAX_EVENT_TYPES || kvs_schema_get (schema, id))
    return NULL;
  format = g_new0 (KvsFormat, 1);
  format->id = id;
  format->system = g_strdup (system);
  format->name = g_strdup (name);
  format->state = KVS_FORMAT_PARSED;
  format->fields = g_array_new (FALSE, FALSE, sizeof (KvsField));
  g_array_set_clear_func (format->fields, field_clear);
  format->tables = g_ptr_array_new_with_free_func (table_free);

  if (id >= schema->by_id->len)
    g_ptr_array_set_size (schema->by_id, (gint) id + 1);
  schema->by_id->pdata[id] = format;
  schema->is_format[id] = TRUE;
  g_ptr_array_add (schema->formats, format);
  if (!namesakes)
    g_hash_table_insert (schema->by_name, format->name, namesakes = g_ptr_array_new ());
  g_ptr_array_add (namesakes, format);
  return format;
}

KvsFormat *
kvs_schema_add_source (KvsSchema *schema, const char *system, const void *text, gsize size)
{
  g_autofree char *head = g_strndup (text, MIN (size, 512));
  g_auto (GStrv) lines = head ? g_strsplit (head, "\n", 3) : NULL;
  KvsFormat *format;
  guint64 id;

  if (!lines || g_strv_length (lines) < 3 || !g_str_has_prefix (lines[0], "name: ") ||
      !g_str_has_prefix (lines[1], "ID: ") ||
      !g_ascii_string_to_unsigned (lines[1] + strlen ("ID: "), 10, 0, G_MAXUINT, &id, NULL))
    return NULL;
  format = kvs_schema_add (schema, id, system, lines[0] + strlen ("name: "));
  if (format)
    {
      format->source = g_bytes_new (text, size);
      format->state = KVS_FORMAT_UNPARSED;
    }
  return format;
}

KvsFormat *
kvs_schema_find (const KvsSchema *schema, const char *system, const char *name)
{
  const GPtrArray *namesakes = g_hash_table_lookup (schema->by_name, name);

  for (guint i = 0; namesakes && i < namesakes->len; i++)
    {
      KvsFormat *format = namesakes->pdata[i];

      if (!system || !format->system || g_str_equal (format->system, system))
        return format;
    }
  return NULL;
}

void
kvs_format_add_field (KvsFormat *format, const char *name, guint offset, guint size,
                      gboolean is_signed, gboolean is_number)
{
  KvsField field = { .name = g_strdup (name),
                     .offset = offset,
                     .size = size,
                     .is_signed = is_signed,
                     .is_number = is_number };

  g_array_append_val (format->fields, field);
}

KvsSymbolTable *
kvs_format_add_table (KvsFormat *format, const char *field, gboolean is_flags)
{
  KvsSymbolTable *table = g_new (KvsSymbolTable, 1);

  table->field = g_strdup (field);
  table->is_flags = is_flags;
  table->symbols = g_array_new (FALSE, FALSE, sizeof (KvsSymbol));
  g_array_set_clear_func (table->symbols, symbol_clear);
  g_ptr_array_add (format->tables, table);
  return table;
}

const KvsField *
kvs_format_find_field (const KvsFormat *format, const char *name)
{
  for (guint i = 0; i < format->fields->len; i++)
    {
      const KvsField *field = &g_array_index (format->fields, KvsField, i);

      if (g_str_equal (field->name, name))
        return field;
    }
  return NULL;
}

const KvsSymbolTable *
kvs_format_find_table (const KvsFormat *format, const char *field, gboolean is_flags, guint nth)
{
  for (guint i = 0; format && i < format->tables->len; i++)
    {
      const KvsSymbolTable *table = format->tables->pdata[i];

      if (table->is_flags == is_flags && g_str_equal (table->field, field) && nth-- == 0)
        return table;
    }
  return NULL;
}

void
kvs_symbol_table_add (KvsSymbolTable *table, guint64 value, const char *name)
{
  KvsSymbol symbol = { .value = value, .name = g_strdup (name) };

  g_array_append_val (table->symbols, symbol);
}

const char *
kvs_symbol_table_lookup (const KvsSymbolTable *table, guint64 value, guint64 mask)
{
  for (guint i = 0; table && i < table->symbols->len; i++)
    {
      const KvsSymbol *symbol = &g_array_index (table->symbols, KvsSymbol, i);

      if (((symbol->value ^ value) & mask) == 0)
        return symbol->name;
    }
  return NULL;
}
