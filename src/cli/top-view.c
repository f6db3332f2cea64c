#include "cli/top-view.h"

#include "analyses/findings/findings.h"
#include "base/text.h"

#include <glib/gi18n.h>

/* With more VMs than this, they start closed. */
#define MAX_OPEN_VMS 3

typedef struct
{
  const KvsTopArrangement *arrangement;
  KvsTable *tables[G_N_ELEMENTS (((KvsTopView *) NULL)->tables)];
  char *filter;
  GArray *lines;
} Arranger;

void
kvs_top_view_free (KvsTopView *view)
{
  for (guint keys = 0; keys < G_N_ELEMENTS (view->tables); keys++)
    g_clear_pointer (&view->tables[keys], kvs_table_unref);
  g_ptr_array_unref (view->findings);
  g_free (view);
}

static gboolean
add_findings (KvsTopView *view, const KvsQuery *filter, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_query_copy (filter);
  g_autoptr (KvsFindings) findings = NULL;

  query->from = view->range.from;
  query->to = view->range.to;
  findings = kvs_query_findings (query, NULL, error);
  for (guint i = 0; findings && i < findings->list->len; i++)
    {
      const KvsFinding *finding = findings->list->pdata[i];
      const char *vm =
          kvs_recording_get_process_name (kvs_trace_get_recording (query->trace),
                                          kvs_trace_get_owner (query->trace, finding->owner)->pid);
      g_autofree char *line = g_strdup_printf (
          "%s: %s%s%s. %s", kvs_severity_get_title (finding->severity), vm ? vm : "",
          vm ? ": " : "", _ (finding->advice->title), finding->evidence);

      g_ptr_array_add (view->findings, kvs_text_for_display (line));
    }
  return findings != NULL;
}

KvsTopView *
kvs_top_view_new (const KvsInterval *interval, const KvsQuery *query, GError **error)
{
  g_autoptr (KvsTopView) view = g_new (KvsTopView, 1);
  g_autoptr (KvsQuery) busy = kvs_query_copy (query);

  *view = (KvsTopView){ .range = interval->range,
                        .n_lost = interval->n_lost,
                        .findings = g_ptr_array_new_with_free_func (g_free) };
  /* Halts would drown all else in the rows that add reasons up. */
  busy->no_idle = TRUE;
  for (guint keys = 0; keys < G_N_ELEMENTS (view->tables); keys++)
    if (!(view->tables[keys] = kvs_tabulate_interval (
              interval, keys & KVS_ROWS_BY_REASON ? query : busy, keys, error)))
      return NULL;
  if (kvs_interval_has_exits (interval) && !add_findings (view, query, error))
    return NULL;
  return g_steal_pointer (&view);
}

static void
line_clear (gpointer data)
{
  KvsTopLine *line = data;

  kvs_table_unref (line->table);
  g_free (line->name);
  g_free (line->id);
}

static const char *
get_text (const KvsTable *table, guint row, const char *column)
{
  const KvsCell *cell = kvs_table_get_cell (table, row, kvs_table_find_column (table, column));

  return cell->state == KVS_CELL_SET ? cell->text : NULL;
}

static KvsTopLine
make_line (const Arranger *self, KvsRowKeys keys, guint row)
{
  KvsTable *table = self->tables[keys];
  const KvsIntervalRow *ids = kvs_table_get_row_data (table, row);
  const char *text = get_text (table, row, keys == KVS_ROWS_BY_VM ? "vm" : "name");
  g_autofree char *name = NULL;
  KvsTopLine line = { .table = kvs_table_ref (table), .row = row, .keys = keys };

  if (keys != KVS_ROWS_BY_VM)
    name = g_strdup (text ? text : "");
  else if (ids->pid == KVS_UNKNOWN)
    name = g_strdup (_ ("Unknown VM"));
  else
    name = g_strdup_printf ("%s (%d)", text ? text : _ ("VM"), ids->pid);
  line.name = kvs_text_for_display (name);
  line.id = g_strdup_printf ("%u %d %d %s", keys, ids->pid, ids->tid,
                             keys & KVS_ROWS_BY_REASON ? name : "");
  line.is_open = g_hash_table_contains (self->arrangement->toggled, line.id) !=
                 (keys == KVS_ROWS_BY_VM && kvs_table_get_n_rows (table) <= MAX_OPEN_VMS);
  return line;
}

/* Adds the rows of @keys that lie within @parent, which is NULL for the VMs. Returns whether it has
 * kept any. */
static gboolean
add_lines (const Arranger *self, KvsRowKeys keys, const KvsIntervalRow *parent, gboolean keeps_all)
{
  const guint n_before = self->lines->len;

  for (guint row = 0; row < kvs_table_get_n_rows (self->tables[keys]); row++)
    {
      const KvsIntervalRow *ids = kvs_table_get_row_data (self->tables[keys], row);
      const guint position = self->lines->len;
      g_autofree char *folded = NULL;
      gboolean matches, has_lines = FALSE;
      KvsTopLine line;

      if (parent && (ids->pid != parent->pid ||
                     (keys == (KVS_ROWS_BY_VCPU | KVS_ROWS_BY_REASON) && ids->tid != parent->tid)))
        continue;
      line = make_line (self, keys, row);
      folded = g_utf8_casefold (line.name, -1);
      matches = keeps_all || strstr (folded, self->filter);
      /* A line opens to show what the filter has found within it. */
      line.is_open |= !matches;
      g_array_append_val (self->lines, line);
      if (line.is_open && !(keys & KVS_ROWS_BY_REASON))
        has_lines = add_lines (self, keys | KVS_ROWS_BY_REASON, ids, matches);
      if (line.is_open && keys == KVS_ROWS_BY_VM)
        has_lines |= add_lines (self, KVS_ROWS_BY_VCPU, ids, matches);
      if (!matches && !has_lines)
        g_array_set_size (self->lines, position);
    }
  return self->lines->len > n_before;
}

GArray *
kvs_top_view_arrange (const KvsTopView *view, const KvsTopArrangement *arrangement)
{
  g_autofree char *filter = g_utf8_casefold (arrangement->filter, -1);
  Arranger self = { .arrangement = arrangement,
                    .filter = filter,
                    .lines = g_array_new (FALSE, FALSE, sizeof (KvsTopLine)) };

  g_array_set_clear_func (self.lines, line_clear);
  for (guint keys = 0; keys < G_N_ELEMENTS (self.tables); keys++)
    {
      KvsTable *table = view->tables[keys];
      const gboolean is_by_vm = keys == KVS_ROWS_BY_VM && g_str_equal (arrangement->sort, "name");
      const int column = kvs_table_find_column (table, is_by_vm ? "vm" : arrangement->sort);

      /* A reason has no budget. */
      self.tables[keys] =
          kvs_table_sort (table, column >= 0 ? column : kvs_table_find_column (table, "total"),
                          arrangement->reverse);
    }
  add_lines (&self, KVS_ROWS_BY_VM, NULL, FALSE);
  for (guint keys = 0; keys < G_N_ELEMENTS (self.tables); keys++)
    kvs_table_unref (self.tables[keys]);
  return self.lines;
}
