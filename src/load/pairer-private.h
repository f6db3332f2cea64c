#pragma once

/* What the files of the pairer share. pairing.c pairs exits with entries, plain-exits.c does so
 * faster for the simplest, exit-parts.c follows the thread within an exit, and lanes.c keeps the
 * lanes and cuts the tokens to the range. */

#include "load/pairing.h"

typedef enum
{
  KVS_MODE_UNKNOWN,
  KVS_MODE_GUEST,
  KVS_MODE_EXIT,
} KvsVcpuMode;

/* A span of a report that has begun. */
typedef struct
{
  gint64 start;
  gint32 cpu;
  KvsKey key;
  KvsKey reason;
} KvsOpenSpan;

/* A stretch of the open exit. It becomes a span once the exit's class is known. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint32 cpu;
  guint32 handler; /* It is packed, and 0 for a part. */
  KvsState state;
  KvsSpanFlags flags;
} KvsStretch;

/* The flags of the open exit. They are bits so that one store clears them all. */
enum
{
  KVS_EXIT_HAS_DETAIL = 1 << 0,  /* An event has given it, so no operand replaces it. */
  KVS_EXIT_MAY_BE_READ = 1 << 1, /* An MMIO read begins with the exit, but shows only as it ends. */
  KVS_EXIT_IS_CONTRADICTED = 1 << 2,
  KVS_EXIT_WENT_TO_VMM = 1 << 3,
  KVS_EXIT_WAS_WOKEN = 1 << 4,
  KVS_EXIT_HAS_HANDLER = 1 << 5,   /* A handler of the host is running. */
  KVS_EXIT_HAS_READ = 1 << 6,      /* An MMIO read has been logged, and may be logged again. */
  KVS_EXIT_MAY_BE_IN_KVM = 1 << 7, /* The VMM's current stretch began with KVS_ROLE_VMM_AGAIN. */
};

struct _KvsPairer
{
  KvsPairingSetup *setup;
  KvsClassCache *classes; /* It belongs to the worker that is adding tokens. */
  guint64 kept_kinds;     /* A bit for each kind whose spans are kept. */
  gint32 tid;
  gint32 pid;
  gboolean keeps_spans;
  gboolean is_out_of_memory;
  KvsPairingCounts counts;

  GPtrArray *lanes;
  guint first_live_lane;  /* The earlier ones belong to threads that have ended. */
  KvsLane *lane;          /* It is NULL until the thread has something to put in it. */
  KvsTrackBuilder *exits; /* The lane's, or NULL if exits are not kept. */

  GArray *early_tokens; /* Those since the last exit or entry, until the range begins. */
  gboolean is_past_range;

  /* The latest exit or entry. */
  KvsVcpuMode mode;
  gint64 since;
  gint32 since_cpu;
  gboolean runs_l2;   /* The next entry runs a nested guest. */
  KvsKey early_write; /* An MSR write that was logged before its exit. */

  /* The open exit. */
  KvsClassKey exit;
  guint64 pc;
  guint flags;
  gint32 cpu;     /* Where the thread was last seen. */
  KvsState work;  /* KVS_STATE_VMM, or KVS_STATE_TIMED while the thread is in KVM. */
  KvsState state; /* The same as @work while the thread is on a CPU. */
  gint64 state_start;
  gint64 last_wakeup;
  gint64 halt_end; /* It is valid once the exit's class has a halt. */
  gint64 vmm_again_time;
  KvsToken read;
  KvsStretch handler;
  guint handler_depth;
  KvsStretch *stretches; /* The calls of a GArray would take a tenth of the time of pairing. */
  guint n_stretches;
  guint max_stretches;

  /* The spans of the other reports, by kind. */
  guint64 open_kinds;
  guint64 kinds_until_entry;
  guint64 skipped_kinds; /* They are not kept, and the lane is already known to have one. */
  KvsOpenSpan open_spans[];
};

/* The token to give to a function that is not inlined. If that got the token's own address, every
 * token would have to be stored in memory. */
#define KVS_TOKEN_COPY(token) ((const KvsToken[]){ *(token) })

#define KVS_KIND_BIT(kind) ((guint64) 1 << (kind))

G_STATIC_ASSERT (KVS_MAX_KINDS <= 64);

static inline gboolean
kvs_pairer_keeps (const KvsPairer *self, guint kind)
{
  return (self->kept_kinds >> kind) & 1;
}

/* Adds a span of @class to the lane, if spans of @kind are kept. */
KVS_HOT_INLINE void
kvs_pairer_add_span (KvsPairer *self, guint kind, KvsSpan span, const KvsClassKey *class)
{
  KvsTrackBuilder *track;

  if (!kvs_pairer_keeps (self, kind))
    return;
  track = self->lane->tracks[kind];
  if (G_UNLIKELY (!track))
    track = kvs_lane_get_track (self->lane, kind);
  span.class_id = kvs_class_cache_get (self->classes, class).id;
  if (G_UNLIKELY (!kvs_track_builder_append (track, span)))
    self->is_out_of_memory = TRUE;
}

/* A guest can touch millions of MMIO addresses, and each would be a class of its own. */
static inline gboolean
kvs_pairer_keeps_detail (const KvsPairer *self, KvsKeyKind kind)
{
  return (kind != KVS_KEY_MMIO_READ && kind != KVS_KEY_MMIO_WRITE) ||
         (self->setup->contents & KVS_CONTENT_OPERANDS);
}

/* pairing.c */
void kvs_pairer_take_token (KvsPairer *self, const KvsToken *token);
/* Takes the tokens of @slice that lie before @end. */
void kvs_pairer_take_tokens (KvsPairer *self, KvsSlice *slice, gint64 end);
/* Counts the open exit, if there is one, as unpaired, and leaves the thread without a lane. */
void kvs_pairer_leave_lane (KvsPairer *self);

/* plain-exits.c. Takes the plain exits that come next in @slice. The pairer must keep exits, and
 * have just taken an entry from @slice, and the trace must have no losses. */
void kvs_pairer_take_plain_exits (KvsPairer *self, KvsSlice *slice);

/* lanes.c */
void kvs_pairer_add_lane (KvsPairer *self, gint32 vcpu, gint64 time);
/* Goes back to the lane that the thread had for @vcpu, or adds one. */
void kvs_pairer_enter_lane (KvsPairer *self, gint32 vcpu, gint64 time);

/* exit-parts.c */
/* Takes a token that tells what the thread does within an exit. */
void kvs_pairer_follow_thread (KvsPairer *self, const KvsToken *token);
/* The thread has logged @token, although it seemed to be off its CPU or on another. */
void kvs_pairer_correct_state (KvsPairer *self, const KvsToken *token);
/* Adds the spans that lie within the open exit, which is timed and ends with @entry. */
void kvs_pairer_add_parts (KvsPairer *self, const KvsToken *entry, gboolean is_idle);

/* A thread that logs something is on a CPU, and gets to another only by being switched out. */
KVS_HOT_INLINE void
kvs_pairer_notice_running (KvsPairer *self, const KvsToken *token)
{
  if (G_UNLIKELY (self->state > KVS_STATE_VMM || token->cpu != self->cpu))
    kvs_pairer_correct_state (self, KVS_TOKEN_COPY (token));
}
