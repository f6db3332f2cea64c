#pragma once

#include "model/track.h"

/* The drawing summary of a chunk is a binary tree over its spans, split where their start times
 * first differ in a bit. The timeline rounds the edges of its pixel columns to powers of two, so a
 * column is one or two subtrees however many spans it holds, and a burst costs no more nodes than
 * an even flow does. Each node keeps its time by class, so no choice of classes invalidates it. */

/* Fewer spans than this have no node, and are read one by one. */
#define KVS_MIN_NODE_SPANS 32

/* The spans of a node that have the same key. */
typedef struct
{
  guint32 key;
  float time;
  float longest;
} KvsSummaryEntry;

/* A node's last span may reach into later columns, so it is kept apart from the sums. */
typedef struct
{
  gint64 start;
  gint64 reach; /* The sums hold nothing after this time, and the last span has begun by then. */
  gint64 last_start;
  gint64 last_end;
  gint64 last_gap_end;
  guint32 last_key;
  guint32 first_entry;
  float guest_time;
  float lost_time;
  guint16 n_entries;
  guint16 first; /* These three are positions in the chunk. The right half begins at @split. */
  guint16 split;
  guint16 end;
  guint16 children;  /* The nodes of the halves that have one follow each other from here. */
  guint8 last_flags; /* KvsSpanFlags */
  guint8 has_moved;  /* One of the spans in the sums is flagged KVS_SPAN_MOVED. */
} KvsSummaryNode;

typedef struct
{
  KvsSummaryNode *nodes; /* The root is first. A short chunk has none. */
  KvsSummaryEntry *entries;
  /* The chunk has so many classes that the keys are those of their families. */
  gboolean is_by_family;
} KvsSummary;

/* Where the right half of the spans from @first up to @end begins. There must be two or more. */
guint32 kvs_summary_find_split (const gint64 *starts, guint32 first, guint32 end);

/* These return NULL when memory runs out. @families maps class ids to those of their families. */
KvsSummary *kvs_summary_new_for_classes (const KvsBlock *chunk, const guint32 *families);
/* For a filter that no class decides: each span has the key that @keys gives it. */
KvsSummary *kvs_summary_new_for_keys (const KvsBlock *chunk, const guint8 *keys);
void kvs_summary_free (KvsSummary *summary);

guint kvs_track_count_chunks (const KvsTrack *track);
/* The chunk that holds the span @index. */
guint kvs_track_find_chunk (const KvsTrack *track, guint32 index);
KvsIndexRange kvs_track_get_chunk_spans (const KvsTrack *track, guint chunk);
/* This may have to read the disk, so call it only where the summary will not do. */
KvsBlock kvs_track_read_chunk (const KvsTrack *track, guint chunk);
/* The chunk's own summary, which the first call makes. Any thread may call this. */
const KvsSummary *kvs_track_get_summary (const KvsTrack *track, guint chunk,
                                         const guint32 *families);
