#include "input/tracedat/vm-map.h"

#include "base/limits.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define SIGNATURE "kvmscope-vm-map"
/* Raise this only for a change that would make an earlier release misread the map. */
#define VERSION "1"
#define MAX_LINE_LENGTH 4096
#define MAX_NAME_LENGTH 256

static gboolean
parse_id (const char *text, gint32 *id)
{
  guint64 number = 0;
  gboolean valid = g_ascii_string_to_unsigned (text, 10, 1, KVS_MAX_THREAD_ID, &number, NULL);

  *id = number;
  return valid;
}

/* The fields are the process, the vCPU id, the offset, the ratio and its fraction bits. */
static gboolean
parse_tsc_offset (KvsRecording *recording, char **fields)
{
  KvsTscOffset tsc;
  guint64 vcpu, bits;

  if (g_strv_length (fields) < 5 || recording->tsc_offsets->len == KVS_MAX_LANES ||
      !parse_id (fields[0], &tsc.pid) ||
      !g_ascii_string_to_unsigned (fields[1], 10, 0, G_MAXINT32, &vcpu, NULL) ||
      !g_ascii_string_to_signed (fields[2], 10, G_MININT64, G_MAXINT64, &tsc.offset, NULL) ||
      !g_ascii_string_to_unsigned (fields[3], 10, 1, G_MAXUINT64, &tsc.ratio, NULL) ||
      !g_ascii_string_to_unsigned (fields[4], 10, 0, 63, &bits, NULL))
    return FALSE;
  tsc.vcpu = (gint32) vcpu;
  tsc.fraction_bits = bits;
  kvs_recording_set_tsc_offset (recording, tsc);
  return TRUE;
}

/* Kinds of lines and fields that a later release has added are passed over. */
static gboolean
parse_fields (KvsRecording *recording, char **fields)
{
  guint n_fields = g_strv_length (fields);
  g_autofree char *name = NULL;
  gint32 tid, pid;

  if (g_strcmp0 (fields[0], "process") == 0)
    {
      if (n_fields < 3 || !parse_id (fields[1], &pid) ||
          !(name = g_uri_unescape_string (fields[2], NULL)))
        return FALSE;
      if (*name)
        kvs_recording_set_process_name (recording, pid, name);
    }
  else if (g_strcmp0 (fields[0], "thread") == 0)
    {
      if (n_fields < 4 || !parse_id (fields[1], &tid) || !parse_id (fields[2], &pid) ||
          !(name = g_uri_unescape_string (fields[3], NULL)))
        return FALSE;
      kvs_recording_set_task (recording, tid, pid, *name ? name : NULL);
    }
  else if (g_strcmp0 (fields[0], "tsc") == 0)
    return parse_tsc_offset (recording, fields + 1);
  else if (g_strcmp0 (fields[0], "mark") == 0)
    return n_fields >= 3 &&
           g_ascii_string_to_signed (fields[2], 10, 0, KVS_MAX_TIME - 1, &recording->mark.time,
                                     NULL) &&
           parse_id (fields[1], &recording->mark.tid);
  return TRUE;
}

/* The fields of the line at *@at, or NULL if it is cut short or cannot be one of ours. */
static GStrv
take_line (const char **at, const char *end)
{
  const char *start = *at, *newline = memchr (start, '\n', end - start);
  g_autofree char *line = NULL;

  *at = newline ? newline + 1 : end;
  if (!newline || newline - start > MAX_LINE_LENGTH || memchr (start, '\0', newline - start))
    return NULL;
  line = g_strndup (start, newline - start);
  return g_strsplit (line, "\t", -1);
}

void
kvs_vm_map_parse (KvsRecording *recording, const guint8 *data, gsize size)
{
  const char *at = size ? (const char *) data : "", *end = at + size;
  g_auto (GStrv) header = take_line (&at, end);
  guint n_bad = 0;

  /* Another program may use the same option id. */
  if (!header || g_strcmp0 (header[0], SIGNATURE) != 0)
    return;
  if (g_strcmp0 (header[1], VERSION) != 0)
    {
      kvs_notes_add (
          recording->notes, KVS_NOTE_WARNING,
          N_ ("A later kvmscope recorded this file. Upgrade to see its vCPUs grouped by VM."));
      return;
    }
  while (at < end)
    {
      g_auto (GStrv) fields = take_line (&at, end);

      n_bad += !fields || !parse_fields (recording, fields);
    }
  if (n_bad)
    kvs_notes_add_plural (
        recording->notes, KVS_NOTE_DAMAGE, n_bad,
        "%u line of the list of VMs is damaged, so a vCPU may lack its VM.",
        "%u lines of the list of VMs are damaged, so some vCPUs may lack their VM.", n_bad);
}

static void
append_name (GString *text, const char *name)
{
  g_autofree char *cut = g_strndup (name ? name : "", MAX_NAME_LENGTH);

  g_string_append_uri_escaped (text, cut, " " G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, FALSE);
  g_string_append_c (text, '\n');
}

static int
compare_ids (gconstpointer a, gconstpointer b)
{
  return GPOINTER_TO_INT (a) - GPOINTER_TO_INT (b);
}

GBytes *
kvs_vm_map_format (const KvsRecording *recording)
{
  g_autoptr (GList) pids =
      g_list_sort (g_hash_table_get_keys (recording->process_names), compare_ids);
  g_autoptr (GList) tids = g_list_sort (g_hash_table_get_keys (recording->tasks), compare_ids);
  GString *text = g_string_new (SIGNATURE "\t" VERSION "\n");

  for (const GList *pid = pids; pid; pid = pid->next)
    {
      g_string_append_printf (text, "process\t%d\t", GPOINTER_TO_INT (pid->data));
      append_name (text, kvs_recording_get_process_name (recording, GPOINTER_TO_INT (pid->data)));
    }
  for (const GList *tid = tids; tid; tid = tid->next)
    {
      const KvsTask *task = kvs_recording_get_task (recording, GPOINTER_TO_INT (tid->data));

      if (task->pid <= 0)
        continue;
      g_string_append_printf (text, "thread\t%d\t%d\t", GPOINTER_TO_INT (tid->data), task->pid);
      append_name (text, task->name);
    }
  for (guint i = 0; i < recording->tsc_offsets->len; i++)
    {
      const KvsTscOffset *tsc = &g_array_index (recording->tsc_offsets, KvsTscOffset, i);

      g_string_append_printf (text, "tsc\t%d\t%d\t%" PRId64 "\t%" PRIu64 "\t%u\n", tsc->pid,
                              tsc->vcpu, tsc->offset, tsc->ratio, tsc->fraction_bits);
    }
  if (recording->mark.tid)
    g_string_append_printf (text, "mark\t%d\t%" PRId64 "\n", recording->mark.tid,
                            recording->mark.time);
  return g_string_free_to_bytes (text);
}
