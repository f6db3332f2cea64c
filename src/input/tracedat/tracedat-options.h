#pragma once

#include "input/tracedat/tracedat-file.h"

/* Takes in one option of the header. A damaged option gets a note, and an unknown one is ignored.
 */
gboolean kvs_tracedat_read_option (KvsTracedat *self, guint16 id, KvsCursor *option,
                                   GError **error);
