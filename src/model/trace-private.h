#pragma once

/* Only the model includes this. */

#include "model/trace-builder.h"

typedef struct
{
  KvsKind kind;
  guint64 n_spans;
  KvsNeeds needs;
} KvsKindEntry;

struct _KvsTrace
{
  KvsTraceFile *file;
  KvsTraceInfo info;
  KvsNotes *notes;
  KvsRange range;
  GStringChunk *strings;

  GArray *kinds;  /* KvsKindEntry */
  GArray *owners; /* KvsOwner */
  guint n_vcpus;
  GPtrArray *tracks; /* By owner and then by kind. An empty one is NULL. */

  GArray *classes; /* KvsClass */
  guint32 *families;
  GArray *terms; /* KvsTerm */
  guint n_reasons;

  KvsNeeds part_needs[KVS_N_PARTS];
  KvsNeeds level_needs;
};

struct _KvsTraceFile
{
  char *path;
  KvsReader *reader;
};
