#pragma once

#include "input/print-protocol.h"

#include <event-parse.h>

/* Hands the parent's records to libtraceevent, which checks no bounds itself. */

/* @arguments begins with the byte order and the size of a long. */
struct tep_handle *kvs_tep_new (const char *const *arguments);

/* Sets @record to a padded copy of @data, which is valid until the next call. Returns FALSE where
 * it does not fit the format of @event. */
gboolean kvs_tep_record_set (struct tep_record *record, struct tep_event *event,
                             const KvsPrintHeader *header, const guint8 *data);
