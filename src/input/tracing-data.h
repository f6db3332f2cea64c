#pragma once

#include "input/bytes.h"
#include "input/recording.h"
#include "input/source.h"

/* The kernel's description of its events, which trace.dat and perf.data store alike. */

#define KVS_TRACING_MAGIC "\x17\x08\x44tracing"
#define KVS_TRACING_MAGIC_SIZE 10

/* Like KvsCursor, but through a file, so that skipping costs nothing. */
typedef struct
{
  const KvsSource *source;
  guint64 offset;
  gboolean big_endian;
  gboolean overrun;
} KvsFileCursor;

typedef struct
{
  guint64 offset;
  guint64 size;
} KvsExtent;

gboolean kvs_file_cursor_read (KvsFileCursor *file_cursor, void *buffer, gsize size);
guint16 kvs_file_cursor_u16 (KvsFileCursor *file_cursor);
guint32 kvs_file_cursor_u32 (KvsFileCursor *file_cursor);
guint64 kvs_file_cursor_u64 (KvsFileCursor *file_cursor);
/* Never NULL. */
char *kvs_file_cursor_string (KvsFileCursor *file_cursor);
KvsExtent kvs_file_cursor_skip (KvsFileCursor *file_cursor, guint64 size);
/* NULL, as an overrun, where @size is beyond the file or KVS_MAX_SECTION_SIZE. A NUL follows the
 * bytes. */
GBytes *kvs_file_cursor_bytes (KvsFileCursor *file_cursor, guint64 size);
GBytes *kvs_extent_load (const KvsSource *source, KvsExtent extent);

typedef struct
{
  char version[16];
  guint page_size;
  guint commit_size; /* the kernel's long, which need not be the recorder's */
  KvsExtent kallsyms;
  KvsExtent printk;
} KvsTracingData;

/* Each of these returns FALSE if the file is truncated or invalid. */

/* From the magic to the page size. Sets the byte order of @file_cursor and of the schema. */
gboolean kvs_tracing_read_start (KvsFileCursor *file_cursor, KvsTracingData *data,
                                 KvsRecording *recording);
gboolean kvs_tracing_read_page_layout (KvsFileCursor *file_cursor, KvsTracingData *data);
gboolean kvs_tracing_read_ftrace_formats (KvsFileCursor *file_cursor, KvsRecording *recording);
gboolean kvs_tracing_read_event_formats (KvsFileCursor *file_cursor, KvsRecording *recording);
gboolean kvs_tracing_read_task_names (KvsFileCursor *file_cursor, KvsRecording *recording);
/* From the page layout to the printk formats, as they follow one another in trace.dat v6 and
 * perf.data. */
gboolean kvs_tracing_read_sequence (KvsFileCursor *file_cursor, KvsTracingData *data,
                                    KvsRecording *recording);
