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

static GVariant *
ask (const KvsSchema *schema, const KvsFormat *format)
{
  int socket_fd = kvs_helper_get_socket (parser);
  GVariant *text = g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, format->source, TRUE);

  if (!kvs_message_send (socket_fd,
                         g_variant_new ("(bu@ay)", schema->big_endian, schema->long_size, text)))
    return NULL;
  return kvs_message_receive (socket_fd, KVS_FORMAT_REPLY_TYPE, TIMEOUT_MS, NULL);
}

static gboolean
parse (const KvsSchema *schema, KvsFormat *format, GError **error)
{
  static const char *const arguments[] = { "formats", NULL };
  g_autoptr (GVariant) reply = parser ? ask (schema, format) : NULL;
  g_autoptr (GVariant) layout = NULL;

  /* An earlier format may have crashed the child, so try once more with a new one. */
  if (!reply)
    {
      g_clear_pointer (&parser, kvs_helper_free);
      parser = kvs_helper_start (arguments, -1, error);
      if (!parser)
        return FALSE;
      reply = ask (schema, format);
    }
  if (!reply)
    g_clear_pointer (&parser, kvs_helper_free);

  layout = reply ? g_variant_get_maybe (reply) : NULL;
  if (layout)
    kvs_format_take_layout (format, layout);
  else
    format->state = KVS_FORMAT_BROKEN;
  return TRUE;
}

gboolean
kvs_schema_parse (const KvsSchema *schema, KvsFormat *format, GError **error)
{
  gboolean ran;

  G_LOCK (parser);
  ran = format->state != KVS_FORMAT_UNPARSED || parse (schema, format, error);
  G_UNLOCK (parser);
  return ran;
}
