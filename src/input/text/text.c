#include "input/text/text.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/reader-private.h"
#include "input/spool.h"
#include "input/text/gaps.h"
#include "input/text/held-line.h"
#include "input/text/problems.h"
#include "input/text/read-ahead.h"
#include "input/text/remarks.h"
#include "input/text/threads.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* A file counts as binary if at least one byte in this many is NUL. */
#define BINARY_NUL_SPACING 64
/* Times have at least three decimals, while versions such as 6.12 have fewer. */
#define MAX_RESOLUTION 1000000
#define N_RECENT_TASKS 256
/* function_graph prints this above and below a task switch. */
#define GRAPH_RULE "------------------------------------------"

/* Properties that are known only after the last line. If the first pass assumed them wrongly, the
 * text is read again. */
typedef struct
{
  gboolean is_timeless;
  guint n_flags; /* see kvs_timestamp_scan_back () */
} Layout;

typedef struct
{
  gint32 tid;
  const KvsTask *task;
} RecentTask;

typedef struct
{
  Layout layout;
  KvsRecording *recording;
  KvsSpool *spool;
  KvsLines *lines;
  KvsTextEvents *events;
  KvsNamelessThreads *nameless;
  KvsHeldLine held;
  KvsTextProblems problems;
  KvsLineCount interruption; /* the lines of other text since the last event */
  KvsTextGaps *gaps;
  RecentTask recent_tasks[N_RECENT_TASKS];
  KvsTextBlock *block; /* the one that is being read */
  KvsJob *job;
  guint64 n_read_bytes;
  guint64 n_events;
  guint first_n_flags;        /* From the first line whose time touches its flags. */
  gboolean has_known_events;  /* events of the grammar were read */
  gboolean has_untimed_lines; /* events of the grammar were left out as they had no time */
  gboolean has_calls;         /* of function_graph */
  gboolean has_reported_losses;
  gboolean lacks_cpus;
  /* The text has a tool's header, a CPU and a time on one line, or an event of the grammar. */
  gboolean is_trace;
} Parser;

static Parser *
parser_new (const KvsSource *source, const KvsTextGrammar *grammar, Layout layout)
{
  Parser *parser = g_new0 (Parser, 1);

  parser->layout = layout;
  parser->problems.lacks_times = layout.is_timeless;
  parser->recording = kvs_recording_new ("text");
  g_ptr_array_add (parser->recording->buffer_names, g_strdup (""));
  parser->lines = kvs_lines_new (source);
  parser->events = kvs_text_events_new (grammar, parser->recording->schema);
  parser->nameless = kvs_nameless_threads_new ();
  parser->gaps = kvs_text_gaps_new (parser->recording);
  kvs_held_line_init (&parser->held);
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
  kvs_text_gaps_free (parser->gaps);
  kvs_held_line_clear (&parser->held);
  g_free (parser);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Parser, parser_free)

static void
count_unreadable (Parser *parser, const char *line, guint64 number, gboolean may_be_cut)
{
  if (may_be_cut && parser->n_events > 0)
    parser->problems.cut_line = number;
  else
    kvs_line_count_add (&parser->problems.unreadable, number, line);
}

static KvsRecord
make_loss (gint32 cpu, guint64 count)
{
  return (KvsRecord){ .type = KVS_RECORD_LOST,
                      .size = MIN (count, G_MAXUINT32),
                      .cpu = cpu,
                      .tid = KVS_UNKNOWN,
                      .pid = KVS_UNKNOWN };
}

static gboolean
append (Parser *parser, KvsSlice buffer_name, const KvsRecord *record, KvsSpoolPlace *place,
        GError **error)
{
  GPtrArray *names = parser->recording->buffer_names;
  KvsRecord marker = make_loss (KVS_UNKNOWN, 0);
  guint buffer = 0;

  /* The first buffer is the one without a name. */
  while (buffer_name.start < buffer_name.end && buffer < names->len &&
         !kvs_slice_equals (buffer_name, names->pdata[buffer]))
    buffer++;
  if (buffer == names->len)
    g_ptr_array_add (names, g_strndup (buffer_name.start, kvs_slice_length (buffer_name)));
  if (kvs_text_gaps_take_marker (parser->gaps, buffer) &&
      !kvs_spool_append (parser->spool, buffer, &marker, error))
    return FALSE;
  if (!kvs_spool_append_shared (parser->spool, buffer, record, place, error))
    return FALSE;
  kvs_text_gaps_add_record (parser->gaps, record);
  return TRUE;
}

/* A loss that the recorder printed, as opposed to a gap in the text. */
static gboolean
append_reported_loss (Parser *parser, KvsSlice buffer, gint32 cpu, guint64 count, GError **error)
{
  const KvsRecord loss = make_loss (cpu, count);

  parser->has_reported_losses = TRUE;
  return append (parser, buffer, &loss, NULL, error);
}

static gboolean
tells_nothing_new (const KvsPrefix *prefix, const KvsTask *task)
{
  return (prefix->pid == KVS_UNKNOWN || prefix->pid == task->pid) && task->name &&
         kvs_slice_equals (prefix->comm, task->name);
}

static gboolean
identify_thread (Parser *parser, guint64 number, const KvsPrefix *prefix, guint64 actor,
                 KvsRecord *record, GError **error)
{
  RecentTask *recent;
  guint n_threads;
  char comm[64];

  if (prefix->tid > KVS_MAX_THREAD_ID || prefix->pid > KVS_MAX_THREAD_ID)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("Line %" PRIu64 " has a thread id beyond the limit of %d."), number,
                     KVS_MAX_THREAD_ID);
  if (prefix->tid == KVS_UNKNOWN && !prefix->is_dying && prefix->cpu < KVS_MAX_CPUS)
    {
      record->tid = KVS_UNKNOWN - 1 -
                    (gint32) kvs_nameless_threads_find (parser->nameless, prefix->cpu, actor);
      parser->problems.lacks_thread_ids = TRUE;
    }
  if (record->tid == KVS_UNKNOWN)
    return TRUE;
  recent = &parser->recent_tasks[(guint) record->tid % N_RECENT_TASKS];
  if (recent->task && recent->tid == record->tid && tells_nothing_new (prefix, recent->task))
    return TRUE;
  kvs_slice_copy (prefix->comm, comm, sizeof comm);
  kvs_recording_set_task (parser->recording, record->tid, prefix->pid, *comm ? comm : NULL);
  *recent = (RecentTask){ .tid = record->tid,
                          .task = kvs_recording_get_task (parser->recording, record->tid) };
  n_threads = g_hash_table_size (parser->recording->tasks);
  return n_threads <= KVS_MAX_THREADS ||
         kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                   KVS_MAX_THREADS);
}

/* The first event decides between seconds and ticks. */
static gboolean
accept_clock (Parser *parser, KvsTimestamp time)
{
  KvsRecording *recording = parser->recording;

  if (parser->layout.is_timeless)
    {
      recording->in_ticks = TRUE;
      recording->time_resolution = 0;
      return TRUE;
    }
  if (parser->n_events == 0)
    recording->in_ticks = time.resolution == 0;
  recording->time_resolution = MAX (recording->time_resolution, time.resolution);
  return recording->in_ticks == (time.resolution == 0);
}

/* Other text before the first event or after the last one hides nothing. */
static void
end_interruption (Parser *parser)
{
  KvsLineCount *lines = &parser->interruption;

  if (lines->count > 0 && parser->n_events > 0)
    {
      kvs_line_count_add (&parser->problems.interruptions, lines->first_number, lines->first_text);
      kvs_text_gaps_end_run (parser->gaps);
    }
  lines->count = 0;
}

/* Lines with the same @tail have the same data, so it is converted once. */
static KvsTextResult
convert_tail (Parser *parser, KvsLineTail *tail, KvsRecord *record, guint64 *actor)
{
  GByteArray *data = parser->block->data;

  if (!tail->is_converted)
    {
      const KvsTextResult result = kvs_text_events_convert (
          parser->events, &tail->prefix, &tail->match, FALSE, record, &tail->actor);

      if (result != KVS_TEXT_READ)
        return result;
      tail->is_converted = TRUE;
      tail->type = record->type;
      tail->size = record->size;
      tail->data_offset = data->len;
      g_byte_array_append (data, record->data, record->size);
    }
  record->type = tail->type;
  record->size = tail->size;
  record->data = tail->size ? data->data + tail->data_offset : NULL;
  *actor = tail->actor;
  return KVS_TEXT_READ;
}

/* @line is the event's first piece. Only a plain line has a @tail. */
static gboolean
convert (Parser *parser, const KvsLine *line, const KvsPrefix *prefix, KvsLineTail *tail,
         GError **error)
{
  KvsRecord record = { .time =
                           parser->layout.is_timeless ? (gint64) line->number : prefix->time.value,
                       .cpu = prefix->cpu,
                       .tid = prefix->tid,
                       .pid = prefix->pid };
  KvsTextResult result = KVS_TEXT_UNREADABLE;
  guint64 actor = KVS_ABSENT;

  if (accept_clock (parser, prefix->time))
    result = tail ? convert_tail (parser, tail, &record, &actor)
                  : kvs_text_events_convert (parser->events, prefix, NULL, line->may_be_cut,
                                             &record, &actor);
  if (result == KVS_TEXT_TOO_MANY_EVENTS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more kinds of event than the limit of %d."),
                     KVS_MAX_EVENT_TYPES);
  if (result == KVS_TEXT_UNREADABLE && kvs_held_line_has_soft_break (&parser->held))
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("Line %" PRIu64 " breaks off with “=”, as in a mail that is encoded as "
                        "quoted-printable. Copy the text from a mail program, which decodes it."),
                     line->number);
  if (result == KVS_TEXT_UNREADABLE)
    {
      count_unreadable (parser, line->text, line->number, line->may_be_cut);
      return TRUE;
    }
  if (!identify_thread (parser, line->number, prefix, actor, &record, error))
    return FALSE;
  end_interruption (parser);
  parser->n_events++;
  if (!parser->has_known_events && kvs_text_events_have_pattern (parser->events, prefix->event))
    parser->has_known_events = parser->is_trace = TRUE;
  if (parser->layout.is_timeless && prefix->system.start > line->text)
    kvs_line_count_add (&parser->problems.unknown_prefix, line->number, line->text);
  return append (parser, prefix->buffer, &record, tail ? &tail->place : NULL, error);
}

static gboolean
convert_held (Parser *parser, GError **error)
{
  KvsHeldLine *held = &parser->held;
  const KvsLine line = { .text = held->line->str,
                         .number = held->number,
                         .may_be_cut = held->may_be_cut };
  KvsPrefix prefix = held->prefix;

  if (prefix.in_comment && g_str_has_suffix (held->text->str, "*/"))
    g_strchomp (g_string_truncate (held->text, held->text->len - strlen ("*/"))->str);
  prefix.text = held->text->str;
  return convert (parser, &line, &prefix, NULL, error);
}

static gboolean
release_held (Parser *parser, GError **error)
{
  KvsHeldLine *held = &parser->held;
  gboolean ok = held->kind != KVS_PREFIX_EVENT || convert_held (parser, error);

  held->kind = KVS_PREFIX_NONE;
  return ok;
}

static gboolean
hold (Parser *parser, const KvsLine *line, KvsPrefixKind kind, const KvsPrefix *prefix,
      GError **error)
{
  if (!release_held (parser, error))
    return FALSE;
  kvs_held_line_set (&parser->held, line, kind, prefix);
  return TRUE;
}

/* Where "kvm_exit:" or "kvm:kvm_exit:" begins in @line, for any event of the grammar. */
static const char *
find_known_event (const Parser *parser, const char *line)
{
  for (const char *colon = strchr (line, ':'); colon; colon = strchr (colon + 1, ':'))
    {
      KvsSlice name = { .start = colon, .end = colon };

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

/* Reads a line without a time as some other event. Its name must stand first or after a CPU or a
 * thread id, and have the form "some_name:" or "system:name:". */
static gboolean
parse_unknown_event (const char *line, KvsPrefix *prefix)
{
  for (const char *word = line; *word; word = kvs_skip_spaces (word + strcspn (word, " ")))
    {
      gsize length = strspn (word, "abcdefghijklmnopqrstuvwxyz0123456789_:");

      if (g_ascii_islower (*word) && word[length - 1] == ':' &&
          (word[length] == ' ' || !word[length]) && strcspn (word, "_:") < length - 1)
        return kvs_prefix_parse_timeless (line, word, prefix) &&
               (word == line || prefix->cpu != KVS_UNKNOWN || prefix->tid != KVS_UNKNOWN);
    }
  return FALSE;
}

/* Reads a line that has no time. */
static gboolean
read_other_line (Parser *parser, const KvsLine *line, GError **error)
{
  KvsSlice rest = { .start = line->text, .end = line->text + line->length };
  KvsSlice buffer = kvs_prefix_take_buffer (&rest);
  const char *known_event = *line->text == '#' ? NULL : find_known_event (parser, line->text);
  gboolean is_header, is_event;
  KvsPrefix prefix;
  guint64 cpu, count;

  if (kvs_remark_parse_loss (rest.start, &cpu, &count))
    return release_held (parser, error) &&
           append_reported_loss (parser, buffer, (gint32) MIN (cpu, G_MAXINT32), count, error);
  is_header = kvs_remark_parse_header (rest.start, parser->recording);
  parser->is_trace |= is_header;
  is_event = known_event ? kvs_prefix_parse_timeless (line->text, known_event, &prefix)
                         : !is_header && parse_unknown_event (line->text, &prefix);
  if (is_event && parser->layout.is_timeless)
    return hold (parser, line, KVS_PREFIX_EVENT, &prefix, error);
  if (known_event || (is_event && g_str_has_prefix (prefix.event.start, "kvm_")))
    {
      parser->has_untimed_lines |= known_event && is_event;
      if (!hold (parser, line, KVS_PREFIX_OTHER, NULL, error))
        return FALSE;
      count_unreadable (parser, line->text, line->number, line->may_be_cut);
      return TRUE;
    }
  if (!is_header && kvs_held_line_continue (&parser->held, parser->events, line))
    return TRUE;
  if (kvs_remark_is_annotation (rest.start) ||
      (parser->has_calls && g_str_equal (line->text, GRAPH_RULE)))
    return hold (parser, line, KVS_PREFIX_OTHER, NULL, error);
  if (!release_held (parser, error))
    return FALSE;
  kvs_line_count_add (&parser->interruption, line->number, line->text);
  return TRUE;
}

/* A heading such as "Linux 6.1:" or "Run 1.5: results: slow" has the form of a time without a CPU.
 */
static gboolean
is_prose (const Parser *parser, KvsPrefixKind kind, const KvsPrefix *prefix)
{
  gboolean is_coarse = prefix->time.resolution > MAX_RESOLUTION;

  if (prefix->cpu != KVS_UNKNOWN)
    return FALSE;
  if (kind != KVS_PREFIX_EVENT)
    return is_coarse;
  return (is_coarse || !parser->lacks_cpus) && prefix->system.start == prefix->system.end &&
         !kvs_text_events_have_pattern (parser->events, prefix->event) &&
         !g_str_has_prefix (prefix->event.start, "kvm_");
}

static gboolean
read_line (Parser *parser, KvsLine line, GError **error)
{
  g_autofree char *joined = NULL;
  KvsPrefix prefix;
  KvsPrefixKind kind = kvs_prefix_parse (line.text, &parser->layout.n_flags, &prefix);
  guint64 count;

  if (line.follows_hole)
    {
      if (!release_held (parser, error))
        return FALSE;
      kvs_text_gaps_end_run (parser->gaps);
    }
  if (kind == KVS_PREFIX_NONE && (joined = kvs_held_line_complete_prefix (&parser->held, &line)))
    {
      line.text = joined;
      line.length = strlen (joined);
      kind = kvs_prefix_parse (line.text, &parser->layout.n_flags, &prefix);
    }
  if (kind == KVS_PREFIX_NONE || is_prose (parser, kind, &prefix))
    return read_other_line (parser, &line, error);

  if (parser->first_n_flags == 0)
    parser->first_n_flags = parser->layout.n_flags;
  parser->lacks_cpus |= kind == KVS_PREFIX_EVENT && prefix.cpu == KVS_UNKNOWN;
  parser->has_calls |= kind == KVS_PREFIX_CALL || prefix.in_comment;
  parser->is_trace |= kind != KVS_PREFIX_CALL && prefix.cpu != KVS_UNKNOWN;
  if (!hold (parser, &line, kind, &prefix, error))
    return FALSE;
  if (kind == KVS_PREFIX_EVENT)
    return TRUE;
  if (kvs_scan_unsigned (kvs_scan_literal (prefix.text, "PERF_RECORD_LOST lost "), &count))
    return append_reported_loss (parser, prefix.buffer, prefix.cpu, count, error);
  if (find_known_event (parser, prefix.text))
    count_unreadable (parser, line.text, line.number, line.may_be_cut);
  return TRUE;
}

/* Reads a plain line that another one follows. It was not wrapped, so it need not be held. */
static gboolean
read_whole_event (Parser *parser, const KvsBlockLine *parsed, GError **error)
{
  const KvsPrefix prefix = kvs_block_line_get_prefix (parsed);

  if (parser->first_n_flags == 0)
    parser->first_n_flags = parser->layout.n_flags;
  parser->is_trace = TRUE;
  if (!release_held (parser, error))
    return FALSE;
  kvs_wrapping_add (&parser->held.wrapping, &parsed->line);
  return convert (parser, &parsed->line, &prefix, parsed->tail, error);
}

static gboolean
read_block (KvsTextBlock *block, gpointer user_data, GError **error)
{
  Parser *parser = user_data;

  parser->block = block;
  for (guint i = 0; i < block->n_lines; i++)
    {
      const KvsBlockLine *parsed = &block->lines[i];
      const gboolean is_whole = i + 1 < block->n_lines && parsed[0].is_plain &&
                                parsed[1].is_plain && block->n_flags == parser->layout.n_flags &&
                                !parser->layout.is_timeless;

      if (!(is_whole ? read_whole_event (parser, parsed, error)
                     : read_line (parser, parsed->line, error)))
        return FALSE;
    }
  block->n_flags = parser->layout.n_flags;
  kvs_job_advance (parser->job, block->end - parser->n_read_bytes);
  parser->n_read_bytes = block->end;
  return kvs_job_check (parser->job, error);
}

/* Reads until the text has shown that it is a trace, which it must do early on. */
static gboolean
read_preamble (Parser *parser, GError **error)
{
  g_autoptr (KvsTextBlock) block = kvs_text_block_new ();

  while (!parser->is_trace && parser->n_read_bytes < KVS_MAX_PREAMBLE_SIZE &&
         !kvs_lines_at_end (parser->lines))
    {
      if (!kvs_text_block_fill (block, parser->lines, error))
        return FALSE;
      kvs_text_block_parse (block, parser->events);
      if (!read_block (block, parser, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_lines (Parser *parser, guint64 size, KvsJob *job, GError **error)
{
  if (!(parser->spool = kvs_spool_new (error)))
    return FALSE;
  parser->job = job;
  kvs_job_begin (job, _ ("Reading text"), size);
  if (!read_preamble (parser, error))
    return FALSE;
  if (parser->is_trace &&
      !kvs_text_read_ahead (parser->lines, parser->events, read_block, parser, error))
    return FALSE;
  if (!release_held (parser, error))
    return FALSE;
  kvs_text_gaps_end_run (parser->gaps);
  return TRUE;
}

/* A program or an image has many zeros, and perhaps a string that reads like an event. */
static gboolean
is_binary (const Parser *parser)
{
  const KvsLinesSummary *summary = kvs_lines_get_summary (parser->lines);

  return parser->n_events == 0 && summary->n_nul_bytes > summary->n_read_bytes / BINARY_NUL_SPACING;
}

static gboolean
has_trace (const Parser *parser)
{
  return parser->is_trace && !is_binary (parser) &&
         (parser->n_events > 0 || parser->problems.unreadable.count == 0);
}

static Parser *
parse (const KvsSource *source, const KvsOpenOptions *options, Layout layout, KvsJob *job,
       GError **error)
{
  static const KvsTextGrammar no_grammar = { 0 };
  g_autoptr (Parser) parser =
      parser_new (source, options->text_grammar ? options->text_grammar : &no_grammar, layout);

  return read_lines (parser, source->size, job, error) ? g_steal_pointer (&parser) : NULL;
}

/* Corrects @parser's layout, and says whether the text was misread without that. */
static gboolean
correct_layout (Parser *parser)
{
  parser->layout.is_timeless =
      parser->has_untimed_lines && !parser->has_known_events && !is_binary (parser);
  return parser->layout.is_timeless || parser->layout.n_flags != parser->first_n_flags;
}

KvsReader *
kvs_text_open (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  g_autoptr (Parser) parser = parse (source, options, (Layout){ 0 }, job, error);
  const KvsLinesSummary *summary;
  g_autofree char *tool = NULL;

  if (parser && correct_layout (parser))
    {
      Layout layout = parser->layout;

      parser_free (parser);
      parser = parse (source, options, layout, job, error);
    }
  if (!parser)
    return NULL;
  summary = kvs_lines_get_summary (parser->lines);
  if (!has_trace (parser))
    {
      kvs_text_problems_set_error (&parser->problems, summary, error);
      return NULL;
    }
  kvs_text_problems_add_notes (&parser->problems, summary, source->size, parser->recording->notes);
  parser->recording->has_only_text_gaps = !parser->has_reported_losses;
  tool = parser->recording->variant;
  parser->recording->variant =
      tool ? g_strjoin (", ", tool, summary->encoding, NULL) : g_strdup (summary->encoding);
  return kvs_spool_finish (parser->spool, g_steal_pointer (&parser->recording), error);
}

typedef struct
{
  KvsReader base;
  Parser *parser;
} StreamReader;

static void
clear_stream (KvsReader *reader)
{
  Parser *parser = ((StreamReader *) reader)->parser;

  parser->recording = NULL;
  parser_free (parser);
}

KvsReader *
kvs_text_open_stream (const KvsTextGrammar *grammar)
{
  static const KvsReaderClass stream_class = { .clear = clear_stream };
  KvsSource *nothing = kvs_source_new (-1, 0);
  Parser *parser;
  StreamReader *reader;

  parser = parser_new (nothing, grammar, (Layout){ 0 });
  parser->spool = kvs_spool_new_in_memory ();
  reader = kvs_reader_new (sizeof *reader, &stream_class, parser->recording, nothing);
  reader->parser = parser;
  return &reader->base;
}

gboolean
kvs_text_decode_piece (KvsReader *reader, const KvsSource *piece, KvsBatch *batch, GError **error)
{
  Parser *parser = ((StreamReader *) reader)->parser;
  KvsLine line;

  /* The recording may have forgotten tasks since the last piece. */
  memset (parser->recent_tasks, 0, sizeof parser->recent_tasks);
  kvs_lines_add (parser->lines, (const char *) piece->memory, piece->size);
  while (kvs_lines_next (parser->lines, &line))
    if (!read_line (parser, line, error))
      return FALSE;
  if (!release_held (parser, error))
    return FALSE;
  kvs_spool_take_batch (parser->spool, batch);
  return parser->n_events > 0 ||
         kvs_lines_get_summary (parser->lines)->n_read_bytes < KVS_MAX_PREAMBLE_SIZE ||
         kvs_text_end_stream (reader, error);
}

gboolean
kvs_text_end_stream (KvsReader *reader, GError **error)
{
  const Parser *parser = ((StreamReader *) reader)->parser;
  const KvsLinesSummary *summary = kvs_lines_get_summary (parser->lines);

  if (!has_trace (parser))
    {
      kvs_text_problems_set_error (&parser->problems, summary, error);
      return FALSE;
    }
  kvs_text_problems_add_notes (&parser->problems, summary, summary->n_read_bytes,
                               reader->recording->notes);
  return TRUE;
}
