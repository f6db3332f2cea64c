#pragma once

#include "analyses/c2c/line-query.h"
#include "analyses/c2c/sharing.h"
#include "output/table.h"

/* The accesses to one cache line, by offset and by thread. */
typedef struct
{
  KvsMemory *memory;
  guint32 line;
  KvsMetric metric;
  KvsLocation location;
  KvsUsage *usage;
  KvsTable *offsets; /* a row for each offset and code address, whose data is a KvsOffsetRow */
} KvsLineDetails;

typedef struct
{
  guint32 offset;
  KvsSharing sharing;
} KvsOffsetRow;

KvsLineDetails *kvs_line_details_new (const KvsLineQuery *query, guint32 line, KvsJob *job,
                                      GError **error);
void kvs_line_details_free (KvsLineDetails *details);

/* An empty table of offsets. */
KvsTable *kvs_offsets_table_new (const KvsMemory *memory);

/* "0x5580 · counters", safe for a terminal or a plain label. */
char *kvs_line_details_get_title (const KvsLineDetails *details);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLineDetails, kvs_line_details_free)
