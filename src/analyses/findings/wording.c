#include "analyses/findings/wording.h"

#include "base/units.h"
#include "output/group-names.h"

#include <inttypes.h>

KvsWords
kvs_words_begin (const KvsTrial *trial)
{
  return (KvsWords){ .trial = trial, .phrases = g_ptr_array_new_with_free_func (g_free) };
}

void
kvs_words_clear (KvsWords *words)
{
  g_ptr_array_unref (words->phrases);
}

static const char *
keep (KvsWords *words, char *phrase)
{
  g_ptr_array_add (words->phrases, phrase);
  return phrase;
}

const char *
kvs_word_vcpu (KvsWords *words)
{
  const KvsGroupKey key = { .owner = (gint32) words->trial->vcpu->owner };
  const char *name =
      keep (words, kvs_group_key_get_name (&key, KVS_BY_VCPU, words->trial->survey->query));

  return *name ? name : "vCPU ?";
}

const char *
kvs_word_exit (KvsWords *words, const KvsClass *class)
{
  const KvsQuery *query = words->trial->survey->query;
  const KvsTerm *detail = kvs_trace_get_term (query->trace, class->detail);
  const char *label = kvs_names_get_label (query->names, detail);
  GString *name = g_string_new (kvs_trace_get_term (query->trace, class->reason)->description.name);

  if (class->detail)
    g_string_append_printf (name, " %s", detail->description.name);
  if (class->detail && label)
    g_string_append_printf (name, " (%s)", label);
  return keep (words, g_string_free (name, FALSE));
}

const char *
kvs_word_address (KvsWords *words, guint64 pc)
{
  const KvsQuery *query = words->trial->survey->query;
  g_autofree char *symbol = kvs_names_get_symbol (
      query->names, kvs_trace_get_owner (query->trace, words->trial->vcpu->owner)->guest, pc);

  return keep (words, symbol ? g_strdup_printf ("0x%" PRIx64 " (%s)", pc, symbol)
                             : g_strdup_printf ("0x%" PRIx64, pc));
}

const char *
kvs_word_count (KvsWords *words, guint64 count)
{
  return keep (words, g_strdup_printf ("%'" PRIu64, count));
}

const char *
kvs_word_duration (KvsWords *words, guint64 duration)
{
  return keep (words,
               kvs_format_duration (duration, kvs_trace_is_in_ticks (words->trial->survey->trace)));
}

const char *
kvs_word_time (KvsWords *words, gint64 time)
{
  return keep (words, kvs_format_time (time, kvs_trace_is_in_ticks (words->trial->survey->trace)));
}

const char *
kvs_word_share (KvsWords *words, guint64 part, guint64 whole)
{
  const double percent = 100.0 * (double) MIN (part, whole) / (double) MAX (whole, 1);

  return keep (words, g_strdup_printf ("%.*f%%", percent < 9.95 ? 1 : 0, percent));
}

void
kvs_add_sentence (GString *text, const char *format, ...)
{
  va_list args;

  if (text->len > 0)
    g_string_append_c (text, ' ');
  va_start (args, format);
  g_string_append_vprintf (text, format, args);
  va_end (args);
}
