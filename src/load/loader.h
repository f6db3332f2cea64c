#pragma once

#include "load/pairing.h"

/* What the stages of loading share. */
typedef struct
{
  KvsTrace *trace;
  KvsRules *rules;
  KvsIndex *index;
  KvsClassTable classes;
  gint64 from;
  gint64 to;
  KvsPairingResult paired; /* of all threads, in the order of the trace's lanes */
  guint n_doubled_threads; /* recorded in two buffers at once */
} KvsLoader;

/* lanes.c: pairs all threads, and gives the trace its lanes and host CPUs. */
gboolean kvs_loader_build_lanes (KvsLoader *loader, KvsJob *job, GError **error);

/* terms.c: gives the trace its classes, reasons and details. */
void kvs_loader_name_classes (KvsLoader *loader);
void kvs_terms_free (KvsTerm *terms, guint n_terms);

/* requirements.c: finds which reports and parts the recorded events can give. */
void kvs_loader_find_reports (KvsLoader *loader);

/* findings.c: says what is doubtful. */
void kvs_loader_add_notes (KvsLoader *loader);
