#pragma once

#include "model/workspace.h"

/* The join across traces. It gives the vCPUs of @host the tasks and the handlers of the guest of
 * that @number, whose own tracks it frees, and follows their interrupts to those handlers. */
gboolean kvs_join_guest (KvsTrace *host, const KvsWorkspaceGuest *guest, guint number,
                         GError **error);
