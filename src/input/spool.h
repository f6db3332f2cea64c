#pragma once

#include "input/bytes.h"
#include "input/reader.h"

/* Records in a temporary file, for input that can only be decoded from start to end: text, and
 * what libtracecmd delivers. */
typedef struct _KvsSpool KvsSpool;

KvsSpool *kvs_spool_new (GError **error);
/* One without a file, which only kvs_spool_take_batch () can read. */
KvsSpool *kvs_spool_new_in_memory (void);
void kvs_spool_free (KvsSpool *spool);

gboolean kvs_spool_append (KvsSpool *spool, guint buffer, const KvsRecord *record, GError **error);

/* Where a record's data was last stored. Initialize it with zeros. */
typedef struct
{
  guint64 segment;
  guint32 offset;
} KvsSpoolPlace;

/* Records that are appended with the same @place must have the same data, which a segment then
 * stores only once. @place may be NULL. */
gboolean kvs_spool_append_shared (KvsSpool *spool, guint buffer, const KvsRecord *record,
                                  KvsSpoolPlace *place, GError **error);

/* Moves all records of a spool in memory to @batch. None may have been appended as shared. */
void kvs_spool_take_batch (KvsSpool *spool, KvsBatch *batch);
/* Makes a reader of what was appended. Takes @recording, also on failure. */
KvsReader *kvs_spool_finish (KvsSpool *spool, KvsRecording *recording, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSpool, kvs_spool_free)

/* The form of records in a spool, in which the helper process sends them too. */
void kvs_record_serialize (const KvsRecord *record, GByteArray *bytes);
/* FALSE at the end, or where the next record is not valid. */
gboolean kvs_record_deserialize (KvsCursor *cursor, KvsRecord *record);
