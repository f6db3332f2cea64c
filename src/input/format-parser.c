/* Sends event formats to the helper process, which parses them. */

#include "input/helper.h"
#include "input/protocol.h"

#define TIMEOUT_MS 10000

/* One child serves every trace of this process, and ends with it. */
G_LOCK_DEFINE_STATIC (parser);
static KvsHelper *parser;

void
kvs_format_take_layout (KvsFormat *format, GVariant *layout)
{
  g_autoptr (GVariantIter) fields = NULL;
  g_autoptr (GVariantIter) tables = NULL;
  GVariantIter *symbols;
  const char *name;
  guint offset, size;
  gboolean is_signed, is_number, is_flags;
  guint64 value;

  g_variant_get (layout, KVS_LAYOUT_TYPE, &fields, &tables);
  while (g_variant_iter_next (fields, "(^&ayuubb)", &name, &offset, &size, &is_signed, &is_number))
    kvs_format_add_field (format, name, offset, size, is_signed, is_number);
  while (g_variant_iter_next (tables, "(^&ayba(tay))", &name, &is_flags, &symbols))
    {
      KvsSymbolTable *table = kvs_format_add_table (format, name, is_flags);

      while (g_variant_iter_next (symbols, "(t^&ay)", &value, &name))
        kvs_symbol_table_add (table, value, name);
      g_variant_iter_free (symbols);
    }
  format->state = KVS_FORMAT_PARSED;
}

static gboolean
start_parser (GError **error)
{
  static const char *const arguments[] = { "formats", NULL };

  if (!parser)
    parser = kvs_helper_start (arguments, -1, error);
  return parser != NULL;
}

static gboolean
send_formats (const KvsSchema *schema, const GPtrArray *formats)
{
  GVariantBuilder texts;

  g_variant_builder_init (&texts, G_VARIANT_TYPE_BYTESTRING_ARRAY);
  for (guint i = 0; i < formats->len; i++)
    g_variant_builder_add_value (
        &texts, g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING,
                                          ((const KvsFormat *) formats->pdata[i])->source, TRUE));
  return kvs_message_send (
      kvs_helper_get_socket (parser),
      g_variant_new ("(buaay)", schema->big_endian, schema->long_size, &texts));
}

/* Returns how many of @formats the child has answered for before it died, if it did. */
static guint
ask (const KvsSchema *schema, const GPtrArray *formats)
{
  const gboolean is_sent = send_formats (schema, formats);
  guint count = 0;

  for (; is_sent && count < formats->len; count++)
    {
      g_autoptr (GVariant) reply = kvs_message_receive (kvs_helper_get_socket (parser),
                                                        KVS_FORMAT_REPLY_TYPE, TIMEOUT_MS, NULL);
      g_autoptr (GVariant) layout = reply ? g_variant_get_maybe (reply) : NULL;
      KvsFormat *format = formats->pdata[count];

      if (!reply)
        break;
      if (layout)
        kvs_format_take_layout (format, layout);
      else
        format->state = KVS_FORMAT_BROKEN;
    }
  if (count < formats->len)
    g_clear_pointer (&parser, kvs_helper_free);
  return count;
}

gboolean
kvs_schema_parse_all (const KvsSchema *schema, KvsFormat *const *formats, guint n_formats,
                      GError **error)
{
  g_autoptr (GPtrArray) left = g_ptr_array_new ();

  G_LOCK (parser);
  for (guint i = 0; i < n_formats; i++)
    if (formats[i]->state == KVS_FORMAT_UNPARSED && !g_ptr_array_find (left, formats[i], NULL))
      g_ptr_array_add (left, formats[i]);
  for (gboolean is_new = !parser; left->len > 0 && start_parser (error); is_new = TRUE)
    {
      const guint count = ask (schema, left);

      /* An earlier format may have harmed the child, so only a new child's first is to blame. */
      if (count == 0 && is_new)
        ((KvsFormat *) g_ptr_array_steal_index (left, 0))->state = KVS_FORMAT_BROKEN;
      g_ptr_array_remove_range (left, 0, count);
    }
  G_UNLOCK (parser);
  return left->len == 0;
}

gboolean
kvs_schema_parse (const KvsSchema *schema, KvsFormat *format, GError **error)
{
  return kvs_schema_parse_all (schema, &format, 1, error);
}
