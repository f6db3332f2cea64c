#pragma once

#include "ui/timeline/scene.h"

/* A picture of the timeline with all its rows, which any thread may write. It needs no display. */
typedef struct _KvsImage KvsImage;

/* The first view of @document, in the light style. */
KvsImage *kvs_image_new (KvsDocument *document, const char *path, GError **error);
/* What @scene shows, with its selections. */
KvsImage *kvs_image_new_for_scene (const KvsScene *scene, const char *path);
void kvs_image_free (KvsImage *image);

/* Fails unless @path ends in .png or .svg, which chooses the format. */
gboolean kvs_image_check_path (const char *path, GError **error);
gboolean kvs_image_save (KvsImage *image, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsImage, kvs_image_free)
