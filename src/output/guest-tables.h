#pragma once

#include "output/table.h"
#include "query/spans.h"

/* The columns that a table of spans has with a guest's trace. Only interrupts have the last two. */
#define KVS_N_GUEST_TASK_COLUMNS 2
#define KVS_N_GUEST_COLUMNS 4

extern const KvsColumn kvs_guest_columns[KVS_N_GUEST_COLUMNS];

void kvs_table_put_guest_cells (KvsTable *table, const KvsTrace *trace, KvsSpanRef ref,
                                const KvsSpanDetails *span);
