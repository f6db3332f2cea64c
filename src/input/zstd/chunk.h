#pragma once

#include <glib.h>

/* Unpacks the zstd frames (RFC 8878) that trace-cmd writes: one compressed block of some pages.
 *
 * Events pack into very short matches of no pattern, on which libzstd spends most of its time in
 * mispredicted branches. This decodes them without branches, and leaves all else to libzstd: the
 * Huffman coding, every other kind of frame, and the verdict on a damaged one. */
typedef struct _KvsZstd KvsZstd;

/* So many bytes behind the output are overwritten. */
#define KVS_ZSTD_SLACK 96

KvsZstd *kvs_zstd_new (void);
void kvs_zstd_free (KvsZstd *zstd);

/* Whether @packed unpacks to exactly @size bytes. */
gboolean kvs_zstd_unpack (KvsZstd *zstd, const guint8 *packed, gsize packed_size, guint8 *out,
                          gsize size);
/* The same, but also FALSE for a frame that would be left to libzstd. */
gboolean kvs_zstd_unpack_quickly (KvsZstd *zstd, const guint8 *packed, gsize packed_size,
                                  guint8 *out, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsZstd, kvs_zstd_free)
