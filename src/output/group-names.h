#pragma once

#include "query/statistics.h"

/* The English name and label of a group, as its row shows them. Either may be left NULL. */
void kvs_group_key_describe (const KvsGroupKey *key, const KvsGrouping *grouping,
                             const KvsQuery *query, char **name, char **label);
/* The name of one of its keys alone, which is empty where the trace does not know it. */
char *kvs_group_key_get_name (const KvsGroupKey *key, KvsBy by, const KvsQuery *query);

/* Marked with N_ (). */
const char *kvs_by_get_title (KvsBy by);
