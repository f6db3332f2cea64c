/* The words beside the rows. */

#include "base/error.h"
#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/timeline/rows.h"

#include <glib/gi18n.h>

static char *
describe_guest (const KvsRecording *recording, const KvsGuest *guest)
{
  const KvsGuest *guests = (gconstpointer) recording->guests->data;
  const guint number = (guint) (guest - guests) + 1;
  g_autofree char *name = kvs_text_for_display (guest->name);

  if (!*name)
    return g_strdup_printf (_ ("Guest %u"), number);
  for (const KvsGuest *earlier = guests; earlier < guest; earlier++)
    if (g_str_equal (earlier->name, guest->name))
      return g_strdup_printf ("%s #%u", name, number);
  return g_steal_pointer (&name);
}

static char *
describe_vm (const KvsRows *rows, const KvsRow *heading)
{
  const KvsTrace *trace = rows->document->trace;
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  const KvsOwner *ids = kvs_trace_get_owner (
      trace, g_array_index (kvs_rows_get_section (rows, heading)->lanes, guint, 0));
  const KvsGuest *guest = kvs_recording_find_guest (recording, ids->tid);

  if (guest && (*guest->name || ids->pid == KVS_UNKNOWN))
    return describe_guest (recording, guest);
  if (ids->pid != KVS_UNKNOWN)
    return kvs_describe_vm (trace, ids->pid);
  return g_strdup (heading->section > 0 ? _ ("Other vCPU Threads") : _ ("vCPU Threads"));
}

static void
describe_heading (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle)
{
  const KvsRowSection *section = kvs_rows_get_section (rows, row);

  switch (section->kind)
    {
    case KVS_ROW_VCPU:
      *title = describe_vm (rows, row);
      *subtitle = kvs_describe_vcpu_count (section->lanes->len);
      break;
    case KVS_ROW_SENDER:
      *title = g_strdup (_ ("Senders of Interrupts"));
      break;
    case KVS_ROW_ANALYSIS:
      *title = g_strdup (kvs_rows_get_group (rows, row)->title);
      break;
    default:
      *title = kvs_text_for_display (kvs_get_report_title (rows->document->trace, row->track_kind));
      if (row->track_kind == KVS_KIND_TASKS && !section->is_folded)
        *subtitle = g_strdup (
            _ ("vCPUs in green, other tasks by their name; ▼ on a vCPU marks a migration"));
    }
}

static void
describe_sender (const KvsTrace *trace, KvsOtherSender sender, char **title, char **subtitle)
{
  const char *name = kvs_trace_get_term (trace, sender.term)->description.name;

  if (sender.tid == KVS_UNKNOWN)
    *title = g_strdup (name);
  else
    {
      /* Translators: a sender of interrupts, such as "vhost", and its thread id. */
      *title = g_strdup_printf (_ ("%s (tid %d)"), name, sender.tid);
      *subtitle = kvs_describe_task (trace, sender.tid);
    }
}

static char *
describe_sub_row (const KvsTrace *trace, const KvsRow *row)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, kvs_describe_lane (trace, row->lane));
  kvs_add_phrase (text, g_strdup (kvs_get_report_title (trace, row->track_kind)));
  return g_string_free (text, FALSE);
}

static void
describe_as_usual (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle)
{
  const KvsTrace *trace = rows->document->trace;

  *subtitle = NULL;
  switch (row->kind)
    {
    case KVS_ROW_HEADING:
      describe_heading (rows, row, title, subtitle);
      break;
    case KVS_ROW_VCPU:
      *title = kvs_describe_lane (trace, row->lane);
      *subtitle = kvs_describe_thread (trace, row->lane);
      break;
    case KVS_ROW_SENDER:
      describe_sender (trace, kvs_rows_get_sender (rows, row), title, subtitle);
      break;
    case KVS_ROW_ANALYSIS:
      kvs_rows_get_group (rows, row)->describe (kvs_rows_get_group (rows, row)->data, row->lane,
                                                title, subtitle);
      break;
    default:
      *title =
          row->is_sub_row ? describe_sub_row (trace, row) : kvs_describe_lane (trace, row->lane);
      if (row->track_kind == KVS_KIND_GUEST_TASKS)
        *subtitle = g_strdup (_ ("▂▆ stolen"));
    }
}

/* The tables go on using the usual title, so a renamed lane keeps that below its name. */
void
kvs_rows_describe (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle)
{
  GString *rest;

  describe_as_usual (rows, row, title, subtitle);
  if (!row->setting->name)
    return;
  rest = g_string_new (NULL);
  kvs_add_phrase (rest, *title);
  kvs_add_phrase (rest, *subtitle);
  *title = kvs_text_for_display (row->setting->name);
  *subtitle = g_string_free (rest, FALSE);
}

typedef struct
{
  const char *key;
  const char *name;
  gboolean is_taken;
} NameCheck;

/* The usual title of a renamed lane counts too, because that lane may get it back. */
static void
compare_name (const KvsRows *rows, const KvsRow *row, gpointer data)
{
  NameCheck *check = data;
  g_autofree char *title = NULL, *subtitle = NULL;

  describe_as_usual (rows, row, &title, &subtitle);
  check->is_taken |=
      !g_str_equal (row->key, check->key) &&
      (g_str_equal (title, check->name) || g_strcmp0 (row->setting->name, check->name) == 0);
}

gboolean
kvs_rows_check_name (const KvsRows *rows, const char *key, const char *name, GError **error)
{
  NameCheck check = { .key = key, .name = name };

  kvs_rows_for_all (rows, compare_name, &check);
  return !check.is_taken ||
         kvs_fail (error, KVS_ERROR_USAGE, _ ("Another lane is called “%s”."), name);
}
