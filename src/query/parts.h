#pragma once

#include "model/trace.h"
#include "output/table.h"

#include <glib/gi18n.h>

/* The five parts of exit time, as the tables of vCPUs and of exits both show them. */

#define KVS_PART_COLUMNS                                                                           \
  { "kvm_ns", N_ ("In KVM"), KVS_COLUMN_DURATION },                                                \
      { "vmm_ns", N_ ("In the VMM"), KVS_COLUMN_DURATION },                                        \
      { "preempted_ns", N_ ("Preempted"), KVS_COLUMN_DURATION },                                   \
      { "asleep_ns", N_ ("Asleep"), KVS_COLUMN_DURATION },                                         \
  {                                                                                                \
    "wakeup_ns", N_ ("Waking up"), KVS_COLUMN_DURATION                                             \
  }

static inline void
kvs_table_put_parts (KvsTable *table, const KvsTrace *trace, gboolean is_timed,
                     const guint64 *parts)
{
  for (guint part = 0; part < KVS_N_PARTS; part++)
    kvs_table_put_integer_if (table, is_timed && trace->has_part[part], (gint64) parts[part]);
}
