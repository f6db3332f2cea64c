/* Binds the pairs of events that the user asks to time. */

#include "base/error.h"
#include "load/bindings.h"

#include <glib/gi18n.h>

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static char *
join_names (GPtrArray *names)
{
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return g_strjoinv (", ", (char **) names->pdata);
}

static const KvsFormat *
find_pair_event (const KvsSchema *schema, const char *name, GError **error)
{
  const char *slash = strchr (name, '/');
  g_autofree char *system = slash ? g_strndup (name, slash - name) : NULL;
  KvsFormat *format = kvs_schema_find (schema, system, slash ? slash + 1 : name);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *list = NULL;

  if (format)
    return kvs_schema_parse (schema, format, error) ? format : NULL;
  for (guint i = 0; i < schema->formats->len; i++)
    {
      const KvsFormat *other = schema->formats->pdata[i];

      if (g_strcmp0 (other->system, "ftrace") != 0)
        g_ptr_array_add (names, other->name);
    }
  list = join_names (names);
  kvs_set_error (error, KVS_ERROR_MISSING_EVENTS, _ ("It has no event “%s”. Its events are: %s"),
                 name, list);
  return NULL;
}

static gboolean
find_pair_field (KvsPair *pair, const char *name, GError **error)
{
  const KvsFormat *formats[] = { pair->begin, pair->end };
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    for (guint j = 0; j < formats[i]->fields->len; j++)
      {
        const KvsField *field = &g_array_index (formats[i]->fields, KvsField, j);

        if (field->is_number && g_str_equal (field->name, name))
          {
            pair->key_format = formats[i];
            pair->key_field = field;
            return TRUE;
          }
        if (field->is_number &&
            !g_ptr_array_find_with_equal_func (names, field->name, g_str_equal, NULL))
          g_ptr_array_add (names, field->name);
      }
  list = join_names (names);
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("Neither %s nor %s has a numeric field “%s”. They have: %s"),
                   pair->begin->name, pair->end->name, name, list);
}

/* An end goes before the event's other bindings and a begin after them, so that a pair may share
 * its events with the exits, or begin and end with the same one. */
static void
add_pair_binding (KvsBindings *bindings, const KvsPair *pair, KvsRole role)
{
  const KvsFormat *format = role == KVS_ROLE_BEGIN ? pair->begin : pair->end;
  KvsProbe probe = { .role = role,
                     .kind = KVS_KEY_PAIR + (pair - bindings->pairs),
                     .fields = { format == pair->key_format ? pair->key_field->name : NULL } };
  KvsBinding **link = &bindings->by_type[format->id];
  KvsBinding binding;

  if (!kvs_binding_init (&binding, format, &probe))
    return;
  while (role == KVS_ROLE_BEGIN && *link)
    link = &(*link)->next;
  binding.next = *link;
  *link = g_memdup2 (&binding, sizeof binding);
}

gboolean
kvs_bindings_add_pair (KvsBindings *bindings, const char *text, GError **error)
{
  const KvsSchema *schema = bindings->recording->schema;
  g_auto (GStrv) parts = g_strsplit (text, ":", 0);
  guint n_parts = g_strv_length (parts);
  KvsPair *pair = &bindings->pairs[bindings->n_pairs];

  if (n_parts < 2 || n_parts > 3 || g_strv_contains ((const char *const *) parts, ""))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid pair “%s”. Write BEGIN:END or BEGIN:END:FIELD, such as "
                        "kvm_page_fault:kvm_entry:error_code."),
                     text);
  if (bindings->n_pairs == KVS_MAX_PAIRS)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("There can be at most %d pairs."), KVS_MAX_PAIRS);
  pair->begin = find_pair_event (schema, parts[0], error);
  pair->end = pair->begin ? find_pair_event (schema, parts[1], error) : NULL;
  if (!pair->end || (parts[2] && !find_pair_field (pair, parts[2], error)))
    return FALSE;

  pair->name = g_strdup (text);
  add_pair_binding (bindings, pair, KVS_ROLE_END);
  add_pair_binding (bindings, pair, KVS_ROLE_BEGIN);
  bindings->n_pairs++;
  return TRUE;
}
