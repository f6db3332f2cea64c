#pragma once

#include "ui/state/workspace-file.h"

/* What to open, and how. It owns its members. */
typedef struct
{
  char *path;     /* or the title of @bytes */
  GBytes *bytes;  /* pasted text; NULL for a file */
  GArray *guests; /* KvsGuestFile, or NULL */
  gboolean use_libtracecmd;
  guint64 tsc_khz;
  GStrv pairs;
  char *from;
  char *to;
  KvsNames *names;
  const KvsOptions *options;   /* The filters of the command line, or NULL. They are borrowed. */
  KvsWorkspaceFile *workspace; /* the file that all this came from, or NULL; it owns @options */
  guint64 preview_size;        /* as in KvsLoadOptions; a copy has none */
  gboolean restores_view;      /* The document starts with that file's view. A copy does not. */
  guint64 history_size;        /* Unless it is 0, the path is a stream to follow. A copy is not. */
} KvsRequest;

KvsRequest *kvs_request_copy (const KvsRequest *request);
/* Another file, read by the same reader and with the same names. */
KvsRequest *kvs_request_for_other (const KvsRequest *request, const char *path);
void kvs_request_free (KvsRequest *request);
/* The file's name, fit for a label. */
char *kvs_request_get_title (const KvsRequest *request);
/* FALSE for pasted text and for pipes. */
gboolean kvs_request_is_for_file (const KvsRequest *request);
/* If the path is a workspace file's, this makes it the request for that workspace's trace. */
gboolean kvs_request_follow_workspace (KvsRequest *request, GError **error);
/* They point into @request. */
KvsLoadOptions kvs_request_get_load_options (const KvsRequest *request);
void kvs_request_add_guest (KvsRequest *request, const char *path);
KvsWorkspace *kvs_request_load (const KvsRequest *request, KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRequest, kvs_request_free)
