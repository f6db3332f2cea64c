#include "analyses/events/search.h"

#include "analyses/events/describe.h"

struct _KvsEventSearch
{
  const KvsWorkspace *workspace;
  char *phrase;        /* in lower case, as are the synonyms */
  GPtrArray *synonyms; /* count only as whole words: EXIT_IOIO is "io", and not "ioapic" */
  GPtrArray *exit_formats;
};

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || c == '_';
}

static const char *
find_words (const char *line, const char *words)
{
  gsize length = strlen (words);

  for (const char *at = strstr (line, words); at; at = strstr (at + 1, words))
    if ((at == line || !is_word_character (at[-1])) && !is_word_character (at[length]))
      return at;
  return NULL;
}

static void
add_synonym (KvsEventSearch *search, const char *typed, const char *printed)
{
  g_autofree char *from = g_ascii_strdown (typed, -1);
  g_autofree char *to = g_ascii_strdown (printed, -1);
  const char *at = find_words (search->phrase, from);

  if (at)
    g_ptr_array_add (search->synonyms, g_strdup_printf ("%.*s%s%s", (int) (at - search->phrase),
                                                        search->phrase, to, at + strlen (from)));
  else if (strstr (from, search->phrase))
    g_ptr_array_add (search->synonyms, g_steal_pointer (&to));
}

KvsEventSearch *
kvs_event_search_new (const KvsWorkspace *workspace, const char *phrase)
{
  const KvsTrace *trace = kvs_workspace_get_trace (workspace, 0);
  KvsEventSearch *search = g_new0 (KvsEventSearch, 1);

  search->workspace = workspace;
  search->phrase = g_ascii_strdown (phrase, -1);
  search->synonyms = g_ptr_array_new_with_free_func (g_free);
  search->exit_formats = g_ptr_array_new ();

  for (guint i = 1; i <= kvs_trace_count_reasons (trace); i++)
    {
      const KvsDescription *reason = &kvs_trace_get_term (trace, i)->description;

      if (reason->alias && *reason->alias && *reason->name)
        {
          add_synonym (search, reason->alias, reason->name);
          add_synonym (search, reason->name, reason->alias);
        }
    }
  for (gsize i = 0;
       kvs_trace_get_info (trace)->arch && i < kvs_trace_get_info (trace)->arch->n_probes; i++)
    {
      const KvsProbe *probe = &kvs_trace_get_info (trace)->arch->probes[i];

      if (probe->role == KVS_ROLE_EXIT)
        g_ptr_array_add (
            search->exit_formats,
            kvs_schema_find (kvs_trace_get_recording (trace)->schema, probe->system, probe->event));
    }
  return search;
}

void
kvs_event_search_free (KvsEventSearch *search)
{
  g_ptr_array_unref (search->exit_formats);
  g_ptr_array_unref (search->synonyms);
  g_free (search->phrase);
  g_free (search);
}

gboolean
kvs_event_search_matches (const KvsEventSearch *search, const KvsRecord *record, const char *text,
                          GString *line)
{
  const KvsTrace *trace = kvs_workspace_get_trace (search->workspace, record->source);
  const char *comm = kvs_event_get_comm (trace, record);
  const KvsFormat *format = kvs_schema_get (kvs_trace_get_recording (trace)->schema, record->type);

  g_string_assign (line, comm ? comm : "");
  g_string_append_c (line, ' ');
  g_string_append (line, kvs_event_get_name (trace, record));
  g_string_append (line, ": ");
  g_string_append (line, text);
  for (char *c = line->str, *end = c + line->len; c < end; c++)
    *c = (char) (*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);

  if (strstr (line->str, search->phrase))
    return TRUE;
  if (!format || !g_ptr_array_find (search->exit_formats, format, NULL))
    return FALSE;
  for (guint i = 0; i < search->synonyms->len; i++)
    if (find_words (line->str, search->synonyms->pdata[i]))
      return TRUE;
  return FALSE;
}
