#pragma once

#include "support/support.h"
#include "ui/timeline/pick.h"

/* A document with its view state and its timeline, and no display. */
typedef struct
{
  KvsRequest *request;
  KvsDocument *document;
  KvsViewState *state;
  KvsScene scene;
  cairo_surface_t *picture;
} View;

#define VIEW_WIDTH 1228
#define VIEW_HEIGHT 500

/* Takes @request, which may be for a workspace file. */
View *view_try_request (KvsRequest *request, GError **error);
View *view_open (const char *path);
View *view_new (KvsDocument *document);
void view_free (View *view);

/* Brings the scene and the picture up to date with the state. */
void view_paint (View *view);
KvsColor view_get_pixel (const View *view, double x, double y);
double view_get_x (const View *view, gint64 time);
/* The row with this title, which must be there. */
const KvsRow *view_find_row (const View *view, const char *title);
/* The titles of all rows, with "|" between them. */
char *view_list_titles (const View *view);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (View, view_free)
