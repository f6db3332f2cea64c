#include "input/text/events.h"

#include "input/text/words.h"

#define MAX_NAME_SIZE 256
#define MAX_CACHED_NAMES 4096
#define TASK_SIZE 16
#define N_SETTLED_SLOTS 1024
#define SETTLED_TRIES 4

/* All lines with one event name. */
typedef struct _KvsTextEventType
{
  KvsSlice name;
  GPtrArray *candidates; /* KvsPatterns; NULL if the grammar has none */
  /* The rest is set by the first readable line. */
  KvsFormat *format;
  const KvsPatterns *patterns; /* NULL where the fields are the text's own words */
  int actor_field;
  guint least_fields;
  GHashTable *names; /* → guint64[2], as from resolve () */
  guint n_symbols;
} Event;

struct _KvsTextEvents
{
  const KvsTextGrammar *grammar;
  KvsSchema *schema;
  GHashTable *by_name;
  /* Events that have their format, for other threads to find. A slot is written once, and an event
   * that gets none is matched in its turn. */
  Event *_Atomic settled[N_SETTLED_SLOTS];
  guint8 *data;
  gsize data_capacity;
};

static void
event_free (gpointer data)
{
  Event *event = data;

  g_clear_pointer (&event->candidates, g_ptr_array_unref);
  g_hash_table_unref (event->names);
  g_free (event);
}

static Event *
find_event (const KvsTextEvents *events, KvsSlice name)
{
  char key[MAX_NAME_SIZE];

  kvs_slice_copy (name, key, sizeof key);
  return g_hash_table_lookup (events->by_name, key);
}

static KvsSlice
slice_of (const char *text)
{
  return (KvsSlice){ .start = text, .end = text + strlen (text) };
}

static char *
dup_name (KvsSlice name)
{
  return g_strndup (name.start, MIN (kvs_slice_length (name), MAX_NAME_SIZE - 1));
}

static Event *
ensure_event (KvsTextEvents *events, KvsSlice name)
{
  Event *event = find_event (events, name);
  char *key;

  if (event)
    return event;
  event = g_new0 (Event, 1);
  event->actor_field = -1;
  event->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  key = dup_name (name);
  event->name = slice_of (key);
  g_hash_table_insert (events->by_name, key, event);
  return event;
}

static guint
pick_slot (KvsSlice name, guint attempt)
{
  return ((kvs_slice_hash (name) >> 32) + attempt) % N_SETTLED_SLOTS;
}

static void
settle (KvsTextEvents *events, Event *event)
{
  for (guint i = 0; i < SETTLED_TRIES; i++)
    if (!events->settled[pick_slot (event->name, i)])
      {
        events->settled[pick_slot (event->name, i)] = event;
        return;
      }
}

static Event *
find_settled (const KvsTextEvents *events, KvsSlice name)
{
  for (guint i = 0; i < SETTLED_TRIES; i++)
    {
      Event *event = events->settled[pick_slot (name, i)];

      if (!event || kvs_slices_equal (event->name, name))
        return event;
    }
  return NULL;
}

KvsTextEvents *
kvs_text_events_new (const KvsTextGrammar *grammar, KvsSchema *schema)
{
  KvsTextEvents *events = g_new0 (KvsTextEvents, 1);

  events->grammar = grammar;
  events->schema = schema;
  events->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, event_free);
  for (gsize i = 0; i < grammar->n_events; i++)
    {
      Event *event = ensure_event (events, slice_of (grammar->events[i]->name));

      if (!event->candidates)
        event->candidates = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_patterns_free);
      g_ptr_array_add (event->candidates, kvs_patterns_new (grammar->events[i]));
    }
  return events;
}

void
kvs_text_events_free (KvsTextEvents *events)
{
  g_hash_table_unref (events->by_name);
  g_free (events->data);
  g_free (events);
}

gboolean
kvs_text_events_have_pattern (const KvsTextEvents *events, KvsSlice name)
{
  const Event *event = find_event (events, name);

  return event && event->candidates;
}

/* A plugin that misses a field says so, and then the kernel's own text follows. */
static const char *
skip_complaints (const char *text)
{
  const char *last = g_strrstr (text, "FIND FIELD ");
  const char *end = last ? strpbrk (last + strlen ("FIND FIELD \""), "\">") : NULL;

  return end ? kvs_skip_spaces (end + 1) : NULL;
}

static gboolean
match_any_form (const KvsPatterns *patterns, const char *text, KvsMatch *match)
{
  if (kvs_patterns_match (patterns, text, match) || kvs_words_match_raw (patterns, text, match))
    return TRUE;
  text = skip_complaints (text);
  return text && kvs_patterns_match (patterns, text, match);
}

static const KvsPatterns *
match_event (const Event *event, const char *text, KvsMatch *match)
{
  const KvsPatterns *best = NULL;

  if (event->patterns)
    return match_any_form (event->patterns, text, match) ? event->patterns : NULL;
  for (guint i = 0; !event->format && event->candidates && i < event->candidates->len; i++)
    {
      KvsMatch other;

      if (match_any_form (event->candidates->pdata[i], text, &other) &&
          (!best || other.n_literal_chars > match->n_literal_chars))
        {
          best = event->candidates->pdata[i];
          *match = other;
        }
    }
  return best;
}

gsize
kvs_text_events_measure (const KvsTextEvents *events, KvsSlice name, const char *text)
{
  const Event *event = find_event (events, name);
  KvsMatch match;

  return event && match_event (event, text, &match) ? match.end - text : 0;
}

static void
add_field (KvsFormat *format, const char *name, gboolean is_task)
{
  guint size = is_task ? TASK_SIZE : sizeof (guint64);

  kvs_format_add_field (format, name, format->text_offset, size, FALSE, !is_task);
  format->text_offset += size;
}

static int
find_word (const KvsFormat *format, KvsSlice key)
{
  for (guint i = 0; i < format->fields->len; i++)
    if (kvs_slice_equals (key, g_array_index (format->fields, KvsField, i).name))
      return (int) i;
  return -1;
}

static gboolean
add_format (KvsTextEvents *events, Event *event, const KvsPatterns *patterns,
            const KvsPrefix *prefix)
{
  g_autofree char *name = dup_name (prefix->event);
  g_autofree char *system =
      prefix->system.start < prefix->system.end ? dup_name (prefix->system) : NULL;
  const char *at = prefix->text;
  KvsSlice key;
  guint64 value;

  event->format = kvs_schema_add (events->schema, events->schema->formats->len,
                                  patterns ? patterns->event->system : system, name);
  if (!event->format)
    return FALSE;
  event->patterns = patterns;
  event->least_fields = G_MAXUINT;
  for (guint i = 0; patterns && i < patterns->n_fields; i++)
    add_field (event->format, patterns->fields[i], patterns->conversions[i] == KVS_CONVERT_TASK);
  if (patterns && events->grammar->actor_field)
    event->actor_field =
        kvs_patterns_find_field (patterns, slice_of (events->grammar->actor_field));

  while (!patterns && event->format->fields->len < KVS_MAX_TEXT_FIELDS &&
         kvs_words_next_number (&at, &key, &value))
    if (find_word (event->format, key) < 0)
      {
        g_autofree char *field = dup_name (key);

        add_field (event->format, field, FALSE);
      }
  settle (events, event);
  return TRUE;
}

static void
match_words (const KvsFormat *format, const char *text, KvsMatch *match)
{
  KvsSlice key;
  guint64 value;

  match->has_value = match->has_text = 0;
  while (kvs_words_next_number (&text, &key, &value))
    {
      int field = find_word (format, key);

      if (field >= 0 && !(match->has_value & 1U << field))
        {
          match->values[field] = value;
          match->has_value |= 1U << field;
        }
    }
}

void
kvs_text_events_match_early (const KvsTextEvents *events, const KvsPrefix *prefix,
                             KvsEarlyMatch *early)
{
  Event *event = find_settled (events, prefix->event);

  early->event = NULL;
  if (event && !event->candidates)
    match_words (event->format, prefix->text, &early->match);
  else if (!event || !match_event (event, prefix->text, &early->match))
    return;
  early->event = event;
}

static gboolean
add_symbol (Event *event, guint field, guint64 value, const char *name)
{
  const char *field_name = event->patterns->fields[field];
  KvsSymbolTable *table =
      (KvsSymbolTable *) kvs_format_find_table (event->format, field_name, FALSE, 0);

  if (kvs_symbol_table_lookup (table, value, G_MAXUINT64))
    return TRUE;
  if (event->n_symbols == KVS_MAX_TEXT_SYMBOLS)
    return FALSE;
  event->n_symbols++;
  kvs_symbol_table_add (table ? table : kvs_format_add_table (event->format, field_name, FALSE),
                        value, name);
  return TRUE;
}

static gboolean
resolve_name (Event *event, guint field, const char *name, guint64 values[2])
{
  const guint64 *known = g_hash_table_lookup (event->names, name);
  const KvsTextEvent *rules = event->patterns->event;

  if (known)
    {
      memcpy (values, known, 2 * sizeof *values);
      return TRUE;
    }
  if (!rules->resolve || !rules->resolve (name, values))
    {
      values[0] = KVS_TEXT_FIRST_SYMBOL + event->n_symbols;
      values[1] = KVS_ABSENT;
      if (!add_symbol (event, field, values[0], name))
        return FALSE;
    }
  else if (g_hash_table_size (event->names) >= MAX_CACHED_NAMES)
    return TRUE;
  g_hash_table_insert (event->names, g_strdup (name), g_memdup2 (values, 2 * sizeof *values));
  return TRUE;
}

/* Turns a field's name into its value, or keeps its label. */
static gboolean
read_name (Event *event, guint field, KvsMatch *match)
{
  int implied = event->patterns->implied_field;
  guint64 values[2] = { 0, KVS_ABSENT };
  char name[MAX_NAME_SIZE];
  const char *end;
  gboolean is_number;

  kvs_slice_copy (match->texts[field], name, sizeof name);
  end = kvs_scan_number (name, &values[0]);
  is_number = end && !*end;
  if (match->has_value & 1U << field)
    {
      if (!is_number && *name)
        add_symbol (event, field, match->values[field], name);
      return TRUE;
    }
  if (!is_number && !resolve_name (event, field, name, values))
    return FALSE;
  match->values[field] = values[0];
  match->has_value |= 1U << field;
  if (implied >= 0)
    {
      match->values[implied] = values[1];
      match->has_value |= 1U << implied;
    }
  return TRUE;
}

static void
encode (KvsTextEvents *events, const KvsFormat *format, const KvsMatch *match, const char *text,
        KvsRecord *record)
{
  const gsize length = strlen (text);

  record->type = format->id;
  record->size = format->text_offset + length;
  if (record->size >= events->data_capacity)
    {
      events->data_capacity = 2 * (gsize) record->size + 1;
      events->data = g_realloc (events->data, events->data_capacity);
    }
  record->data = events->data;
  for (guint i = 0; i < format->fields->len; i++)
    {
      const KvsField *field = &g_array_index (format->fields, KvsField, i);
      guint64 value = match->has_value & 1U << i ? match->values[i] : KVS_ABSENT;
      guint8 *slot = events->data + field->offset;

      if (field->is_number)
        memcpy (slot, &value, sizeof value);
      else
        {
          memset (slot, 0, TASK_SIZE);
          if (match->has_text & 1U << i)
            kvs_slice_copy (match->texts[i], (char *) slot, TASK_SIZE);
        }
    }
  memcpy (events->data + format->text_offset, text, length + 1);
}

/* An event of the grammar in a layout that has no pattern can still be read from a raw dump. */
static gboolean
may_use_words (const Event *event, const char *text, gboolean may_be_cut)
{
  if (event->patterns || (may_be_cut && !event->format && (event->candidates || !*text)))
    return FALSE;
  return !event->candidates || kvs_words_are_raw (text);
}

/* The first readable line of an event settles its format. */
static KvsTextResult
match_in_turn (KvsTextEvents *events, const KvsPrefix *prefix, gboolean may_be_cut,
               KvsEarlyMatch *result)
{
  Event *event = ensure_event (events, prefix->event);
  const KvsPatterns *patterns = match_event (event, prefix->text, &result->match);

  result->event = event;
  if (!patterns && !may_use_words (event, prefix->text, may_be_cut))
    return KVS_TEXT_UNREADABLE;
  if (!event->format && !add_format (events, event, patterns, prefix))
    return KVS_TEXT_TOO_MANY_EVENTS;
  if (!patterns)
    match_words (event->format, prefix->text, &result->match);
  return KVS_TEXT_READ;
}

/* Checks the fields against those of earlier lines, and gives the names among them their values. */
static gboolean
complete_match (Event *event, gboolean may_be_cut, KvsMatch *match)
{
  const KvsPatterns *patterns = event->patterns;
  const guint n_fields = kvs_match_count_fields (match);

  if (!patterns && event->candidates && n_fields < event->format->fields->len)
    return FALSE;
  if (may_be_cut && event->least_fields != G_MAXUINT && n_fields < event->least_fields)
    return FALSE;
  /* Even a write of the same value would take the event out of the other workers' caches. */
  if (n_fields < event->least_fields)
    event->least_fields = n_fields;
  for (guint i = 0; patterns && match->has_text >> i; i++)
    if (match->has_text & 1U << i && patterns->conversions[i] != KVS_CONVERT_TASK &&
        !read_name (event, i, match))
      return FALSE;
  return TRUE;
}

KvsTextResult
kvs_text_events_convert (KvsTextEvents *events, const KvsPrefix *prefix, KvsEarlyMatch *early,
                         gboolean may_be_cut, KvsRecord *record, guint64 *actor)
{
  KvsEarlyMatch late, *found = early && early->event ? early : &late;
  const KvsTextResult result =
      found == early ? KVS_TEXT_READ : match_in_turn (events, prefix, may_be_cut, found);
  Event *event = found->event;
  KvsMatch *match = &found->match;

  /* The match is changed below, so it serves only once. */
  found->event = NULL;
  if (result != KVS_TEXT_READ)
    return result;
  if (!complete_match (event, may_be_cut, match))
    return KVS_TEXT_UNREADABLE;
  encode (events, event->format, match, prefix->text, record);
  *actor = event->actor_field >= 0 && match->has_value & 1U << event->actor_field
               ? match->values[event->actor_field]
               : KVS_ABSENT;
  return KVS_TEXT_READ;
}
