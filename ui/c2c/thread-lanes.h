#pragma once

#include "ui/c2c/document.h"
#include "ui/state/lane-group.h"

/* A lane for each thread, with a bar wherever its loads were contended. */
void kvs_thread_lanes_init (KvsLaneGroup *group, KvsLinesDocument *document);
