#include "input/text/problems.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <inttypes.h>

void
kvs_line_count_add (KvsLineCount *lines, guint64 number, const char *text)
{
  if (lines->count++ > 0)
    return;
  lines->first_number = number;
  g_strlcpy (lines->first_text, text, sizeof lines->first_text);
}

void
kvs_text_problems_add_notes (const KvsTextProblems *problems, const KvsLinesSummary *summary,
                             guint64 size, KvsNotes *notes)
{
  const KvsLineCount *unreadable = &problems->unreadable;
  const KvsLineCount *interruptions = &problems->interruptions;
  guint64 n_missing = summary->n_nul_bytes + (size - MIN (size, summary->n_read_bytes));

  if (n_missing)
    kvs_notes_add_plural (notes, KVS_NOTE_DAMAGE, n_missing,
                          "The text is damaged: %" PRIu64 " byte is zero or could not be read.",
                          "The text is damaged: %" PRIu64 " bytes are zero or could not be read.",
                          n_missing);
  if (summary->n_long_lines)
    kvs_notes_add_plural (notes, KVS_NOTE_DAMAGE, summary->n_long_lines,
                          "%" PRIu64 " line was left out: it is longer than the limit of %d bytes.",
                          "%" PRIu64
                          " lines were left out: they are longer than the limit of %d bytes.",
                          summary->n_long_lines, KVS_MAX_LINE_LENGTH);
  if (unreadable->count)
    kvs_notes_add_plural (
        notes, KVS_NOTE_WARNING, unreadable->count,
        "%" PRIu64 " line looks like an event but could not be read. It is line %" PRIu64 ": %s",
        "%" PRIu64 " lines look like events but could not be read. The first is line %" PRIu64
        ": %s",
        unreadable->count, unreadable->first_number, unreadable->first_text);
  if (problems->cut_line)
    kvs_notes_add (notes, KVS_NOTE_INFO, N_ ("Line %" PRIu64 " is cut short, and was left out."),
                   problems->cut_line);
  if (interruptions->count)
    kvs_notes_add_plural (
        notes, KVS_NOTE_WARNING, interruptions->count,
        "Other text interrupts the events in %" PRIu64 " place, so some may be missing there. "
        "It is line %" PRIu64 ": %s",
        "Other text interrupts the events in %" PRIu64 " places, so some may be missing there. "
        "The first is line %" PRIu64 ": %s",
        interruptions->count, interruptions->first_number, interruptions->first_text);

  if (problems->unknown_prefix.count)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("No timestamp could be read, so events can be counted but not timed. "
                       "Line %" PRIu64 " is: %s"),
                   problems->unknown_prefix.first_number, problems->unknown_prefix.first_text);
  else if (problems->lacks_times)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The lines have no timestamps, so events can be counted but not timed."));
  else if (problems->lacks_thread_ids)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The lines have no thread ids, so vCPUs are told apart by their number and "
                       "their host CPU. Durations are wrong if several VMs were running."));
}

void
kvs_text_problems_set_error (const KvsTextProblems *problems, const KvsLinesSummary *summary,
                             GError **error)
{
  g_autofree char *quoted = kvs_text_for_display (problems->unreadable.first_text);
  gboolean is_binary = summary->n_nul_bytes > 0;

  if (problems->unreadable.count > 0 && !is_binary)
    kvs_set_error (
        error, KVS_ERROR_UNREADABLE,
        _ ("None of the lines that look like events could be read. The first is line %" PRIu64
           ": %s"),
        problems->unreadable.first_number, quoted);
  else if (summary->n_long_lines > 0 && !is_binary)
    kvs_set_error (error, KVS_ERROR_LIMIT,
                   _ ("It is not a trace, or its lines are longer than the limit of %d bytes."),
                   KVS_MAX_LINE_LENGTH);
  else
    kvs_set_error (error, KVS_ERROR_UNREADABLE,
                   _ ("It is not a trace: neither a trace.dat, nor a perf.data, nor text from "
                      "“trace-cmd report”, tracefs or “perf script” in UTF-8, or in UTF-16 with a "
                      "byte order mark."));
}
