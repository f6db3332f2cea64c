#pragma once

#include "input/cutter.h"
#include "input/reader.h"

/* Decodes a stream piece by piece, and keeps its reader's recording up to date: the counts, the
 * names and the losses. The reader has no segments, so nothing can be read twice. */
typedef struct _KvsStreamDecoder KvsStreamDecoder;

/* @header is a cutter's, and @first its first piece, which is still to be decoded. The caller owns
 * the @reader, and must keep it while it decodes. */
KvsStreamDecoder *kvs_stream_decoder_new (GBytes *header, const KvsPiece *first,
                                          const KvsTextGrammar *grammar, KvsReader **reader,
                                          GError **error);
void kvs_stream_decoder_free (KvsStreamDecoder *self);

/* The batch is valid until the next call. */
const KvsBatch *kvs_stream_decoder_decode (KvsStreamDecoder *self, const KvsPiece *piece,
                                           GError **error);
/* The time before which no more events are due. */
gint64 kvs_stream_decoder_get_watermark (const KvsStreamDecoder *self);
/* Adds the notes on damage. @n_cut_bytes were left over. Fails if the stream was no trace. */
gboolean kvs_stream_decoder_finish (KvsStreamDecoder *self, gsize n_cut_bytes, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsStreamDecoder, kvs_stream_decoder_free)
