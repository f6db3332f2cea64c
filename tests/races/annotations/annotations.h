#pragma once

#include <glib.h>

/* The linker's --wrap sends our own calls of a GLib function to its wrapper; meson.build lists
 * them. Calls inside GLib and GTK are left alone: their locks would order our threads by accident,
 * and hide races. This declares both functions, and begins the wrapper's definition. */
#define WRAP(type, name, parameters)                                                               \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters

/* All that a thread did before it released @address happens before all that another does after it
 * acquires it. */
void __tsan_acquire (void *address);
void __tsan_release (void *address);

/* The compiler calls these before each access of 4 bytes. */
void __tsan_read4 (void *address);
void __tsan_write4 (void *address);
