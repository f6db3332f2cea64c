#include "input/text/prefix.h"

#include "input/recording.h"

#define MAX_COMM_LENGTH 15
#define MAX_LATENCY_COMM_LENGTH 8

/* Before the time, the parts are told apart from right to left, since a task's name can hold
 * anything. Each take_ function shortens @text if its part is there. */

static void
trim (KvsSlice *text)
{
  while (text->end > text->start && text->end[-1] == ' ')
    text->end--;
}

static gboolean
take_char (KvsSlice *text, char c)
{
  if (text->end == text->start || text->end[-1] != c)
    return FALSE;
  text->end--;
  return TRUE;
}

static gboolean
take_number (KvsSlice *text, gint32 *number)
{
  const char *end = text->end;
  guint64 value;

  while (text->end > text->start && g_ascii_isdigit (text->end[-1]))
    text->end--;
  if (text->end == end)
    return FALSE;
  *number = kvs_scan_unsigned (text->end, &value) ? (gint32) MIN (value, G_MAXINT32) : G_MAXINT32;
  return TRUE;
}

static KvsSlice
take_word (KvsSlice *text)
{
  KvsSlice word = { .start = text->end, .end = text->end };

  while (word.start > text->start && word.start[-1] != ' ')
    word.start--;
  text->end = word.start;
  trim (text);
  return word;
}

static gboolean
are_flags (KvsSlice word)
{
  return kvs_are_trace_flags (word.start, kvs_slice_length (word));
}

/* "[003]", or "(   4090)" and "(-------)". */
static gboolean
take_enclosed (KvsSlice *text, char open, char close, gint32 *number)
{
  KvsSlice rest = *text;
  gint32 value = KVS_UNKNOWN;

  if (!take_char (&rest, close))
    return FALSE;
  if (take_number (&rest, &value) && take_char (&rest, '-'))
    value = KVS_UNKNOWN;
  while (take_char (&rest, '-') || take_char (&rest, ' '))
    continue;
  if (!take_char (&rest, open))
    return FALSE;
  trim (&rest);
  *text = rest;
  *number = value;
  return TRUE;
}

/* "[003]", "[003] d..1.", "d... [003]" or "3d..1.". TRUE for the last, the latency format. */
static gboolean
take_cpu (KvsSlice *text, gint32 *cpu)
{
  KvsSlice rest = *text, word;
  guint64 value = 0;

  if (take_enclosed (text, '[', ']', cpu))
    {
      rest = *text;
      if (are_flags (take_word (&rest)) && rest.end > rest.start && g_ascii_isdigit (rest.end[-1]))
        *text = rest;
      return FALSE;
    }
  word = take_word (&rest);
  if (take_enclosed (&rest, '[', ']', cpu))
    {
      *text = rest;
      return FALSE;
    }
  if (word.start < word.end && g_ascii_isdigit (*word.start))
    {
      word.start = kvs_scan_unsigned (word.start, &value);
      if (!word.start || word.start >= word.end || !are_flags (word))
        return FALSE;
      *cpu = (gint32) MIN (value, G_MAXINT32);
      *text = rest;
      return TRUE;
    }
  if (are_flags (word) && memchr (word.start, '.', kvs_slice_length (word)))
    *text = rest;
  return FALSE;
}

static gboolean
is_word_start (KvsSlice text)
{
  return text.end == text.start || text.end[-1] == ' ';
}

/* ftrace's "-4101", or perf's " 4101", " 4090/4101" and " -1". */
static void
take_thread (KvsSlice *text, KvsPrefix *prefix)
{
  KvsSlice rest = *text;
  gint32 tid, pid;

  if (!take_number (&rest, &tid))
    return;
  if (take_char (&rest, '-'))
    prefix->is_dying = tid == 1 && (is_word_start (rest) || rest.end[-1] == '/');
  else if (take_char (&rest, '/'))
    {
      if (!take_number (&rest, &pid) || !is_word_start (rest))
        return;
      prefix->pid = pid;
    }
  else if (!is_word_start (rest))
    return;
  prefix->tid = prefix->is_dying ? KVS_UNKNOWN : tid;
  trim (&rest);
  *text = rest;
}

/* What "grep -n" puts first: "12" or "trace.txt:12". */
static gboolean
is_line_number (KvsSlice word)
{
  gint32 number;

  return take_number (&word, &number) && (word.start == word.end || word.end[-1] == ':');
}

KvsSlice
kvs_prefix_take_buffer (KvsSlice *text)
{
  KvsSlice buffer = { .start = text->start, .end = text->start };

  while (text->start < text->end)
    {
      const char *space = text->start + strcspn (text->start, " ");

      if (space > text->end || space - text->start < 2 || space[-1] != ':')
        break;
      buffer.end = space - 1;
      text->start = MIN (kvs_skip_spaces (space), text->end);
      if (is_line_number (buffer))
        buffer.start = buffer.end = text->start;
    }
  return buffer;
}

/* perf-prof's "2022-01-02 10:00:00.100200". */
static const char *
skip_wall_clock (const char *line)
{
  const char *at = line;
  guint64 part;

  for (const char *separator = "-- ::. "; *separator; separator++, at++)
    if (!(at = kvs_scan_unsigned (at, &part)) || *at != *separator)
      return line;
  return kvs_skip_spaces (at);
}

/* The kernel log's "[  512.100200]", which stands before a trace that an oops dumps. */
static const char *
skip_log_time (const char *line)
{
  KvsTimestamp time;
  const char *end = *line == '[' ? kvs_timestamp_scan (kvs_skip_spaces (line + 1), &time) : NULL;

  return end && *end == ']' && time.resolution ? kvs_skip_spaces (end + 1) : line;
}

/* "tmux: server" is a task. After an instance's name, the task's is padded to its full length. */
static gboolean
may_have_buffer (KvsSlice text, gsize max_comm_length)
{
  if (kvs_slice_length (text) > max_comm_length)
    return TRUE;
  for (const char *at = text.start; at + 2 < text.end; at++)
    if (kvs_scan_literal (at, ":  "))
      return TRUE;
  return FALSE;
}

void
kvs_prefix_parse_task (const char *line, const char *end, KvsPrefix *prefix)
{
  KvsSlice text = { .start = MIN (skip_wall_clock (skip_log_time (line)), end), .end = end };
  gsize max_comm_length;

  prefix->cpu = prefix->tid = prefix->pid = KVS_UNKNOWN;
  prefix->is_dying = prefix->in_comment = FALSE;
  trim (&text);
  max_comm_length = take_cpu (&text, &prefix->cpu) ? MAX_LATENCY_COMM_LENGTH : MAX_COMM_LENGTH;
  take_enclosed (&text, '(', ')', &prefix->pid);
  take_thread (&text, prefix);
  prefix->buffer = may_have_buffer (text, max_comm_length)
                       ? kvs_prefix_take_buffer (&text)
                       : (KvsSlice){ .start = line, .end = line };
  /* How ftrace and perf say that they do not know. */
  if (kvs_slice_equals (text, "<...>") || (text.start < text.end && *text.start == ':'))
    text.end = text.start;
  prefix->comm = text;
}

/* "kvm_exit:" or "kvm:kvm_exit:". */
static gboolean
parse_event (const char *at, KvsPrefix *prefix)
{
  const char *end = strchrnul (at, ' ');
  const char *colon = memchr (at, ':', end - at);

  if (!colon || colon == at || end[-1] != ':' || !kvs_is_word_char (*at))
    return FALSE;
  prefix->system = (KvsSlice){ .start = at, .end = colon + 2 < end ? colon : at };
  prefix->event = (KvsSlice){ .start = colon + 2 < end ? colon + 1 : at, .end = end - 1 };
  prefix->text = kvs_skip_spaces (end);
  return TRUE;
}

/* trace-cmd's "(+12000)" and perf's sample period. */
static const char *
skip_extras (const char *at)
{
  guint64 number;
  const char *end = kvs_scan_literal (kvs_scan_decimal (kvs_scan_literal (at, "(+"), &number), ")");

  end = end ? end : kvs_scan_literal (kvs_scan_unsigned (at, &number), " ");
  return end ? kvs_skip_spaces (end) : at;
}

/* Skips a column of function_graph that holds a time. The first such column counts. */
static const char *
skip_time_column (const char *at, KvsPrefix *prefix)
{
  KvsTimestamp time;
  const char *end = kvs_timestamp_scan (at, &time);

  if (!end || !time.resolution || !(end = kvs_scan_literal (kvs_skip_spaces (end), "|")))
    return at;
  if (!prefix->time.resolution)
    prefix->time = time;
  return kvs_skip_spaces (end);
}

/* function_graph's "640.100000 |   2)  vmm-6601  | d..1. | ! 140.000 us |  TEXT". Options turn each
 * column on and off, but a time or a CPU must be there. */
static gboolean
parse_graph_columns (const char *line, KvsPrefix *prefix)
{
  const KvsSlice empty = { .start = line, .end = line };
  const char *at, *after_cpu, *comment, *bar;
  guint64 cpu = 0;

  *prefix = (KvsPrefix){
    .buffer = empty, .comm = empty, .cpu = KVS_UNKNOWN, .tid = KVS_UNKNOWN, .pid = KVS_UNKNOWN
  };
  at = skip_time_column (skip_time_column (line, prefix), prefix);
  after_cpu = kvs_scan_literal (kvs_scan_unsigned (at, &cpu), ") ");
  if (!after_cpu && at == line)
    return FALSE;
  if (after_cpu)
    {
      prefix->cpu = (gint32) MIN (cpu, G_MAXINT32);
      at = kvs_skip_spaces (after_cpu);
    }

  comment = strstr (at, "/*");
  for (; (bar = strchr (at, '|')) && (!comment || bar < comment); at = kvs_skip_spaces (bar + 1))
    {
      KvsSlice column = { .start = at, .end = bar };

      trim (&column);
      if (prefix->tid != KVS_UNKNOWN || !memchr (at, '-', kvs_slice_length (column)))
        continue;
      take_thread (&column, prefix);
      if (prefix->tid != KVS_UNKNOWN && !kvs_slice_equals (column, "<...>"))
        prefix->comm = column;
    }
  prefix->text = at;
  return TRUE;
}

static KvsPrefixKind
parse_graph (const char *line, KvsPrefix *prefix)
{
  if (!parse_graph_columns (line, prefix))
    return KVS_PREFIX_NONE;
  prefix->in_comment = g_str_has_prefix (prefix->text, "/* ");
  if (prefix->in_comment && parse_event (prefix->text + strlen ("/* "), prefix))
    return KVS_PREFIX_EVENT;
  /* "1) first run" is a heading, and "1)  vmm-6601  =>  <idle>-0" is a task switch. */
  return strpbrk (line, "|{};") || strstr (line, " => ") ? KVS_PREFIX_CALL : KVS_PREFIX_NONE;
}

/* Finds the first time that a colon at or after @from ends. */
static gboolean
find_next_time (const char *line, const char *from, guint *n_flags, KvsSlice *place,
                KvsTimestamp *time)
{
  for (const char *colon = strchr (from, ':'); colon; colon = strchr (colon + 1, ':'))
    if ((colon[1] == ' ' || !colon[1]) &&
        (place->start = kvs_timestamp_scan_back (line, colon, n_flags, time)))
      {
        place->end = colon;
        return TRUE;
      }
  return FALSE;
}

gboolean
kvs_prefix_find_time (const char *line, guint *n_flags, KvsSlice *place, KvsTimestamp *time)
{
  KvsPrefix graph;

  return (!g_ascii_isdigit (*line) || parse_graph (line, &graph) == KVS_PREFIX_NONE) &&
         find_next_time (line, line, n_flags, place, time);
}

gboolean
kvs_prefix_parse_after_time (const char *colon, KvsPrefix *prefix)
{
  prefix->text = skip_extras (kvs_skip_spaces (colon + 1));
  return parse_event (prefix->text, prefix);
}

KvsPrefixKind
kvs_prefix_parse (const char *line, guint *n_flags, KvsPrefix *prefix)
{
  KvsPrefixKind kind = g_ascii_isdigit (*line) ? parse_graph (line, prefix) : KVS_PREFIX_NONE;

  if (kind != KVS_PREFIX_NONE)
    return kind == KVS_PREFIX_EVENT && !prefix->time.resolution ? KVS_PREFIX_NONE : kind;
  for (KvsSlice time = { .end = NULL };
       find_next_time (line, time.end ? time.end + 1 : line, n_flags, &time, &prefix->time);)
    {
      const gboolean has_event = kvs_prefix_parse_after_time (time.end, prefix);

      kvs_prefix_parse_task (line, time.start, prefix);
      /* A bare number and a colon are too common in prose, and in a garbled time. */
      if (prefix->time.resolution || prefix->cpu != KVS_UNKNOWN ||
          (has_event && time.start == line))
        return has_event ? KVS_PREFIX_EVENT : KVS_PREFIX_OTHER;
    }
  return KVS_PREFIX_NONE;
}

gboolean
kvs_prefix_parse_timeless (const char *line, const char *event, KvsPrefix *prefix)
{
  if (parse_graph (line, prefix) == KVS_PREFIX_EVENT)
    return TRUE;
  prefix->time = (KvsTimestamp){ 0 };
  kvs_prefix_parse_task (line, event, prefix);
  return parse_event (event, prefix);
}
