#pragma once

#include <event-parse.h>
#include <glib.h>

/* What kvmscope-python.so exports. A function that returns a string returns NULL on success, and
 * else the reason, to be freed. */
typedef struct
{
  /* @interface is the path of tracecmd.py. @report hears of handlers that raise. */
  char *(*start) (struct tep_handle *tep, const char *interface,
                  void (*report) (guint type, const char *reason));
  /* The reason is "" where the file has no register (). */
  char *(*load) (const char *path);
  void (*stop) (void);
} KvsPythonModule;

extern const KvsPythonModule kvs_python_module;
