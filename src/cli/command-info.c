#include "base/text.h"
#include "cli/cli.h"

#include <glib/gi18n.h>
#include <inttypes.h>

static const KvsColumn columns[] = {
  { .name = "format", .title = N_ ("Format"), .type = KVS_COLUMN_TEXT },
  { .name = "variant", .title = N_ ("Variant"), .type = KVS_COLUMN_TEXT },
  { .name = "arch", .title = N_ ("Architecture"), .type = KVS_COLUMN_TEXT },
  { .name = "vendor", .title = N_ ("Vendor"), .type = KVS_COLUMN_TEXT },
  { .name = "kernel", .title = N_ ("Kernel"), .type = KVS_COLUMN_TEXT },
  { .name = "clock", .title = N_ ("Clock"), .type = KVS_COLUMN_TEXT },
  { .name = "cpus", .title = N_ ("Host CPUs"), .type = KVS_COLUMN_COUNT },
  { .name = "start_ns", .title = N_ ("First event"), .type = KVS_COLUMN_TIME },
  { .name = "end_ns", .title = N_ ("Last event"), .type = KVS_COLUMN_TIME },
  { .name = "events", .title = N_ ("Events"), .type = KVS_COLUMN_COUNT },
  { .name = "lost_events", .title = N_ ("Lost events"), .type = KVS_COLUMN_COUNT },
  { .name = "vms", .title = N_ ("VMs"), .type = KVS_COLUMN_COUNT },
  { .name = "vcpus", .title = N_ ("vCPUs"), .type = KVS_COLUMN_COUNT },
  { .name = "exits", .title = N_ ("Exits"), .type = KVS_COLUMN_COUNT },
  { .name = "reports", .title = N_ ("Reports"), .type = KVS_COLUMN_TEXT },
  { .name = "notes", .title = N_ ("Notes"), .type = KVS_COLUMN_TEXT },
};

#define NOTES_COLUMN (G_N_ELEMENTS (columns) - 1)

static char *
list_reports (const KvsTrace *trace)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < kvs_trace_count_kinds (trace); i++)
    if ((kvs_trace_get_kind (trace, i)->flags & KVS_KIND_IS_REPORT) &&
        kvs_trace_count_spans (trace, i) > 0)
      g_string_append_printf (names, "%s%s", names->len ? " " : "",
                              kvs_trace_get_kind (trace, i)->name);
  return g_string_free (names, names->len == 0);
}

static char *
join_notes (const KvsNotes *notes)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf (text, "%s%s", i ? " " : "", ((const KvsNote *) notes->pdata[i])->text);
  return g_string_free (text, text->len == 0);
}

static KvsTable *
make_facts (const KvsTrace *trace, const KvsNotes *all_notes)
{
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  KvsTable *table = kvs_table_new (columns, G_N_ELEMENTS (columns), recording->in_ticks, 0);
  g_autofree char *reports = list_reports (trace);
  g_autofree char *notes = join_notes (all_notes);
  guint n_vms = 0;

  for (guint i = 0; i < kvs_trace_count_vcpus (trace); i++)
    n_vms +=
        kvs_trace_get_owner (trace, i)->pid != KVS_UNKNOWN &&
        (i == 0 || kvs_trace_get_owner (trace, i)->pid != kvs_trace_get_owner (trace, i - 1)->pid);

  kvs_table_add_row (table);
  kvs_table_put_text (table, recording->format);
  kvs_table_put_text (table, recording->variant);
  kvs_table_put_text (
      table, kvs_trace_get_info (trace)->arch ? kvs_trace_get_info (trace)->arch->name : NULL);
  kvs_table_put_text (table, kvs_trace_get_info (trace)->vendor);
  kvs_table_put_text (table, recording->kernel);
  kvs_table_put_text (table, recording->clock);
  kvs_table_put_integer_if (table, recording->n_cpus > 0, recording->n_cpus);
  kvs_table_put_integer_if (table, recording->n_events > 0, recording->first_time);
  kvs_table_put_integer_if (table, recording->n_events > 0, recording->last_time);
  kvs_table_put_integer (table, (gint64) recording->n_events);
  kvs_table_put_integer (table, (gint64) MIN (recording->n_lost, G_MAXINT64));
  kvs_table_put_integer_if (table, kvs_trace_get_info (trace)->has_pids, n_vms);
  kvs_table_put_integer (table, kvs_trace_count_vcpus (trace));
  kvs_table_put_integer (table, (gint64) kvs_trace_get_info (trace)->n_exits);
  kvs_table_put_text (table, reports);
  kvs_table_put_text (table, notes);
  return table;
}

static KvsTable *
count_events (const KvsRecording *recording)
{
  static const KvsColumn count_columns[] = {
    { .name = "event", .title = N_ ("Event"), .type = KVS_COLUMN_TEXT },
    { .name = "count", .title = N_ ("Count"), .type = KVS_COLUMN_COUNT }
  };
  g_autoptr (KvsTable) table =
      kvs_table_new (count_columns, G_N_ELEMENTS (count_columns), FALSE, 0);

  for (guint type = 0; type < KVS_N_EVENT_TYPES; type++)
    {
      const KvsFormat *format = kvs_schema_get (recording->schema, type);

      if (recording->event_counts[type] == 0 || (!format && type != KVS_RECORD_SAMPLE))
        continue;
      kvs_table_add_row (table);
      kvs_table_put_text (table, format ? format->name : "sample");
      kvs_table_put_integer (table, (gint64) recording->event_counts[type]);
    }
  return kvs_table_sort (table, 1, FALSE);
}

/* Appends the members of a JSON object for the first @n_facts columns. */
static void
append_json_facts (GString *out, const KvsTable *facts, guint n_facts)
{
  for (guint i = 0; i < n_facts; i++)
    {
      const KvsColumn *column = kvs_table_get_column (facts, i);
      const KvsCell *cell = kvs_table_get_cell (facts, 0, i);

      g_string_append_printf (out, "%s  \"%s\": ", i ? ",\n" : "", column->name);
      if (cell->state != KVS_CELL_SET)
        g_string_append (out, "null");
      else if (column->type == KVS_COLUMN_TEXT)
        kvs_append_json_text (out, cell->text);
      else
        g_string_append_printf (out, "%" PRId64, cell->integer);
    }
}

/* Appends a line for each of the first @n_facts columns that has a value. */
static void
append_fact_lines (GString *out, const KvsTable *facts, guint n_facts)
{
  guint width = 0;

  for (guint i = 0; i < n_facts; i++)
    width = MAX (width, kvs_text_width (_ (kvs_table_get_column (facts, i)->title)));
  for (guint i = 0; i < n_facts; i++)
    {
      const KvsColumn *column = kvs_table_get_column (facts, i);
      const KvsCell *cell = kvs_table_get_cell (facts, 0, i);
      g_autofree char *value = column->type == KVS_COLUMN_COUNT
                                   ? g_strdup_printf ("%" PRId64, cell->integer)
                                   : kvs_table_format_cell (facts, 0, i);

      if (cell->state == KVS_CELL_SET)
        g_string_append_printf (out, "%s%*s  %s\n", _ (column->title),
                                (int) (width - kvs_text_width (_ (column->title))), "", value);
    }
}

static gboolean
print_json (KvsCli *cli, const KvsTable *facts, const KvsTable *counts, const KvsNotes *notes,
            GError **error)
{
  g_autoptr (GString) out = g_string_new ("{\n");

  append_json_facts (out, facts, NOTES_COLUMN);
  g_string_append (out, ",\n  \"event_counts\": {");
  for (guint row = 0; row < kvs_table_get_n_rows (counts); row++)
    {
      kvs_append_json_text (g_string_append (out, row ? ", " : ""),
                            kvs_table_get_cell (counts, row, 0)->text);
      g_string_append_printf (out, ": %" PRId64, kvs_table_get_cell (counts, row, 1)->integer);
    }
  g_string_append (out, "},\n  \"notes\": [");
  for (guint i = 0; i < notes->len; i++)
    kvs_append_json_text (g_string_append (out, i ? ", " : ""),
                          ((const KvsNote *) notes->pdata[i])->text);
  return kvs_cli_print (cli, error, "%s]\n}\n", out->str);
}

static gboolean
print_for_people (KvsCli *cli, const KvsTable *facts, const KvsTable *counts, const KvsNotes *notes,
                  GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);

  append_fact_lines (out, facts, NOTES_COLUMN);
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf (out, "%s%s\n", i ? "" : "\n",
                            ((const KvsNote *) notes->pdata[i])->display_text);
  if (kvs_table_get_n_rows (counts) == 0)
    return kvs_cli_print (cli, error, "%s", out->str);
  return kvs_cli_print (cli, error, "%s\n", out->str) && kvs_cli_write_table (cli, counts, error);
}

/* With --columns, only those facts are printed. */
static gboolean
print_chosen (KvsCli *cli, const KvsTable *facts, GError **error)
{
  const gboolean is_json = kvs_cli_get_format (cli) == KVS_OUTPUT_JSON;
  g_autoptr (KvsTable) chosen =
      kvs_table_choose_columns (facts, kvs_cli_get_layout (cli)->columns, error);
  g_autoptr (GString) out = g_string_new (NULL);

  if (!chosen)
    return FALSE;
  (is_json ? append_json_facts : append_fact_lines) (out, chosen, kvs_table_get_n_columns (chosen));
  return kvs_cli_print (cli, error, is_json ? "{\n%s\n}\n" : "%s", out->str);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_autoptr (KvsTrace) trace = kvs_cli_load (cli, 0, error);
  g_autoptr (KvsTable) facts = NULL;
  g_autoptr (KvsTable) counts = NULL;
  g_autoptr (KvsNotes) notes = NULL;

  if (!trace)
    return FALSE;
  kvs_cli_offer_guests (cli);
  notes = kvs_notes_copy (kvs_trace_get_notes (trace));
  if (!kvs_recording_has_kvm_events (kvs_trace_get_recording (trace)))
    kvs_notes_add (
        notes, KVS_NOTE_INFO, N_ ("It holds no KVM events. “%s” captures them."),
        kvs_get_record_command (kvs_trace_get_recording (trace), kvs_trace_get_info (trace)->arch));
  facts = make_facts (trace, notes);
  counts = count_events (kvs_trace_get_recording (trace));
  if (kvs_cli_get_format (cli) == KVS_OUTPUT_CSV)
    return kvs_cli_print_table (cli, facts, error);
  if (kvs_cli_get_layout (cli)->columns)
    return print_chosen (cli, facts, error);
  return (kvs_cli_get_format (cli) == KVS_OUTPUT_JSON ? print_json : print_for_people) (
      cli, facts, counts, notes, error);
}

const KvsCommand kvs_command_info = {
  .name = "info",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("What the trace holds, and what is wrong with it"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_FORMAT | KVS_CLI_LISTS_NOTES | KVS_CLI_ANY_VCPU_COUNT,
  .contents = KVS_CONTENT_KIND (KVS_KIND_HANDLERS) | KVS_CONTENT_KIND (KVS_KIND_GUEST_HANDLERS),
  .max_files = 1,
  .run = run,
};
