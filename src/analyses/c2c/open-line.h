#pragma once

#include "analyses/c2c/line-query.h"
#include "analyses/c2c/sharing.h"
#include "output/table.h"

/* One cache line, taken apart. */
typedef struct
{
  KvsMemory *memory;
  guint32 line;
  KvsMetric metric;
  KvsPlace place;
  KvsUsage *usage;
  KvsTable *offsets; /* a row for each offset and code address, whose data is a KvsOffsetRow */
} KvsOpenLine;

typedef struct
{
  guint32 offset;
  KvsSharing sharing;
} KvsOffsetRow;

KvsOpenLine *kvs_open_line_new (const KvsLineQuery *query, guint32 line, KvsJob *job,
                                GError **error);
void kvs_open_line_free (KvsOpenLine *open);

/* An empty table of offsets. */
KvsTable *kvs_offsets_table_new (const KvsMemory *memory);

/* "0x5580 · counters", safe for a terminal or a plain label. */
char *kvs_open_line_get_title (const KvsOpenLine *open);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsOpenLine, kvs_open_line_free)
