/* Collects what an exit's events say, in words. */

#include "arch/explanation.h"

#include "input/bytes.h"

static void
clear_row (gpointer row)
{
  g_free (((KvsExplanationRow *) row)->text);
}

KvsExplanation *
kvs_explanation_new (const KvsArch *arch, const KvsSchema *schema)
{
  KvsExplanation *self = g_new (KvsExplanation, 1);

  *self = (KvsExplanation){ .arch = arch,
                            .naming = { .schema = schema },
                            .rows = g_array_new (FALSE, FALSE, sizeof (KvsExplanationRow)) };
  g_array_set_clear_func (self->rows, clear_row);
  return self;
}

void
kvs_explanation_free (KvsExplanation *self)
{
  g_array_unref (self->rows);
  g_free (self);
}

static const KvsExplainer *
find_explainer (const KvsExplainer *explainers, const KvsFormat *format)
{
  for (; explainers->event; explainers++)
    if (g_str_equal (explainers->event, format->name))
      return explainers;
  return NULL;
}

gboolean
kvs_explanation_add_event (KvsExplanation *self, KvsFormat *format, const guint8 *data, gsize size,
                           GError **error)
{
  const KvsSchema *schema = self->naming.schema;
  const KvsRawEvent event = {
    .format = format, .data = data, .size = size, .big_endian = schema->big_endian
  };
  const KvsExplainer *explainer = find_explainer (self->arch->explainers, format);

  if (!explainer)
    explainer = find_explainer (kvs_common_explainers, format);
  if (!explainer)
    return TRUE;
  if (!kvs_schema_parse (schema, format, error))
    return FALSE;
  if (format->state == KVS_FORMAT_PARSED)
    explainer->explain (self, &event);
  return TRUE;
}

const KvsExplanationRow *
kvs_explanation_get_rows (const KvsExplanation *self, guint *n_rows)
{
  *n_rows = self->rows->len;
  return (gconstpointer) self->rows->data;
}

guint64
kvs_raw_event_get (const KvsRawEvent *event, const char *field)
{
  const KvsField *found = kvs_format_find_field (event->format, field);
  const guint8 *data;

  if (!found || !found->is_number || (guint64) found->offset + found->size > event->size)
    return KVS_ABSENT;
  data = event->data + found->offset;
  switch (found->size)
    {
    case sizeof (guint8):
      return *data;
    case sizeof (guint16):
      return kvs_load16 (data, event->big_endian);
    case sizeof (guint32):
      return kvs_load32 (data, event->big_endian);
    case sizeof (guint64):
      return kvs_load64 (data, event->big_endian);
    default:
      return KVS_ABSENT;
    }
}

void
kvs_explain_printf (KvsExplanation *self, const char *title, const char *format, ...)
{
  KvsExplanationRow row = { .title = title };
  va_list arguments;

  for (guint i = 0; i < self->rows->len; i++)
    if (g_str_equal (g_array_index (self->rows, KvsExplanationRow, i).title, title))
      return;
  va_start (arguments, format);
  row.text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_array_append_val (self->rows, row);
}

void
kvs_explain_text (KvsExplanation *self, const char *title, const char *text)
{
  kvs_explain_printf (self, title, "%s", text);
}

void
kvs_explain_hex (KvsExplanation *self, const char *title, guint64 value)
{
  if (value != KVS_ABSENT)
    kvs_explain_printf (self, title, "0x%" PRIx64, value);
}

void
kvs_explain_labelled (KvsExplanation *self, const char *title, KvsKey key, guint64 number)
{
  KvsDescription description = { 0 };

  if (number == KVS_ABSENT)
    return;
  self->arch->describe (&self->naming, key, &description);
  if (description.label)
    kvs_explain_printf (self, title, "%s (0x%" PRIx64 ")", description.label, number);
  else
    kvs_explain_hex (self, title, number);
  g_free (description.name);
  g_free (description.label);
}

void
kvs_explain_named (KvsExplanation *self, const char *title, KvsKey key)
{
  KvsDescription description = { 0 };

  self->arch->describe (&self->naming, key, &description);
  kvs_describe_as_number ("", key.value, &description);
  if (description.label)
    kvs_explain_printf (self, title, "%s (%s)", description.name, description.label);
  else
    kvs_explain_text (self, title, description.name);
  g_free (description.name);
  g_free (description.label);
}

void
kvs_explain_size (KvsExplanation *self, guint64 bytes)
{
  if (bytes <= G_MAXUINT)
    kvs_explain_printf (self, _ ("Size"), ngettext ("%u byte", "%u bytes", bytes), (guint) bytes);
}

void
kvs_explain_access (KvsExplanation *self, KvsAccess access)
{
  static const char *const words[] = {
    [KVS_ACCESS_READ] = N_ ("read"),
    [KVS_ACCESS_WRITE] = N_ ("write"),
    [KVS_ACCESS_EXECUTE] = N_ ("execute"),
  };

  kvs_explain_text (self, _ ("Access"), _ (words[access]));
}

void
kvs_explain_guest_mode (KvsExplanation *self, gboolean is_user)
{
  kvs_explain_text (self, _ ("Guest mode"), is_user ? _ ("user program") : _ ("kernel"));
}

static void
explain_mmio (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 type = kvs_raw_event_get (event, "type");
  const guint64 address = kvs_raw_event_get (event, "gpa");
  const gboolean is_write = type == KVS_MMIO_WRITE;

  if (type == KVS_ABSENT)
    return;
  kvs_explain_direction (self, is_write);
  kvs_explain_hex (self, _ ("Guest physical address"), address);
  kvs_explain_size (self, kvs_raw_event_get (event, "len"));
  /* Where a read is logged twice, the first event has no value yet. */
  if (is_write || (type == KVS_MMIO_READ_DONE && !self->arch->logs_reads_twice))
    kvs_explain_hex (self, _ ("Value"), kvs_raw_event_get (event, "val"));
}

const KvsExplainer kvs_common_explainers[] = {
  { .event = "kvm_mmio", .explain = explain_mmio },
  { 0 },
};
