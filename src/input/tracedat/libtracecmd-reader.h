#pragma once

#include "input/reader.h"
#include "input/source.h"

/* @known, which may be NULL, is the direct reader, if that could read the header. */
KvsReader *kvs_libtracecmd_open (const KvsSource *source, const KvsReader *known, KvsJob *job,
                                 GError **error);
