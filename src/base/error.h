#pragma once

#include <gio/gio.h>

#define KVS_ERROR (kvs_error_quark ())

/* Messages are translated, and name the cause and, where there is one, the remedy. */
typedef enum
{
  KVS_ERROR_UNREADABLE,     /* missing, empty, foreign, or damaged beyond use */
  KVS_ERROR_DECLINED,       /* a trace.dat that only libtracecmd may be able to read */
  KVS_ERROR_LIMIT,          /* beyond one of base/limits.h, or out of memory */
  KVS_ERROR_MISSING_EVENTS, /* the trace lacks the events that the question needs */
  KVS_ERROR_UNALIGNED,      /* nothing tells a guest's clock offset */
  KVS_ERROR_UNKNOWN_VCPUS,  /* nothing tells which threads are a guest's vCPUs */
  KVS_ERROR_USAGE,          /* the question itself is wrong */
  KVS_ERROR_FAILED,
} KvsError;

GQuark kvs_error_quark (void);

void kvs_set_error (GError **error, KvsError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Sets @error and returns FALSE. */
#define kvs_fail(error, code, ...) (kvs_set_error (error, code, __VA_ARGS__), FALSE)
