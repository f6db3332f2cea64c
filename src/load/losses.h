#pragma once

#include "input/recording.h"

/* Loss windows, ready to be asked about spans. */
typedef struct _KvsLosses KvsLosses;

/* @losses are KvsLoss. NULL if there are none. */
KvsLosses *kvs_losses_new (const GArray *losses);
void kvs_losses_free (KvsLosses *losses);

gboolean kvs_losses_touch_cpu (const KvsLosses *losses, gint32 cpu, gint64 start, gint64 end);
gboolean kvs_losses_touch_any_cpu (const KvsLosses *losses, gint64 start, gint64 end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLosses, kvs_losses_free)
