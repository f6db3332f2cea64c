#pragma once

#include "input/reader.h"
#include "input/source.h"

/* Takes @source. libtracecmd reads the file if asked to, or if the direct reader declines it. */
KvsReader *kvs_tracedat_open (KvsSource *source, gboolean use_libtracecmd, KvsJob *job,
                              GError **error);
