#pragma once

#include <glib.h>

/* A hidden name for a file that is not complete yet. Whatever has the name is removed when this is
 * freed, or when a signal other than SIGKILL ends the process. */
typedef struct
{
  const char *path;
} KvsTemporaryName;

/* The name lies in the folder of @final_path. Only one exists at a time: this waits until another
 * thread has freed its own. */
KvsTemporaryName *kvs_temporary_name_new (const char *final_path);
void kvs_temporary_name_free (KvsTemporaryName *name);

/* Removes the file that has a temporary name now, before _exit (). Safe in a signal handler. */
void kvs_temporary_name_abandon (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTemporaryName, kvs_temporary_name_free)
