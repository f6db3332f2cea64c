#pragma once

#include <event-parse.h>
#include <glib.h>

/* Loads .so and .py files, in order. On failure, it tells the parent why and returns FALSE. */
gboolean kvs_plugins_load (struct tep_handle *tep, const char *const *paths);
void kvs_plugins_unload (struct tep_handle *tep);
