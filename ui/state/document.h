#pragma once

#include "model/workspace.h"
#include "ui/state/analysis-loader.h"
#include "ui/state/request.h"

#define KVS_OVERVIEW_BINS 2048

/* A trace with all that its first frame needs. It never changes. */
typedef struct
{
  KvsWorkspace *workspace;
  KvsTrace *trace; /* the workspace's host */
  KvsNames *names;
  KvsQuery *filter;             /* The one that the command line asked for, with @names. */
  KvsWorkspaceFile *saved_view; /* the file that has its first view, or NULL */
  GStrv nearby_guests;          /* the files of the same run that are not open, or NULL */
  char *title;
  KvsRange whole;
  KvsShading *shading;  /* unfiltered; NULL without vCPU lanes */
  guint64 longest_exit; /* that is not idle */
  GArray *fatal_exits;  /* KvsSpanRef; at most one in each bin of the overview */
  KvsLaneMode mode;     /* the one that shows this trace best */
  GArray *senders;      /* KvsOtherSender */
  guint64 activity[KVS_OVERVIEW_BINS];
  GArray *analysis_results; /* KvsAnalysisResult, of those that apply */
  GArray *lane_groups;      /* KvsLaneGroup */
  KvsNotes *notes;          /* of analyses that failed; the recording has its own */
} KvsDocument;

/* For a worker. Fails, saying what to record, where there is nothing to show. @loaders ends in
 * NULL. */
KvsDocument *kvs_document_load (const KvsRequest *request, const KvsAnalysisLoader *const *loaders,
                                KvsJob *job, GError **error);
/* The same for traces that are loaded already. */
KvsDocument *kvs_document_new (KvsWorkspace *workspace, const KvsRequest *request,
                               const KvsAnalysisLoader *const *loaders, KvsJob *job,
                               GError **error);
KvsDocument *kvs_document_ref (KvsDocument *document);
void kvs_document_unref (KvsDocument *document);

/* The first view of it, with the filter of the command line, or as its workspace file says. */
KvsViewState *kvs_document_create_state (const KvsDocument *document);

/* "x86 AMD · Linux 6.1 · 2 vCPUs · 18.4 s" */
char *kvs_document_summarize (const KvsDocument *document);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsDocument, kvs_document_unref)
