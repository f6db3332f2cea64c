#pragma once

#include "input/reader.h"
#include "input/source.h"

/* @known, which may be NULL, is what the direct reader made of the header. */
KvsReader *kvs_libtracecmd_open (const KvsSource *source, const KvsReader *known, KvsJob *job,
                                 GError **error);
