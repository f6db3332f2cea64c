#pragma once

#include <gio/gio.h>

/* Keeps @property of @object in our settings, under @key. It does nothing where the schema cannot
 * be found. */
void kvs_remember (gpointer object, const char *property, const char *key);
/* Writes what has changed. Until then, resizing costs no write for each pixel. */
void kvs_save_settings (void);
