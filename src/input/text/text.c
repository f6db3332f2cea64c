#include "input/text/text.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "input/spool.h"
#include "input/text/events.h"
#include "input/text/lines.h"
#include "input/text/remarks.h"
#include "input/text/threads.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* A file with nothing of a trace in so many bytes is none. */
#define MAX_PREAMBLE_SIZE (16 << 20)
/* How much a mailer may have wrapped into further lines. */
#define MAX_WRAPPED_LENGTH 1024
#define MAX_QUOTED_LENGTH 240

/* A line is held back until the next shows whether it was wrapped. */
typedef struct
{
  GString *line;    /* empty for none */
  GString *wrapped; /* the lines after it that are nothing on their own, each behind a space */
  KvsPrefix prefix; /* points into @line */
  KvsPrefixKind kind;
  guint64 number;
  gboolean may_be_cut, wrapped_may_be_cut;
} Held;

typedef struct
{
  gboolean is_timeless; /* reading again, since no line has a time */
  KvsRecording *recording;
  KvsSpool *spool;
  KvsLines *lines;
  KvsTextEvents *events;
  KvsNamelessThreads *nameless;
  Held held;
  guint64 n_events, n_unreadable;
  gboolean has_nameless, lacks_cpus;
  gboolean
      is_trace; /* has a tool's header, a CPU and a time on one line, or an event of the grammar */
  guint64 cut_line;
  guint64 first_unreadable_line;
  char *first_unreadable;
} Parser;

static Parser *
parser_new (const KvsSource *source, const KvsTextGrammar *grammar, gboolean is_timeless)
{
  Parser *parser = g_new0 (Parser, 1);

  parser->is_timeless = is_timeless;
  parser->recording = kvs_recording_new ("text");
  g_ptr_array_add (parser->recording->buffer_names, g_strdup (""));
  parser->lines = kvs_lines_new (source);
  parser->events = kvs_text_events_new (grammar, parser->recording->schema);
  parser->nameless = kvs_nameless_threads_new ();
  parser->held.line = g_string_new (NULL);
  parser->held.wrapped = g_string_new (NULL);
  return parser;
}

static void
parser_free (Parser *parser)
{
  g_clear_pointer (&parser->recording, kvs_recording_free);
  g_clear_pointer (&parser->spool, kvs_spool_free);
  kvs_lines_free (parser->lines);
  kvs_text_events_free (parser->events);
  kvs_nameless_threads_free (parser->nameless);
  g_string_free (parser->held.line, TRUE);
  g_string_free (parser->held.wrapped, TRUE);
  g_free (parser->first_unreadable);
  g_free (parser);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Parser, parser_free)

static void
count_unreadable (Parser *parser, const char *line, guint64 number, gboolean may_be_cut)
{
  if (may_be_cut && parser->n_events > 0)
    parser->cut_line = number;
  else if (parser->n_unreadable++ == 0)
    {
      parser->first_unreadable_line = number;
      parser->first_unreadable = g_strndup (line, MAX_QUOTED_LENGTH);
    }
}

static gboolean
append (Parser *parser, KvsSlice buffer_name, const KvsRecord *record, GError **error)
{
  GPtrArray *names = parser->recording->buffer_names;
  guint buffer = 0;

  while (buffer < names->len && !kvs_slice_equals (buffer_name, names->pdata[buffer]))
    buffer++;
  if (buffer == names->len)
    g_ptr_array_add (names, g_strndup (buffer_name.start, kvs_slice_length (buffer_name)));
  return kvs_spool_append (parser->spool, buffer, record, error);
}

static gboolean
append_loss (Parser *parser, KvsSlice buffer_name, gint32 cpu, guint64 count, GError **error)
{
  KvsRecord record = { .type = KVS_RECORD_LOST,
                       .size = MIN (count, G_MAXUINT32),
                       .cpu = cpu,
                       .tid = KVS_UNKNOWN,
                       .pid = KVS_UNKNOWN };

  return append (parser, buffer_name, &record, error);
}

static gboolean
identify_thread (Parser *parser, const KvsPrefix *prefix, guint64 actor, KvsRecord *record,
                 GError **error)
{
  guint n_threads;
  char comm[64];

  if (prefix->tid > KVS_MAX_THREAD_ID || prefix->pid > KVS_MAX_THREAD_ID)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("Line %" PRIu64 " has a thread id beyond the limit of %d."),
                     parser->held.number, KVS_MAX_THREAD_ID);
  if (prefix->tid == KVS_UNKNOWN && !prefix->is_dying && prefix->cpu < KVS_MAX_CPUS)
    {
      record->tid = KVS_UNKNOWN - 1 -
                    (gint32) kvs_nameless_threads_find (parser->nameless, prefix->cpu, actor);
      parser->has_nameless = TRUE;
    }
  if (record->tid == KVS_UNKNOWN)
    return TRUE;
  kvs_slice_copy (prefix->comm, comm, sizeof comm);
  kvs_recording_set_task (parser->recording, record->tid, prefix->pid, *comm ? comm : NULL);
  n_threads = g_hash_table_size (parser->recording->tasks);
  return n_threads <= KVS_MAX_THREADS ||
         kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                   KVS_MAX_THREADS);
}

/* The first event decides between seconds and ticks. */
static gboolean
accept_clock (Parser *parser, const KvsPrefix *prefix)
{
  KvsRecording *recording = parser->recording;

  if (parser->n_events == 0)
    recording->in_ticks = prefix->resolution == 0;
  recording->time_resolution =
      parser->is_timeless ? 0 : MAX (recording->time_resolution, prefix->resolution);
  return recording->in_ticks == (prefix->resolution == 0);
}

/* The event's text with as much of the following lines as belongs to it, or NULL for none. */
static char *
unwrap (const Parser *parser, gboolean *may_be_cut)
{
  const Held *held = &parser->held;
  g_autofree char *text = g_strconcat (held->prefix.text, held->wrapped->str, NULL);
  const char *start = kvs_skip_spaces (text);
  gsize length = kvs_text_events_measure (parser->events, held->prefix.event, start);

  if (length <= strlen (held->prefix.text))
    return NULL;
  *may_be_cut = held->wrapped_may_be_cut;
  return g_strndup (start, length);
}

static gboolean
convert_held (Parser *parser, GError **error)
{
  Held *held = &parser->held;
  KvsPrefix prefix = held->prefix;
  KvsRecord record = { parser->is_timeless ? (gint64) held->number : prefix.time, .cpu = prefix.cpu,
                       .tid = prefix.tid, .pid = prefix.pid };
  gboolean may_be_cut = held->may_be_cut;
  g_autofree char *unwrapped = held->wrapped->len ? unwrap (parser, &may_be_cut) : NULL;
  KvsTextResult result = KVS_TEXT_UNREADABLE;
  guint64 actor;

  prefix.text = unwrapped ? unwrapped : prefix.text;
  if (accept_clock (parser, &prefix))
    result = kvs_text_events_convert (parser->events, &prefix, may_be_cut, &record, &actor);
  if (result == KVS_TEXT_TOO_MANY_EVENTS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more kinds of event than the limit of %d."),
                     KVS_MAX_EVENT_TYPES);
  if (result == KVS_TEXT_UNREADABLE)
    {
      count_unreadable (parser, held->line->str, held->number,
                        may_be_cut || held->wrapped_may_be_cut);
      return TRUE;
    }
  if (!identify_thread (parser, &prefix, actor, &record, error))
    return FALSE;
  parser->n_events++;
  parser->is_trace =
      parser->is_trace || kvs_text_events_have_pattern (parser->events, prefix.event);
  return append (parser, prefix.buffer, &record, error);
}

static gboolean
release_held (Parser *parser, GError **error)
{
  Held *held = &parser->held;
  gboolean ok = held->kind != KVS_PREFIX_EVENT || convert_held (parser, error);

  held->kind = KVS_PREFIX_NONE;
  held->wrapped_may_be_cut = FALSE;
  g_string_truncate (held->wrapped, 0);
  return ok;
}

/* @prefix points into @line. */
static gboolean
hold (Parser *parser, const KvsLine *line, KvsPrefixKind kind, const KvsPrefix *prefix,
      GError **error)
{
  Held *held = &parser->held;
  const char **pointers[] = { &held->prefix.buffer.start, &held->prefix.buffer.end,
                              &held->prefix.comm.start,   &held->prefix.comm.end,
                              &held->prefix.system.start, &held->prefix.system.end,
                              &held->prefix.event.start,  &held->prefix.event.end,
                              &held->prefix.text };

  if (!release_held (parser, error))
    return FALSE;
  g_string_append_len (g_string_truncate (held->line, 0), line->text, (gssize) line->length);
  held->prefix = *prefix;
  for (gsize i = 0; kind == KVS_PREFIX_EVENT && i < G_N_ELEMENTS (pointers); i++)
    *pointers[i] = held->line->str + (*pointers[i] - line->text);
  held->kind = kind;
  held->number = line->number;
  held->may_be_cut = line->may_be_cut;
  return TRUE;
}

/* Where "kvm_exit:" or "kvm:kvm_exit:" begins, for any event of the grammar. */
static const char *
find_known_event (const Parser *parser, const char *line)
{
  for (const char *colon = strchr (line, ':'); colon; colon = strchr (colon + 1, ':'))
    {
      KvsSlice name = { colon, colon };

      while (name.start > line && kvs_is_word_char (name.start[-1]))
        name.start--;
      if (!kvs_text_events_have_pattern (parser->events, name))
        continue;
      while (name.start > line && (kvs_is_word_char (name.start[-1]) || name.start[-1] == ':'))
        name.start--;
      return name.start;
    }
  return NULL;
}

static gboolean
read_other_line (Parser *parser, const KvsLine *line, GError **error)
{
  KvsSlice rest = { line->text, line->text + line->length };
  KvsSlice buffer = kvs_prefix_take_buffer (&rest);
  Held *held = &parser->held;
  const char *event;
  KvsPrefix prefix;
  guint64 cpu, count;

  if (kvs_remark_parse_loss (rest.start, &cpu, &count))
    return release_held (parser, error) &&
           append_loss (parser, buffer, (gint32) MIN (cpu, G_MAXINT32), count, error);
  if (kvs_remark_parse_header (rest.start, parser->recording))
    parser->is_trace = TRUE;
  else if (*line->text == '#')
    return TRUE;
  else if ((event = find_known_event (parser, line->text)))
    {
      if (parser->is_timeless && kvs_prefix_parse_timeless (line->text, event, &prefix))
        return hold (parser, line, KVS_PREFIX_EVENT, &prefix, error);
      if (!release_held (parser, error))
        return FALSE;
      count_unreadable (parser, line->text, line->number, line->may_be_cut);
    }
  else if (held->kind == KVS_PREFIX_EVENT && held->wrapped->len + line->length < MAX_WRAPPED_LENGTH)
    {
      g_string_append (g_string_append_c (held->wrapped, ' '), line->text);
      held->wrapped_may_be_cut = line->may_be_cut;
    }
  return TRUE;
}

/* A title such as "Run 1.5: results: slow" has the form of an event without a CPU. */
static gboolean
is_prose (const Parser *parser, const KvsPrefix *prefix)
{
  return prefix->cpu == KVS_UNKNOWN && !parser->lacks_cpus &&
         prefix->system.start == prefix->system.end &&
         !kvs_text_events_have_pattern (parser->events, prefix->event);
}

static gboolean
read_line (Parser *parser, KvsLine line, GError **error)
{
  g_autofree char *joined = NULL;
  KvsPrefix prefix;
  KvsPrefixKind kind = kvs_prefix_parse (line.text, &prefix);
  guint64 count;

  if (line.follows_hole &&
      !(release_held (parser, error) &&
        append_loss (parser, (KvsSlice){ line.text, line.text }, KVS_UNKNOWN, 0, error)))
    return FALSE;
  if (kind == KVS_PREFIX_NONE && parser->held.kind == KVS_PREFIX_TIME_ONLY)
    {
      /* It was wrapped between the time and the event. */
      line.text = joined = g_strconcat (parser->held.line->str, " ", line.text, NULL);
      line.length = strlen (joined);
      parser->held.kind = KVS_PREFIX_NONE;
      kind = kvs_prefix_parse (line.text, &prefix);
    }
  if (kind == KVS_PREFIX_NONE || (kind == KVS_PREFIX_EVENT && is_prose (parser, &prefix)))
    return read_other_line (parser, &line, error);

  parser->lacks_cpus |= kind == KVS_PREFIX_EVENT && prefix.cpu == KVS_UNKNOWN;
  parser->is_trace |= prefix.cpu != KVS_UNKNOWN;
  if (kind == KVS_PREFIX_EVENT || !*prefix.text)
    return hold (parser, &line, kind, &prefix, error);
  if (!release_held (parser, error))
    return FALSE;
  if (kvs_scan_unsigned (kvs_scan_literal (prefix.text, "PERF_RECORD_LOST lost "), &count))
    return append_loss (parser, prefix.buffer, prefix.cpu, count, error);
  if (find_known_event (parser, prefix.text))
    count_unreadable (parser, line.text, line.number, line.may_be_cut);
  return TRUE;
}

static gboolean
read_lines (Parser *parser, guint64 size, KvsJob *job, GError **error)
{
  const KvsLinesSummary *summary = kvs_lines_get_summary (parser->lines);
  guint64 n_reported = 0;
  KvsLine line;

  if (!(parser->spool = kvs_spool_new (error)))
    return FALSE;
  kvs_job_begin (job, _ ("Reading text"), size);
  while ((parser->is_trace || n_reported < MAX_PREAMBLE_SIZE) && !kvs_lines_at_end (parser->lines))
    {
      if (!kvs_lines_fill (parser->lines, error))
        return FALSE;
      while (kvs_lines_next (parser->lines, &line))
        if (!read_line (parser, line, error))
          return FALSE;
      kvs_job_advance (job, summary->n_read_bytes - n_reported);
      n_reported = summary->n_read_bytes;
      if (!kvs_job_check (job, error))
        return FALSE;
    }
  return release_held (parser, error);
}

static void
add_notes (const Parser *parser, guint64 size)
{
  const KvsLinesSummary *summary = kvs_lines_get_summary (parser->lines);
  KvsNotes *notes = parser->recording->notes;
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
  if (parser->n_unreadable)
    kvs_notes_add_plural (
        notes, KVS_NOTE_WARNING, parser->n_unreadable,
        "%" PRIu64 " line looks like an event but could not be read. It is line %" PRIu64 ": %s",
        "%" PRIu64 " lines look like events but could not be read. The first is line %" PRIu64
        ": %s",
        parser->n_unreadable, parser->first_unreadable_line, parser->first_unreadable);
  if (parser->cut_line)
    kvs_notes_add (notes, KVS_NOTE_INFO, N_ ("Line %" PRIu64 " is cut short, and was left out."),
                   parser->cut_line);
  if (parser->is_timeless)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The lines have no timestamps, so events can be counted but not timed."));
  else if (parser->has_nameless)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The lines have no thread ids, so vCPUs are told apart by their number and "
                       "their host CPU. Durations are wrong if several VMs were running."));
}

/* Zeros among readable events are damage. Without such events, it is some program or image. */
static gboolean
is_binary (const Parser *parser)
{
  return parser->n_events == 0 && kvs_lines_get_summary (parser->lines)->n_nul_bytes > 0;
}

static gboolean
has_only_unreadable_lines (const Parser *parser)
{
  return parser->n_events == 0 && parser->n_unreadable > 0 && !is_binary (parser);
}

static gboolean
check_is_trace (const Parser *parser, GError **error)
{
  const KvsLinesSummary *summary = kvs_lines_get_summary (parser->lines);
  g_autofree char *quoted = NULL;

  if (has_only_unreadable_lines (parser))
    {
      quoted = kvs_text_for_display (parser->first_unreadable);
      return kvs_fail (
          error, KVS_ERROR_UNREADABLE,
          _ ("None of the lines that look like events could be read. The first is line %" PRIu64
             ": %s"),
          parser->first_unreadable_line, quoted);
    }
  if (parser->is_trace && !is_binary (parser))
    return TRUE;
  if (summary->n_long_lines > 0 && !is_binary (parser))
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("It is not a trace, or its lines are longer than the limit of %d bytes."),
                     KVS_MAX_LINE_LENGTH);
  return kvs_fail (error, KVS_ERROR_UNREADABLE,
                   _ ("It is not a trace: neither a trace.dat, nor a perf.data, nor text from "
                      "“trace-cmd report”, tracefs or “perf script” in UTF-8, or in UTF-16 with a "
                      "byte order mark."));
}

static Parser *
parse (const KvsSource *source, const KvsOpenOptions *options, gboolean is_timeless, KvsJob *job,
       GError **error)
{
  static const KvsTextGrammar no_grammar = { 0 };
  g_autoptr (Parser) parser =
      parser_new (source, options->text_grammar ? options->text_grammar : &no_grammar, is_timeless);

  return read_lines (parser, source->size, job, error) ? g_steal_pointer (&parser) : NULL;
}

KvsReader *
kvs_text_open (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  g_autoptr (Parser) parser = parse (source, options, FALSE, job, error);
  const char *encoding;
  g_autofree char *tool = NULL;

  if (parser && has_only_unreadable_lines (parser))
    {
      parser_free (parser);
      parser = parse (source, options, TRUE, job, error);
    }
  if (!parser || !check_is_trace (parser, error))
    return NULL;
  add_notes (parser, source->size);
  encoding = kvs_lines_get_summary (parser->lines)->encoding;
  tool = parser->recording->variant;
  parser->recording->variant = tool ? g_strjoin (", ", tool, encoding, NULL) : g_strdup (encoding);
  return kvs_spool_finish (parser->spool, g_steal_pointer (&parser->recording), error);
}
