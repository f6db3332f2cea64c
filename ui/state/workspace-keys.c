#include "ui/state/workspace-keys.h"

#include "base/error.h"
#include "query/guests.h"

#include <glib/gi18n.h>

const KvsTermKey kvs_term_keys[KVS_N_TERM_KEYS] = {
  { .key = "reason", .by = KVS_BY_REASON, .offset = offsetof (KvsGroupKey, reason) },
  { .key = "detail", .by = KVS_BY_DETAIL, .offset = offsetof (KvsGroupKey, detail) },
  { .key = "device-of", .by = KVS_BY_DEVICE, .offset = offsetof (KvsGroupKey, device) },
  { .key = "ending", .by = KVS_BY_ENDING, .offset = offsetof (KvsGroupKey, ending) },
  { .key = "handler", .by = KVS_BY_HANDLER, .offset = offsetof (KvsGroupKey, handler) },
  { .key = "sender", .by = KVS_BY_SENDER, .offset = offsetof (KvsGroupKey, sender) },
  { .key = "guest-task", .by = KVS_BY_GUEST_TASK, .offset = offsetof (KvsGroupKey, guest_task) },
};

char *
kvs_term_get_unique_name (const KvsTerm *term)
{
  if (term->key.kind == KVS_KEY_GUEST_TASK)
    return g_strdup_printf ("%s %d", term->description.name, kvs_guest_task_get_tid (term));
  return g_strdup (term->description.name);
}

char *
kvs_escape_bytes (const char *text)
{
  return g_uri_escape_string (text, " !#$&'()*+,/:<=>?@[]", TRUE);
}

/* A % that escapes nothing stands for itself, as in a path that someone typed. */
char *
kvs_unescape_bytes (const char *text)
{
  char *bytes = g_uri_unescape_string (text, NULL);

  return bytes ? bytes : g_strdup (text);
}

void
kvs_key_reader_reject (KvsKeyReader *reader, const char *key, const char *value)
{
  if (reader->error)
    return;
  if (value)
    kvs_set_error (&reader->error, KVS_ERROR_UNREADABLE, _ ("Invalid value “%s” for “%s” in [%s]."),
                   value, key, reader->group);
  else
    kvs_set_error (&reader->error, KVS_ERROR_UNREADABLE, _ ("“%s” is missing from [%s]."), key,
                   reader->group);
}

/* Removes the key, whose value was read with @error. */
static void
finish_key (KvsKeyReader *reader, const char *key, const GError *error)
{
  g_autofree char *raw = g_key_file_get_value (reader->keys, reader->group, key, NULL);

  if (error && raw)
    kvs_key_reader_reject (reader, key, raw);
  g_key_file_remove_key (reader->keys, reader->group, key, NULL);
}

char *
kvs_key_reader_take_text (KvsKeyReader *reader, const char *key)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = g_key_file_get_string (reader->keys, reader->group, key, &error);

  finish_key (reader, key, error);
  return error ? NULL : g_steal_pointer (&text);
}

char *
kvs_key_reader_take_bytes (KvsKeyReader *reader, const char *key)
{
  g_autofree char *text = kvs_key_reader_take_text (reader, key);

  return text ? kvs_unescape_bytes (text) : NULL;
}

GStrv
kvs_key_reader_take_list (KvsKeyReader *reader, const char *key)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) list = g_key_file_get_string_list (reader->keys, reader->group, key, NULL, &error);

  finish_key (reader, key, error);
  return error || !list[0] ? NULL : g_steal_pointer (&list);
}

gboolean
kvs_key_reader_take_flag (KvsKeyReader *reader, const char *key, gboolean usual)
{
  g_autoptr (GError) error = NULL;
  const gboolean flag = g_key_file_get_boolean (reader->keys, reader->group, key, &error);

  finish_key (reader, key, error);
  return error ? usual : flag;
}

gboolean
kvs_key_reader_take_number (KvsKeyReader *reader, const char *key, gint64 least, gint64 most,
                            gint64 *number)
{
  g_autofree char *text = kvs_key_reader_take_text (reader, key);

  if (text && g_ascii_string_to_signed (g_strstrip (text), 10, least, most, number, NULL))
    return TRUE;
  if (text)
    kvs_key_reader_reject (reader, key, text);
  return FALSE;
}
