#pragma once

#include "input/print-protocol.h"

/* The child's side of input/print-protocol.h. */

void kvs_parent_send (KvsPrintMessage kind, guint32 number, const void *data, gsize size);
/* The parent's next bytes, or NULL once it is gone. */
GVariant *kvs_parent_receive (void);
/* The answer to a question; empty where the recording has no such thing. */
GString *kvs_parent_request (KvsPrintMessage question, guint32 number);
/* Notes the plugin or the record that is about to be handled. */
void kvs_parent_set_position (guint32 position);
/* Ends this process with the parent, even from inside a plugin that never returns. */
void kvs_parent_watch (void);
