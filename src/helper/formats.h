#pragma once

#include <event-parse.h>
#include <glib.h>

/* A floating KVS_LAYOUT_TYPE. */
GVariant *kvs_describe_layout (const struct tep_event *event);

/* Keeps the libraries' complaints, and a crash's, off the user's terminal. */
void kvs_silence_libraries (void);
