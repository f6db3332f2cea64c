#pragma once

#include "base/job.h"
#include "input/record.h"
#include "input/recording.h"

/* One input, whatever its format. It is read in segments: pieces of some hundred kilobytes that
 * decode on their own, in any order and on any thread. Records are in file order, which need not be
 * time order; events of equal time are ordered by segment and then by position. */
typedef struct _KvsReader KvsReader;

typedef struct _KvsTextGrammar KvsTextGrammar;

typedef struct
{
  gboolean use_libtracecmd;
  guint64 tsc_khz; /* converts a clock that counts cycles; 0 to leave it */
  const KvsTextGrammar *text_grammar;
  guint64 preview_size; /* Reads only about so many bytes of the earliest events; 0 for all. */
} KvsOpenOptions;

typedef struct
{
  guint64 offset;
  guint32 size;
  guint32 stream;  /* the format's own: a CPU's buffer, or one file of a folder */
  guint buffer;    /* index into the recording's buffer_names */
  gboolean is_cut; /* A preview leaves out the rest of its CPU's events. */
  /* Known after kvs_reader_scan (). */
  guint32 n_events;
  gint64 first_time; /* the least and the greatest */
  gint64 last_time;
} KvsSegment;

/* The records of one segment, valid until the batch is filled again. */
typedef struct
{
  guint segment;
  guint buffer;
  KvsRecord *records;
  guint n_records;
  struct _KvsBatchScratch *scratch;
} KvsBatch;

typedef gboolean (*KvsBatchFunc) (guint worker, const KvsBatch *batch, gpointer user_data,
                                  GError **error);

/* Picks the format by content. "-" is standard input. The error does not name the file. */
KvsReader *kvs_reader_open (const char *path, const KvsOpenOptions *options, KvsJob *job,
                            GError **error);
KvsReader *kvs_reader_open_bytes (GBytes *bytes, const KvsOpenOptions *options, KvsJob *job,
                                  GError **error);
/* Reads only the first @size bytes of @fd, which it duplicates. */
KvsReader *kvs_reader_open_fd (int fd, guint64 size, const KvsOpenOptions *options, KvsJob *job,
                               GError **error);
void kvs_reader_free (KvsReader *reader);

KvsRecording *kvs_reader_get_recording (const KvsReader *reader);

/* Whether the file's own times count ticks, even if the reader converts them. */
gboolean kvs_reader_has_ticks (const KvsReader *reader);
/* Puts a guest's times on the clock of its host. It takes @map. Call it before the scan. */
void kvs_reader_set_clock_map (KvsReader *reader, KvsClockMap map);

/* Hands every segment to @func, on all processors, and completes the recording. Call it once,
 * before anything below. */
gboolean kvs_reader_scan (KvsReader *reader, KvsBatchFunc func, gpointer user_data, KvsJob *job,
                          GError **error);

const KvsSegment *kvs_reader_get_segments (const KvsReader *reader, guint *n_segments);
/* Thread-safe with a batch per thread. Fails if the file has changed since the scan. */
gboolean kvs_reader_read_segment (KvsReader *reader, guint segment, KvsBatch *batch,
                                  GError **error);

typedef enum
{
  KVS_SECTION_KALLSYMS,
  KVS_SECTION_PRINTK,
} KvsSection;

/* Text that only printing needs, and that is therefore not read on opening. NULL if absent. */
GBytes *kvs_reader_load_section (KvsReader *reader, KvsSection section);

KvsBatch *kvs_batch_new (void);
void kvs_batch_free (KvsBatch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsReader, kvs_reader_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsBatch, kvs_batch_free)
