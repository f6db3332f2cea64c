#pragma once

#include "query/scatter.h"
#include "ui/state/document.h"

/* The summaries that the timeline is painted from, under one filter and in one mode. It never
 * changes. */
typedef struct
{
  KvsShading *shading; /* NULL without vCPU lanes */
  char *caption;       /* its filter or highlight in words, or NULL */
  KvsScatter *scatter; /* NULL while the lanes show time shares */
  /* For each of the document's senders, when it sent: a GArray of gint64, or NULL if it is hidden.
   */
  GPtrArray *send_times;
} KvsDrawing;

/* What a worker needs to make the drawing of a view. */
typedef struct _KvsDrawingRequest KvsDrawingRequest;

/* The changes of the view state that may need another drawing. */
#define KVS_CHANGE_DRAWING (KVS_CHANGE_DRAWN_QUERY | KVS_CHANGE_MODE | KVS_CHANGE_LANE_SETTINGS)

/* The new drawing shares all of @previous that @changes leave as it is. NULL if that is all of it.
 */
KvsDrawingRequest *kvs_drawing_request_new (KvsDocument *document, KvsViewState *state,
                                            const KvsDrawing *previous, KvsChange changes);
void kvs_drawing_request_free (KvsDrawingRequest *request);
/* It may read every span. */
KvsDrawing *kvs_drawing_request_run (KvsDrawingRequest *request, KvsJob *job, GError **error);

/* The unfiltered time shares, which are ready at once. */
KvsDrawing *kvs_drawing_new_plain (const KvsDocument *document);
/* The drawing of @state, made on the calling thread. */
KvsDrawing *kvs_drawing_new (KvsDocument *document, KvsViewState *state, GError **error);
KvsDrawing *kvs_drawing_ref (KvsDrawing *drawing);
void kvs_drawing_unref (KvsDrawing *drawing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsDrawing, kvs_drawing_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsDrawingRequest, kvs_drawing_request_free)
