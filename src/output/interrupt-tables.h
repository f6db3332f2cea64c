#pragma once

#include "output/table.h"
#include "query/spans.h"

/* The columns that a table of single spans has besides the usual ones, if they are interrupts. */

#define KVS_N_INTERRUPT_COLUMNS 9

extern const KvsColumn kvs_interrupt_columns[KVS_N_INTERRUPT_COLUMNS];

void kvs_table_put_interrupt (KvsTable *table, const KvsQuery *query, guint owner,
                              const KvsSpanDetails *interrupt);
