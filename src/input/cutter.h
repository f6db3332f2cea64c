#pragma once

#include <glib.h>

/* Cuts a stream that may never end, a perf pipe or text, into pieces of whole records or lines. The
 * header followed by any run of pieces is a trace. */
typedef struct _KvsCutter KvsCutter;

typedef struct
{
  const guint8 *data; /* It is valid until the cutter is given more bytes. */
  gsize size;
  /* perf has emptied each CPU's buffer once since the last piece that had this set. */
  gboolean ends_round;
} KvsPiece;

KvsCutter *kvs_cutter_new (void);
void kvs_cutter_free (KvsCutter *cutter);

void kvs_cutter_add (KvsCutter *cutter, const void *data, gsize size);
/* No more bytes will come. */
void kvs_cutter_end (KvsCutter *cutter);

/* @piece is empty while no whole one has arrived. */
gboolean kvs_cutter_next (KvsCutter *cutter, KvsPiece *piece, GError **error);
/* All that a perf pipe has before its first sample, and NULL for text. Known with the first piece.
 */
GBytes *kvs_cutter_get_header (const KvsCutter *cutter);
/* The bytes that are in no piece yet. At the end, those of a record that was cut off. */
gsize kvs_cutter_count_rest (const KvsCutter *cutter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsCutter, kvs_cutter_free)
