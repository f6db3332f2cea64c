#pragma once

#include <glib.h>

/* A private folder beside the output, where a recorder works until its file is complete. */
typedef struct
{
  char *output;
  char *folder;
  char *draft; /* the file that the recorder writes */
  gboolean keeps_draft;
} KvsDestination;

KvsDestination *kvs_destination_new (const char *output, GError **error);
/* Removes the folder and what is left in it. */
void kvs_destination_free (KvsDestination *destination);

/* Moves the draft to the output, and an earlier file there to *.old. Under sudo, the file goes to
 * the user who called. If it cannot be moved, it stays where the error says. */
gboolean kvs_destination_commit (KvsDestination *destination, GError **error);
/* The same for another file that the recorder has left in the folder. */
gboolean kvs_destination_commit_file (KvsDestination *destination, const char *draft,
                                      const char *output, GError **error);

/* "trace-WORD.dat" for "trace.dat", as trace-cmd names a guest's file. */
char *kvs_name_sibling (const char *path, const char *word);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsDestination, kvs_destination_free)
