#pragma once

#include "analyses/events/filter.h"
#include "analyses/events/list.h"
#include "analyses/events/printer.h"

/* The events that pass @filter. It decodes the segments that the filter's range touches, or only
 * those at its ends if the filter has only a range. Only a search needs @printer. */
KvsEventList *kvs_events_select (const KvsEventFilter *filter, KvsPrinter *printer, KvsJob *job,
                                 GError **error);
