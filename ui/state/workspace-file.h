#pragma once

#include "options/options.h"
#include "ui/state/view-state.h"

/* A text file that names traces and says how to look at them. docs/workspaces.md has its format,
 * and every later release must read what an earlier one wrote. It can name no code to run. */
typedef struct
{
  char *path;
  char *trace_path;   /* the host's, absolute */
  KvsOptions options; /* how to read it, its guests, the names and the filter */
  char *tab;          /* the name of the open tab, or NULL */
  GKeyFile *rest;     /* the keys that make sense only once the trace is loaded */
} KvsWorkspaceFile;

/* By its name or its first lines. It reads nothing from a pipe. */
gboolean kvs_is_workspace_file (const char *path);
/* This also reads its files of names. */
KvsWorkspaceFile *kvs_workspace_file_read (const char *path, GError **error);
KvsWorkspaceFile *kvs_workspace_file_ref (KvsWorkspaceFile *file);
void kvs_workspace_file_unref (KvsWorkspaceFile *file);

/* Makes @state look as it did. What the trace no longer has is skipped, and told in @notes. */
gboolean kvs_workspace_file_restore (const KvsWorkspaceFile *file, KvsViewState *state,
                                     KvsNotes *notes, GError **error);

/* The text of a workspace file at @path for @state, whose trace was read from a file with @load.
 * @guests is an array of KvsGuestFile, or NULL. */
char *kvs_workspace_file_format (const char *path, const KvsLoadOptions *load, const GArray *guests,
                                 KvsViewState *state, const char *tab);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsWorkspaceFile, kvs_workspace_file_unref)
