#pragma once

#include "analyses/c2c/line-details.h"
#include "ui/state/palette.h"

#include <gtk/gtk.h>

/* A cache line's bytes across, the threads that use them down.
 *
 *   void offset_clicked (KvsBytePicture *picture, guint offset, gpointer user_data); */
#define KVS_TYPE_BYTE_PICTURE (kvs_byte_picture_get_type ())
G_DECLARE_FINAL_TYPE (KvsBytePicture, kvs_byte_picture, KVS, BYTE_PICTURE, GtkWidget)

/* Borrows @details, which may be NULL. */
void kvs_byte_picture_set_line (KvsBytePicture *self, const KvsLineDetails *details);
/* Frames the bytes at @offset; -1 for none. */
void kvs_byte_picture_mark_offset (KvsBytePicture *self, int offset);

KvsShade kvs_sharing_get_shade (KvsSharing cause);
