#pragma once

#include "model/trace.h"

/* How a trace is put together: its kinds first, then its owners and tracks, and its terms and
 * classes. It must be sealed after each change, and stay as it is once it has been shared. */

/* The open input, which all snapshots of one recording share. */
typedef struct _KvsTraceFile KvsTraceFile;

/* Takes @reader. */
KvsTraceFile *kvs_trace_file_new (const char *path, KvsReader *reader);
void kvs_trace_file_unref (KvsTraceFile *file);

#define KVS_MAX_NEEDED_EVENTS 6

/* Which events a number needs that the trace does not have. It starts as zeros. */
typedef struct
{
  gboolean is_unsupported; /* The architecture has no such events. */
  guint n_missing;
  struct
  {
    const KvsProbe *probe;
    /* The file does not tell whether this event was left out or simply never fired. */
    gboolean may_be_recorded;
  } missing[KVS_MAX_NEEDED_EVENTS];
} KvsNeeds;

void kvs_needs_add (KvsNeeds *needs, const KvsProbe *probe, gboolean may_be_recorded);

/* The trace starts with the built-in kinds, the blank term and the recording's notes. */
KvsTrace *kvs_trace_new (KvsTraceFile *file);

KvsTraceInfo *kvs_trace_edit_info (KvsTrace *trace);
KvsNotes *kvs_trace_edit_notes (KvsTrace *trace);
KvsNeeds *kvs_trace_edit_kind_needs (KvsTrace *trace, guint kind);
KvsNeeds *kvs_trace_edit_part_needs (KvsTrace *trace, KvsPart part);
KvsNeeds *kvs_trace_edit_level_needs (KvsTrace *trace);

/* These copy their argument, and return its number. Add owners, and terms, in the order that
 * trace.h gives. The trace takes a term's name and label. */
guint kvs_trace_add_kind (KvsTrace *trace, const KvsKind *kind);
guint kvs_trace_add_owner (KvsTrace *trace, const KvsOwner *owner);
guint32 kvs_trace_add_term (KvsTrace *trace, KvsKey key, KvsDescription description);
guint32 kvs_trace_add_class (KvsTrace *trace, KvsClass class);

/* The trace of @guest, a number in the workspace, has the CPU that is this vCPU. */
void kvs_trace_set_guest (KvsTrace *trace, guint owner, guint guest, gboolean is_64_bit);

void kvs_trace_take_track (KvsTrace *trace, guint owner, guint kind, KvsTrack *track);
/* Frees all tracks, once they have been copied into another trace. */
void kvs_trace_drop_tracks (KvsTrace *trace);
/* Without this call, a kind counts the spans of its tracks. */
void kvs_trace_set_span_count (KvsTrace *trace, guint kind, guint64 count);

/* Ranks the reasons, and finds the families and the range. */
void kvs_trace_seal (KvsTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTraceFile, kvs_trace_file_unref)
