#pragma once

#include <glib.h>

/* Who uses which bytes of one cache line, and what that says about why it is contended. */

typedef enum
{
  KVS_SHARING_UNKNOWN = 0,
  KVS_SHARING_FALSE = 1 << 0, /* threads on different bytes */
  KVS_SHARING_TRUE = 1 << 1,  /* threads on the same bytes */
  KVS_SHARING_BOTH = KVS_SHARING_FALSE | KVS_SHARING_TRUE,
} KvsSharing;

/* What one thread did at one offset. */
typedef struct
{
  guint32 thread;
  guint32 offset;
  guint32 reads;
  guint32 writes;    /* stores, and locked loads, which write too */
  guint32 contended; /* by the query's metric */
} KvsThreadUse;

/* What all threads did at one offset. */
typedef struct
{
  guint32 offset;
  guint32 size; /* a guess from its alignment and the next offset: samples have no size */
  guint32 n_threads;
  guint32 n_writers;
  guint64 contended;
  KvsSharing sharing; /* the cause of its contention; never both */
} KvsOffsetUse;

typedef struct
{
  GArray *uses;        /* KvsThreadUse, by thread and offset */
  GArray *threads;     /* guint32, ascending */
  GArray *offset_uses; /* KvsOffsetUse, by offset */
  KvsSharing verdict;
  guint64 contended;
  guint64 by_cause[KVS_SHARING_BOTH]; /* @contended, split by cause. */
} KvsUsage;

/* Takes @uses, in any order. */
KvsUsage *kvs_usage_new (GArray *uses, guint line_size);
void kvs_usage_free (KvsUsage *usage);

/* NULL where no sample has that offset. */
const KvsOffsetUse *kvs_usage_find_offset (const KvsUsage *usage, guint offset);

/* "False sharing", translated. */
const char *kvs_usage_get_title (const KvsUsage *usage);
/* The evidence for one cause and its remedy, translated; NULL if the verdict lacks that cause. */
char *kvs_usage_explain (const KvsUsage *usage, KvsSharing cause);
