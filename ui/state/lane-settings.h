#pragma once

#include "query/senders.h"

/* What the user has done to the timeline's lanes and headings. A set of settings never changes, so
 * an image that is being written may keep it. NULL is the empty set.
 *
 * A lane is known by a key, which is the same whenever the trace is loaded. Workspace files have
 * these keys. */
typedef GHashTable KvsLaneSettings;

typedef struct
{
  char *name;          /* NULL for the usual title */
  guint height;        /* in logical pixels, or 0 for the usual height */
  gboolean is_pinned;  /* It stays at the top. */
  gboolean is_toggled; /* It is shown although it starts hidden, or the other way round. */
} KvsLaneSetting;

#define KVS_MIN_LANE_HEIGHT 24
#define KVS_MAX_LANE_HEIGHT 1000

/* Never NULL: a lane without settings has the usual ones. */
const KvsLaneSetting *kvs_lane_settings_get (KvsLaneSettings *settings, const char *key);
/* A copy in which @key has @setting. */
KvsLaneSettings *kvs_lane_settings_with (KvsLaneSettings *settings, const char *key,
                                         const KvsLaneSetting *setting);

/* Whether it is a heading that starts folded, or the lane of a sender. */
gboolean kvs_lane_starts_hidden (const char *key);

/* "vcpu 0 thread 124", or "cpu 3". */
char *kvs_make_owner_key (const KvsTrace *trace, guint owner);
gboolean kvs_find_owner_by_key (const KvsTrace *trace, const char *key, guint *owner);
/* "sender vhost thread 150" */
char *kvs_make_sender_key (const KvsTrace *trace, KvsOtherSender sender);

/* How many lanes before this vCPU's have the same vCPU id and thread id. */
guint kvs_count_earlier_twins (const KvsTrace *trace, guint vcpu);
