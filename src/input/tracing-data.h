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
} KvsWalk;

typedef struct
{
  guint64 offset;
  guint64 size;
} KvsExtent;

gboolean kvs_walk_read (KvsWalk *walk, void *buffer, gsize size);
guint16 kvs_walk_u16 (KvsWalk *walk);
guint32 kvs_walk_u32 (KvsWalk *walk);
guint64 kvs_walk_u64 (KvsWalk *walk);
/* Never NULL. */
char *kvs_walk_string (KvsWalk *walk);
KvsExtent kvs_walk_skip (KvsWalk *walk, guint64 size);
/* NULL, as an overrun, where @size is beyond the file or KVS_MAX_SECTION_SIZE. A NUL follows the
 * bytes. */
GBytes *kvs_walk_bytes (KvsWalk *walk, guint64 size);
GBytes *kvs_extent_load (const KvsSource *source, KvsExtent extent);

typedef struct
{
  char version[16];
  guint page_size;
  guint commit_size; /* the kernel's long, which need not be the recorder's */
  KvsExtent kallsyms;
  KvsExtent printk;
} KvsTracingData;

/* Each is FALSE where the file ends or makes no sense. */

/* From the magic to the page size. Sets the byte order of @walk and of the schema. */
gboolean kvs_tracing_read_start (KvsWalk *walk, KvsTracingData *data, KvsRecording *recording);
gboolean kvs_tracing_read_page_layout (KvsWalk *walk, KvsTracingData *data);
gboolean kvs_tracing_read_ftrace_formats (KvsWalk *walk, KvsRecording *recording);
gboolean kvs_tracing_read_event_formats (KvsWalk *walk, KvsRecording *recording);
gboolean kvs_tracing_read_task_names (KvsWalk *walk, KvsRecording *recording);
/* From the page layout to the printk formats, as they follow one another in trace.dat v6 and
 * perf.data. */
gboolean kvs_tracing_read_sequence (KvsWalk *walk, KvsTracingData *data, KvsRecording *recording);
