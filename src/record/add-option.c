#include "record/add-option.h"

#include "base/error.h"
#include "input/bytes.h"
#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

/* The layouts are in trace-cmd.dat.v7(5). */
#define V7_MAGIC "\x17\x08\x44tracing7"
#define MAX_HEADER_SIZE 512
#define SECTION_HEADER_SIZE 16
#define OPTION_HEADER_SIZE 6
#define SECTION_OPTIONS 0
#define OPTION_DONE 0

typedef struct
{
  KvsSource source;
  gboolean big_endian;
  guint64 last_link;   /* where the offset of a further options section belongs */
  guint32 description; /* the id of the string that describes options sections */
} TraceFile;

static KvsCursor
read_at (const TraceFile *file, guint64 offset, guint8 *buffer, gsize size)
{
  return (KvsCursor){ .at = buffer,
                      .left = kvs_source_read (&file->source, offset, buffer, size),
                      .big_endian = file->big_endian };
}

static gboolean
find_first_link (TraceFile *file)
{
  guint8 buffer[MAX_HEADER_SIZE];
  KvsCursor header = read_at (file, 0, buffer, sizeof buffer);
  const guint8 *byte_order;

  if (!g_str_equal (kvs_cursor_string (&header), V7_MAGIC))
    return FALSE;
  byte_order = kvs_cursor_take (&header, 2); /* and the size of a long */
  kvs_cursor_u32 (&header);                  /* the page size */
  kvs_cursor_string (&header);               /* the compression's name */
  kvs_cursor_string (&header);               /* and version */
  if (header.overrun || !byte_order)
    return FALSE;
  file->big_endian = *byte_order;
  file->last_link = header.at - buffer;
  return TRUE;
}

/* Each options section ends in a DONE option, which holds the offset of the next one or 0. */
static gboolean
follow_links (TraceFile *file)
{
  for (;;)
    {
      guint8 buffer[SECTION_HEADER_SIZE];
      KvsCursor cursor = read_at (file, file->last_link, buffer, sizeof (guint64));
      guint64 section = kvs_cursor_u64 (&cursor), size;

      if (section == 0)
        return !cursor.overrun;
      if (section <= file->last_link)
        return FALSE;
      cursor = read_at (file, section, buffer, SECTION_HEADER_SIZE);
      if (kvs_cursor_u16 (&cursor) != SECTION_OPTIONS || kvs_cursor_u16 (&cursor) != 0 /* flags */)
        return FALSE;
      file->description = kvs_cursor_u32 (&cursor);
      size = kvs_cursor_u64 (&cursor);
      if (size < OPTION_HEADER_SIZE + sizeof (guint64) || size > file->source.size)
        return FALSE;
      file->last_link = section + SECTION_HEADER_SIZE + size - sizeof (guint64);
    }
}

static void
append_number (GByteArray *bytes, guint64 value, guint size, gboolean big_endian)
{
  for (guint i = 0; i < size; i++)
    {
      guint8 byte = value >> 8 * (big_endian ? size - 1 - i : i);

      g_byte_array_append (bytes, &byte, 1);
    }
}

static GByteArray *
make_section (const TraceFile *file, guint16 id, GBytes *data)
{
  GByteArray *section = g_byte_array_new ();
  gsize size = g_bytes_get_size (data);

  append_number (section, SECTION_OPTIONS, 2, file->big_endian);
  append_number (section, 0, 2, file->big_endian);
  append_number (section, file->description, 4, file->big_endian);
  append_number (section, 2 * OPTION_HEADER_SIZE + size + sizeof (guint64), 8, file->big_endian);
  append_number (section, id, 2, file->big_endian);
  append_number (section, size, 4, file->big_endian);
  g_byte_array_append (section, g_bytes_get_data (data, NULL), size);
  append_number (section, OPTION_DONE, 2, file->big_endian);
  append_number (section, sizeof (guint64), 4, file->big_endian);
  append_number (section, 0, 8, file->big_endian);
  return section;
}

static gboolean
write_at (int fd, guint64 offset, const GByteArray *bytes)
{
  for (gsize done = 0; done < bytes->len;)
    {
      gssize written = pwrite (fd, bytes->data + done, bytes->len - done, offset + done);

      if (written <= 0)
        return FALSE;
      done += written;
    }
  return TRUE;
}

static gboolean
add_option (TraceFile *file, guint16 id, GBytes *data, GError **error)
{
  g_autoptr (GByteArray) section = NULL;
  g_autoptr (GByteArray) link = g_byte_array_new ();
  int fd = file->source.fd;

  file->source.size = lseek (fd, 0, SEEK_END);
  if (!find_first_link (file) || !follow_links (file))
    return kvs_fail (error, KVS_ERROR_UNREADABLE,
                     _ ("It is not a complete trace.dat of version 7"));
  section = make_section (file, id, data);
  append_number (link, file->source.size, 8, file->big_endian);
  if (write_at (fd, file->source.size, section) && write_at (fd, file->last_link, link))
    return TRUE;

  kvs_set_error (error, KVS_ERROR_FAILED, "%s", g_strerror (errno));
  if (ftruncate (fd, file->source.size) != 0)
    g_debug ("Unreferenced bytes stay at the end of the file");
  return FALSE;
}

gboolean
kvs_tracedat_add_option (const char *path, guint16 id, GBytes *data, GError **error)
{
  TraceFile file = { .source.fd = open (path, O_RDWR | O_CLOEXEC) };
  gboolean added;

  if (file.source.fd < 0)
    return kvs_fail (error, KVS_ERROR_FAILED, "%s", g_strerror (errno));
  added = add_option (&file, id, data, error);
  close (file.source.fd);
  return added;
}
