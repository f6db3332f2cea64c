#include "ui/c2c/answer.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLinesAnswer, kvs_lines_answer_free)

static gboolean
update_sources (KvsLinesQuestion *question, KvsJob *job, GError **error)
{
  KvsLineQuery *query = question->query;

  if (question->line_size != query->memory->line_size)
    {
      KvsMemory *memory = kvs_memory_load (query->memory->trace, question->line_size, job, error);

      if (!memory)
        return FALSE;
      kvs_memory_unref (query->memory);
      query->memory = memory;
      question->line = KVS_NO_LINE;
    }
  if (question->symfs || question->kallsyms)
    {
      KvsSymbolOptions options = *kvs_symbols_get_options (query->symbols);

      options.symfs = question->symfs ? question->symfs : options.symfs;
      options.kallsyms = question->kallsyms ? question->kallsyms : options.kallsyms;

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

KvsLinesAnswer *
kvs_lines_answer_new (KvsLinesQuestion *question, KvsJob *job, GError **error)
{
  g_autoptr (KvsLinesAnswer) answer = g_new0 (KvsLinesAnswer, 1);
  const KvsLineQuery *query = question->query;

  if (!update_sources (question, job, error))
    return NULL;
  if (!question->keeps_ranking && !(answer->ranking = kvs_ranking_new (query, job, error)))
    return NULL;

  guint32 line =
      answer->ranking ? choose_line (answer->ranking->lines, question->line) : question->line;

  if (question->opens_line && line != KVS_NO_LINE)
    {
      answer->open = kvs_open_line_new (query, line, job, error);
      if (!answer->open)
        return NULL;
      answer->chosen = kvs_contention_renew (question->chosen, query->memory, query->metric, line);
    }
  answer->contention =
      kvs_contention_renew (question->contention, query->memory, query->metric, KVS_NO_LINE);
  answer->problems = kvs_symbols_get_problems (query->symbols);
  return g_steal_pointer (&answer);
}

void
kvs_lines_answer_free (KvsLinesAnswer *answer)
{
  g_clear_pointer (&answer->ranking, kvs_ranking_free);
  g_clear_pointer (&answer->open, kvs_open_line_free);
  g_clear_pointer (&answer->chosen, kvs_contention_unref);
  g_clear_pointer (&answer->contention, kvs_contention_unref);
  g_strfreev (answer->problems);
  g_free (answer);
}

void
kvs_lines_question_free (KvsLinesQuestion *question)
{
  kvs_line_query_free (question->query);
  g_free (question->symfs);
  g_free (question->kallsyms);
  g_clear_pointer (&question->contention, kvs_contention_unref);
  g_clear_pointer (&question->chosen, kvs_contention_unref);
  g_free (question);
}
