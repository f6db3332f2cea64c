#include "arch/descriptor.h"

#define DEVICE_NAMES_BLOCK_SIZE 4096
#define MMIO_PAGE_MASK (~(guint64) 0xfff)

const KvsCode *
kvs_code_find (const KvsCode *codes, guint64 value)
{
  for (; codes->name; codes++)
    if (codes->value == value)
      return codes;
  return NULL;
}

const char *
kvs_code_get_name (const KvsCode *codes, guint64 value)
{
  const KvsCode *code = kvs_code_find (codes, value);

  return code ? code->name : NULL;
}

gboolean
kvs_code_parse (const KvsCode *codes, const char *name, guint64 *value)
{
  for (; codes->name; codes++)
    if (g_str_equal (codes->name, name) || g_strcmp0 (codes->alias, name) == 0)
      {
        *value = codes->value;
        return TRUE;
      }
  return FALSE;
}

const KvsSymbolTable *
kvs_naming_get_table (const KvsNaming *naming, const char *system, const char *event,
                      const char *field, guint nth)
{
  return kvs_format_find_table (kvs_schema_find (naming->schema, system, event), field, FALSE, nth);
}

void
kvs_describe_code (const KvsSymbolTable *table, const KvsCode *codes, guint64 value,
                   KvsDescription *description)
{
  /* A table says -1 for a 32-bit field of all ones. */
  const char *name =
      kvs_symbol_table_lookup (table, value, value == G_MAXUINT32 ? G_MAXUINT32 : G_MAXUINT64);
  const KvsCode *code = kvs_code_find (codes, value);

  description->name = g_strdup (name || !code ? name : code->name);
  if (!code)
    return;
  description->label = g_strdup (code->label);
  description->category = code->category;
  description->alias = g_str_equal (description->name, code->name) ? code->alias : code->name;
}

gboolean
kvs_describe_range (const KvsDeviceRange *ranges, guint64 address, KvsDescription *description)
{
  for (; ranges->device; ranges++)
    if (address >= ranges->first && address <= ranges->last)
      {
        description->device = ranges->device;
        description->label = g_strdup (ranges->label ? ranges->label : ranges->device);
        return TRUE;
      }
  return FALSE;
}

void
kvs_describe_mmio_page (guint64 address, KvsDescription *description)
{
  description->device = kvs_intern_device ("MMIO page 0x%" PRIx64, address & MMIO_PAGE_MASK);
}

/* A trace can touch a million pages. With g_intern_string (), whose memory grows with the square of
 * their number, that would take gigabytes. */
const char *
kvs_intern_device (const char *format, ...)
{
  static GMutex lock;
  static GStringChunk *names;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree char *name = NULL;
  va_list arguments;

  va_start (arguments, format);
  name = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!names)
    names = g_string_chunk_new (DEVICE_NAMES_BLOCK_SIZE);
  return g_string_chunk_insert_const (names, name);
}

void
kvs_describe_as_number (const char *prefix, guint64 value, KvsDescription *description)
{
  if (!description->name)
    description->name = g_strdup_printf ("%s0x%" PRIx64, prefix, value);
}

void
kvs_describe_csr (guint64 value, KvsDescription *description)
{
  description->name = g_strdup_printf ("CSR 0x%" PRIx64 ":%s", value >> 1, value & 1 ? "W" : "R");
  description->device = "control registers";
}
