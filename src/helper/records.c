#include "helper/records.h"

/* An array may be declared longer than it was recorded, and is read to its declared end. */
#define RECORD_PADDING (64 << 10)

struct tep_handle *
kvs_tep_new (const char *const *arguments)
{
  struct tep_handle *tep = tep_alloc ();

  tep_set_file_bigendian (tep,
                          g_str_equal (arguments[0], "big") ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_local_bigendian (tep, G_BYTE_ORDER == G_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_long_size (tep, g_str_equal (arguments[1], "4") ? 4 : 8);
  return tep;
}

static gboolean
fields_fit (struct tep_format_field *fields, const struct tep_record *record)
{
  for (struct tep_format_field *field = fields; field; field = field->next)
    {
      gboolean is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC;
      gint64 room =
          record->size + (field->flags & TEP_FIELD_IS_ARRAY && !is_dynamic ? RECORD_PADDING : 0);
      unsigned long long location;

      if (field->offset < 0 || field->size < 0 || (gint64) field->offset + field->size > room)
        return FALSE;
      if (is_dynamic && tep_read_number_field (field, record->data, &location) == 0)
        {
          guint64 base = field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + field->size : 0;

          if (base + (location & 0xffff) + (location >> 16) > (guint64) record->size)
            return FALSE;
        }
    }
  return TRUE;
}

/* The copy is followed by zeros. */
static void *
copy_padded (const guint8 *data, gsize size)
{
  static guint8 *copy;
  static gsize capacity, used;

  if (capacity < size + RECORD_PADDING)
    {
      g_free (copy);
      capacity = size + RECORD_PADDING;
      copy = g_malloc0 (capacity);
    }
  if (used > size)
    memset (copy + size, 0, used - size);
  used = size;
  return memcpy (copy, data, size);
}

gboolean
kvs_tep_record_set (struct tep_record *record, struct tep_event *event,
                    const KvsPrintHeader *header, const guint8 *data)
{
  *record = (struct tep_record){ .ts = header->time,
                                 .size = (int) header->size,
                                 .record_size = (int) header->size,
                                 .data = copy_padded (data, header->size),
                                 .cpu = MAX (header->cpu, 0),
                                 .ref_count = 1 };
  return fields_fit (event->format.common_fields, record) &&
         fields_fit (event->format.fields, record) &&
         tep_find_event_by_record (event->tep, record) == event;
}
