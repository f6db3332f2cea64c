#include "ui/c2c/request.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLinesResult, kvs_lines_result_free)

static gboolean
update_sources (KvsLinesRequest *request, KvsJob *job, GError **error)
{
  KvsLineQuery *query = request->query;

  if (request->line_size != query->memory->line_size)
    {
      KvsMemory *memory = kvs_memory_load (query->memory->trace, request->line_size, job, error);

      if (!memory)
        return FALSE;
      kvs_memory_unref (query->memory);
      query->memory = memory;
      request->line = KVS_NO_LINE;
    }
  if (request->symfs || request->kallsyms)
    {
      KvsSymbolOptions options = *kvs_symbols_get_options (query->symbols);

      options.symfs = request->symfs ? request->symfs : options.symfs;
      options.kallsyms = request->kallsyms ? request->kallsyms : options.kallsyms;

      KvsSymbols *symbols = kvs_symbols_new (query->memory->trace, &options, error);

      if (!symbols)
        return FALSE;
      kvs_symbols_unref (query->symbols);
      query->symbols = symbols;
    }
  return TRUE;
}

static guint32
choose_line (const KvsTable *lines, guint32 wanted)
{
  if (kvs_ranking_find_row (lines, wanted) >= 0)
    return wanted;
  return kvs_table_get_n_rows (lines) ? kvs_ranking_get_line (lines, 0) : KVS_NO_LINE;
}

KvsLinesResult *
kvs_lines_result_new (KvsLinesRequest *request, KvsJob *job, GError **error)
{
  g_autoptr (KvsLinesResult) result = g_new0 (KvsLinesResult, 1);
  const KvsLineQuery *query = request->query;

  if (!update_sources (request, job, error))
    return NULL;
  if (!request->keeps_ranking && !(result->ranking = kvs_ranking_new (query, job, error)))
    return NULL;

  guint32 line =
      result->ranking ? choose_line (result->ranking->lines, request->line) : request->line;

  if (request->opens_line && line != KVS_NO_LINE)
    {
      result->details = kvs_line_details_new (query, line, job, error);
      if (!result->details)
        return NULL;
      result->chosen = kvs_contention_renew (request->chosen, query->memory, query->metric, line);
    }
  result->contention =
      kvs_contention_renew (request->contention, query->memory, query->metric, KVS_NO_LINE);
  result->problems = kvs_symbols_get_problems (query->symbols);
  return g_steal_pointer (&result);
}

void
kvs_lines_result_free (KvsLinesResult *result)
{
  g_clear_pointer (&result->ranking, kvs_ranking_free);
  g_clear_pointer (&result->details, kvs_line_details_free);
  g_clear_pointer (&result->chosen, kvs_contention_unref);
  g_clear_pointer (&result->contention, kvs_contention_unref);
  g_strfreev (result->problems);
  g_free (result);
}

void
kvs_lines_request_free (KvsLinesRequest *request)
{
  kvs_line_query_free (request->query);
  g_free (request->symfs);
  g_free (request->kallsyms);
  g_clear_pointer (&request->contention, kvs_contention_unref);
  g_clear_pointer (&request->chosen, kvs_contention_unref);
  g_free (request);
}
