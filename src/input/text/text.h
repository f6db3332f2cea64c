#pragma once

#include "input/reader.h"
#include "input/source.h"

/* Reads what trace-cmd report, tracefs and perf script print. It is tried last, so its error also
 * says that the file is no trace at all. */
KvsReader *kvs_text_open (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job,
                          GError **error);

/* The same for text that is still being written. The reader's schema grows with its pieces, which
 * are whole lines. The end adds the notes, and fails if it was no trace. */
KvsReader *kvs_text_open_stream (const KvsTextGrammar *grammar);
gboolean kvs_text_decode_piece (KvsReader *reader, const KvsSource *piece, KvsBatch *batch,
                                GError **error);
gboolean kvs_text_end_stream (KvsReader *reader, GError **error);
