#pragma once

#include "input/reader.h"

/* What a perf.data holds besides its samples. Numbers are in our byte order unless said otherwise.
 */

typedef struct
{
  guint32 type;
  guint64 config;
  guint64 sample_type; /* PERF_SAMPLE_* */
  char *name;          /* may be NULL */
} KvsPerfAttr;

typedef enum
{
  KVS_TASK_MAP,
  KVS_TASK_FORK,
  KVS_TASK_NAME,
  KVS_TASK_EXEC,
  KVS_TASK_EXIT,
} KvsTaskChangeKind;

typedef struct
{
  gint64 time;    /* 0 for what existed when recording began */
  guint64 offset; /* in the file; orders changes of equal time */
  gint32 pid;
  gint32 tid;
  gint32 parent_pid;
  gint32 parent_tid;
  KvsTaskChangeKind kind;
  guint16 misc; /* the record header's */
  char *name;   /* of the task, or of the mapped file */
  /* KVS_TASK_MAP only. An old MMAP record has no device, inode, protection or flags. */
  guint64 start;
  guint64 length;
  guint64 file_offset;
  guint32 major;
  guint32 minor;
  guint64 inode;
  guint64 inode_generation;
  guint32 protection;
  guint32 flags;
  guint8 build_id[20];
  guint8 build_id_size;
} KvsTaskChange;

gboolean kvs_reader_is_perf (const KvsReader *reader);

/* NULL beyond the last. */
const KvsPerfAttr *kvs_perf_get_attr (const KvsReader *reader, guint index);
/* A feature section, in the schema's byte order, or NULL. In pipe mode, build id records are
 * gathered into their feature. */
GBytes *kvs_perf_load_feature (const KvsReader *reader, guint feature);

/* These are known after the scan. */
const KvsTaskChange *kvs_perf_get_task_changes (const KvsReader *reader,
                                                guint *n_changes); /* in time order */
/* The PERF_AUXTRACE_* type of undecoded hardware trace in the file, or 0. */
guint kvs_perf_get_aux_type (const KvsReader *reader);
