#include "query/names.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/text/lines.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define SYMBOL_EXAMPLE "ffffffff81000000 T _text"
#define LAST_PORT 0xffff
/* No function is this long, so an address this far after a symbol is not part of it. */
#define MAX_SYMBOL_SIZE (1 << 20)

/* What the numbers of a range are. */
typedef enum
{
  SPACE_MEMORY,
  SPACE_PORTS,
  SPACE_IOAPIC_PINS,
  SPACE_GIC_LINES,
  SPACE_NONE,
} Space;

typedef struct
{
  guint64 first;
  guint64 last;
  char *name; /* It is a GRefString. */
  Space space;
  _Atomic GQuark function; /* The name of a symbol, once a grouping has asked for it. */
} Entry;

struct _KvsNames
{
  GArray *ranges;
  GArray *symbols; /* They are sorted by address. */
  GPtrArray
      *guest_symbols; /* The same by the number of a guest, or NULL. They apply without those. */
  GPtrArray *range_files;
  char *symbol_file;
};

typedef enum
{
  LINE_BAD,
  LINE_IGNORED,
  LINE_ENTRY
} LineKind;
typedef LineKind (*LineParser) (char *line, Entry *entry);

static void
entry_clear (gpointer data)
{
  g_ref_string_release (((Entry *) data)->name);
}

static GArray *
copy_entries (const GArray *entries)
{
  GArray *copy = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (copy, entry_clear);
  if (entries)
    g_array_append_vals (copy, entries->data, entries->len);
  for (guint i = 0; i < copy->len; i++)
    g_ref_string_acquire (g_array_index (copy, Entry, i).name);
  return copy;
}

static void
free_entries (gpointer entries)
{
  if (entries)
    g_array_unref (entries);
}

static KvsNames *
names_copy (const KvsNames *names)
{
  KvsNames *copy = g_atomic_rc_box_new (KvsNames);

  *copy =
      (KvsNames){ .ranges = copy_entries (names ? names->ranges : NULL),
                  .symbols = copy_entries (names ? names->symbols : NULL),
                  .guest_symbols =
                      names && names->guest_symbols ? g_ptr_array_ref (names->guest_symbols) : NULL,
                  .range_files = g_ptr_array_new_null_terminated (1, g_free, TRUE),
                  .symbol_file = g_strdup (kvs_names_get_symbol_file (names)) };
  for (const char *const *path = kvs_names_get_range_files (names); *path; path++)
    g_ptr_array_add (copy->range_files, g_strdup (*path));
  return copy;
}

static void
names_clear (gpointer data)
{
  KvsNames *names = data;

  g_array_unref (names->ranges);
  g_array_unref (names->symbols);
  g_clear_pointer (&names->guest_symbols, g_ptr_array_unref);
  g_ptr_array_unref (names->range_files);
  g_free (names->symbol_file);
}

KvsNames *
kvs_names_ref (KvsNames *names)
{
  return names ? g_atomic_rc_box_acquire (names) : NULL;
}

void
kvs_names_unref (KvsNames *names)
{
  if (names)
    g_atomic_rc_box_release_full (names, names_clear);
}

static gboolean
take_hex (char **text, guint64 *value)
{
  if (!g_ascii_isxdigit (**text))
    return FALSE;
  *value = g_ascii_strtoull (*text, text, 16);
  *text += strspn (*text, " \t");
  return TRUE;
}

/* Parses a line such as "0cf8-0cff : PCI conf1". */
static LineKind
parse_range (char *line, Entry *entry)
{
  if (!take_hex (&line, &entry->first) || *line++ != '-' || !take_hex (&line, &entry->last) ||
      *line++ != ':' || entry->last < entry->first)
    return LINE_BAD;
  entry->name = g_strchug (line);
  return *entry->name ? LINE_ENTRY : LINE_IGNORED;
}

/* Reads a line such as "4: 0 6 IO-APIC 4-edge ttyS0" or "11: 9 8 GICv3 27 Level arch_timer". The
 * file does not give the vector of a message, so only a controller's lines can be named. */
static LineKind
parse_interrupt (char *line, Entry *entry)
{
  static const char *const triggers[] = { "edge", "level", "fasteoi", "Edge", "Level", NULL };
  char *rest = strchr (line, ':') + 1, *controller, *trigger;

  controller = rest + strspn (rest, " \t0123456789");
  if (!strpbrk (rest, "0123456789") || strpbrk (rest, "0123456789") > controller)
    return LINE_BAD;
  rest = controller + strcspn (controller, " \t");
  if (*rest)
    *rest++ = '\0';
  if (!g_ascii_isdigit (*line) || !(strstr (controller, "IO-APIC") || strstr (controller, "GIC")))
    return LINE_IGNORED;
  entry->space = strstr (controller, "GIC") ? SPACE_GIC_LINES : SPACE_IOAPIC_PINS;
  entry->first = entry->last = g_ascii_strtoull (rest, &trigger, 10);
  /* Older kernels write "IO-APIC-edge", and no pin. */
  if (trigger == rest)
    entry->first = entry->last = g_ascii_strtoull (line, NULL, 10);
  trigger += strspn (trigger, " \t-");
  entry->name = trigger;
  for (guint i = 0; triggers[i]; i++)
    if (g_str_has_prefix (trigger, triggers[i]))
      entry->name = g_strchug (trigger + strlen (triggers[i]));
  return *entry->name ? LINE_ENTRY : LINE_IGNORED;
}

/* Only the lines of /proc/interrupts have a colon behind their first word. */
static LineKind
parse_device (char *line, Entry *entry)
{
  const char *word_end = line + strcspn (line, " \t-:");

  return *word_end == ':' && g_ascii_isspace (word_end[1]) ? parse_interrupt (line, entry)
                                                           : parse_range (line, entry);
}

/* Parses a line such as "ffffffff81000000 T _text". The name of a module may follow. */
static LineKind
parse_symbol (char *line, Entry *entry)
{
  if (line[0] && strchr ("Uwv", line[0]) && line[1] == ' ')
    return LINE_IGNORED;
  if (!take_hex (&line, &entry->first) || !line[0] || !g_ascii_isspace (line[1]))
    return LINE_BAD;
  entry->last = entry->first;
  entry->name = g_strchug (line + 1);
  entry->name[strcspn (entry->name, " \t")] = '\0';
  return strchr ("TtWwDdBbRrVv", line[0]) ? LINE_ENTRY : LINE_IGNORED;
}

/* Whether a line is a title or a shell's prompt, and not a mistyped entry. */
static gboolean
is_prose (const char *line)
{
  char after_digits = line[strspn (line, "0123456789abcdefABCDEF")];

  return !g_ascii_isdigit (*line) && (!g_ascii_isxdigit (*line) || g_ascii_isalpha (after_digits));
}

static gboolean
is_plain_text (const KvsLines *lines)
{
  const KvsLinesSummary *summary = kvs_lines_get_summary (lines);

  return summary->n_nul_bytes == 0 && summary->n_long_lines == 0;
}

static gboolean
fail_at_line (guint64 number, const char *example, GError **error)
{
  return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("Line %" PRIu64 " is not of the form “%s”."),
                   number, example);
}

/* Adds the lines of @source to @entries, and gives their highest address. Prose may stand before
 * and after the list. @example shows a good line. */
static gboolean
parse_entries (const KvsSource *source, LineParser parse, const char *example, GArray *entries,
               guint64 *highest, GError **error)
{
  g_autoptr (KvsLines) lines = kvs_lines_new (source);
  guint n_before = entries->len;
  guint64 end_of_list = 0; /* The number of the first line of prose after an entry. */
  KvsLine line;

  if (source->compression_damaged)
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("The compressed file is truncated or damaged."));
  if (source->size > KVS_MAX_SECTION_SIZE)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("The file is too large for a list of names."));
  while (!kvs_lines_at_end (lines))
    {
      if (!kvs_lines_fill (lines, error))
        return FALSE;
      while (kvs_lines_next (lines, &line) && is_plain_text (lines))
        {
          g_autofree char *text = g_strdup (line.text);
          Entry entry = { 0 };
          LineKind kind = *text == '#' ? LINE_IGNORED : parse (text, &entry);

          if (kind == LINE_BAD && !is_prose (line.text))
            return fail_at_line (line.number, example, error);
          if (kind == LINE_BAD && entries->len > n_before && !end_of_list)
            end_of_list = line.number;
          if (kind != LINE_ENTRY)
            continue;
          if (end_of_list)
            return fail_at_line (end_of_list, example, error);
          entry.name = g_ref_string_new (entry.name);
          g_array_append_val (entries, entry);
          *highest = MAX (*highest, entry.last);
        }
      if (kvs_lines_get_summary (lines)->n_nul_bytes)
        return kvs_fail (
            error, KVS_ERROR_UNREADABLE,
            _ ("The file is not plain text, as it contains NUL bytes. It must be UTF-8 text "
               "with lines of the form “%s”."),
            example);
      if (!is_plain_text (lines))
        return kvs_fail (error, KVS_ERROR_UNREADABLE,
                         _ ("The file has a line longer than the limit of %d bytes."),
                         KVS_MAX_LINE_LENGTH);
    }
  if (entries->len == n_before)
    return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("The file has no line of the form “%s”."),
                     example);
  return *highest > 0 || kvs_fail (error, KVS_ERROR_UNREADABLE,
                                   _ ("All addresses in the file are 0. Copy the file as root."));
}

static gboolean
read_entries (const char *path, LineParser parse, const char *example, GArray *entries,
              guint64 *highest, GError **error)
{
  g_autoptr (KvsSource) source = kvs_source_open (path, NULL, error);

  return source && parse_entries (source, parse, example, entries, highest, error);
}

KvsNames *
kvs_names_with_ranges (const KvsNames *names, const char *path, GError **error)
{
  g_autoptr (KvsNames) copy = names_copy (names);
  guint first = copy->ranges->len;
  guint64 highest = 0;

  if (!read_entries (path, parse_device, "fec00000-fec003ff : IOAPIC 0", copy->ranges, &highest,
                     error))
    {
      g_prefix_error (error, "%s: ", path);
      return NULL;
    }
  for (guint i = first; i < copy->ranges->len; i++)
    if (g_array_index (copy->ranges, Entry, i).space == SPACE_MEMORY && highest <= LAST_PORT)
      g_array_index (copy->ranges, Entry, i).space = SPACE_PORTS;
  g_ptr_array_add (copy->range_files, g_canonicalize_filename (path, NULL));
  return g_steal_pointer (&copy);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *left = a, *right = b;

  return (left->first > right->first) - (left->first < right->first);
}

KvsNames *
kvs_names_with_symbols (const KvsNames *names, const char *path, GError **error)
{
  g_autoptr (KvsNames) copy = names_copy (names);
  guint64 highest = 0;

  g_array_set_size (copy->symbols, 0);
  if (!read_entries (path, parse_symbol, SYMBOL_EXAMPLE, copy->symbols, &highest, error))
    {
      g_prefix_error (error, "%s: ", path);
      return NULL;
    }
  g_array_sort (copy->symbols, compare_entries);
  g_free (copy->symbol_file);
  copy->symbol_file = g_canonicalize_filename (path, NULL);
  return g_steal_pointer (&copy);
}

/* NULL where the trace has none, or only the zeros that a recorder without privileges sees. */
static GArray *
read_own_symbols (const KvsTrace *guest)
{
  g_autoptr (GBytes) kallsyms =
      kvs_reader_load_section (kvs_trace_get_reader (guest), KVS_SECTION_KALLSYMS);
  g_autoptr (KvsSource) source = kallsyms ? kvs_source_open_bytes (kallsyms, NULL, NULL) : NULL;
  g_autoptr (GArray) symbols = copy_entries (NULL);
  guint64 highest = 0;

  if (!source || !parse_entries (source, parse_symbol, SYMBOL_EXAMPLE, symbols, &highest, NULL))
    return NULL;
  g_array_sort (symbols, compare_entries);
  return g_steal_pointer (&symbols);
}

KvsNames *
kvs_names_with_guests (KvsNames *names, const KvsWorkspace *workspace)
{
  g_autoptr (GPtrArray) guests = g_ptr_array_new_with_free_func (free_entries);
  gboolean has_symbols = names && names->guest_symbols;
  KvsNames *copy;

  for (guint i = 0; i < kvs_workspace_count_traces (workspace); i++)
    {
      g_ptr_array_add (guests,
                       i ? read_own_symbols (kvs_workspace_get_trace (workspace, i)) : NULL);
      has_symbols |= guests->pdata[i] != NULL;
    }
  if (!has_symbols)
    return kvs_names_ref (names);
  copy = names_copy (names);
  g_clear_pointer (&copy->guest_symbols, g_ptr_array_unref);
  copy->guest_symbols = g_steal_pointer (&guests);
  return copy;
}

const char *const *
kvs_names_get_range_files (const KvsNames *names)
{
  static const char *const none[] = { NULL };

  return names ? (const char *const *) names->range_files->pdata : none;
}

const char *
kvs_names_get_symbol_file (const KvsNames *names)
{
  return names ? names->symbol_file : NULL;
}

static Space
get_space (KvsKeyKind kind)
{
  switch (kind)
    {
    case KVS_KEY_MMIO_READ:
    case KVS_KEY_MMIO_WRITE:
      return SPACE_MEMORY;
    case KVS_KEY_PORT_IN:
    case KVS_KEY_PORT_OUT:
      return SPACE_PORTS;
    case KVS_KEY_IRQ_LINE:
      return SPACE_IOAPIC_PINS;
    case KVS_KEY_INTERRUPT:
      return SPACE_GIC_LINES;
    default:
      return SPACE_NONE;
    }
}

/* Ranges nest. This returns the name of the innermost, which is the most specific. */
static const char *
find_range (const KvsNames *names, KvsKey key)
{
  const Space space = get_space (key.kind);
  const Entry *best = NULL;

  if (!names || space == SPACE_NONE)
    return NULL;
  for (guint i = 0; i < names->ranges->len; i++)
    {
      const Entry *range = &g_array_index (names->ranges, Entry, i);

      if (range->space == space && key.value >= range->first && key.value <= range->last &&
          (!best || range->last - range->first <= best->last - best->first))
        best = range;
    }
  /* The range of a PCI bus only holds those of its devices, so it is no device's name. */
  return best && !g_str_has_prefix (best->name, "PCI Bus ") ? best->name : NULL;
}

const char *
kvs_names_get_label (const KvsNames *names, const KvsTerm *detail)
{
  const char *name = find_range (names, detail->key);

  return name ? name : detail->description.label;
}

const char *
kvs_names_get_device (const KvsNames *names, const KvsTerm *detail)
{
  const KvsDescription *description = &detail->description;
  const char *name = find_range (names, detail->key);

  if (name || description->device)
    return name ? name : description->device;
  return description->label ? description->label : description->name;
}

static Entry *
find_symbol (const KvsNames *names, guint guest, guint64 address)
{
  const GArray *symbols = names ? names->symbols : NULL;
  Entry *symbol;

  if (symbols && symbols->len == 0 && names->guest_symbols && guest < names->guest_symbols->len)
    symbols = names->guest_symbols->pdata[guest];
  if (!symbols || symbols->len == 0)
    return NULL;
  symbol = &g_array_index (symbols, Entry, 0);
  for (guint count = symbols->len; count > 1; count -= count / 2)
    if (symbol[count / 2].first <= address)
      symbol += count / 2;
  return address >= symbol->first && address - symbol->first < MAX_SYMBOL_SIZE ? symbol : NULL;
}

char *
kvs_names_get_symbol (const KvsNames *names, guint guest, guint64 address)
{
  const Entry *symbol = find_symbol (names, guest, address);

  if (!symbol)
    return NULL;
  return address == symbol->first
             ? g_strdup (symbol->name)
             : g_strdup_printf ("%s+0x%" PRIx64, symbol->name, address - symbol->first);
}

GQuark
kvs_names_get_function (const KvsNames *names, guint guest, guint64 address)
{
  Entry *symbol = find_symbol (names, guest, address);

  if (symbol && !symbol->function)
    symbol->function = g_quark_from_string (symbol->name);
  return symbol ? symbol->function : 0;
}

gboolean
kvs_names_find_address (const KvsNames *names, const char *symbol, guint64 *address)
{
  for (guint i = 0; names && i < names->symbols->len; i++)
    if (g_str_equal (g_array_index (names->symbols, Entry, i).name, symbol))
      {
        *address = g_array_index (names->symbols, Entry, i).first;
        return TRUE;
      }
  return FALSE;
}
