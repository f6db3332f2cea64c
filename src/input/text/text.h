#pragma once

#include "input/reader.h"
#include "input/source.h"

/* Reads what trace-cmd report, tracefs and perf script print. It is tried last, so its error also
 * says that the file is no trace at all. */
KvsReader *kvs_text_open (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job,
                          GError **error);
