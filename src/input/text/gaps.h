#pragma once

#include "input/reader.h"

/* The places in a text where any CPU's events may be missing. They divide it into runs. */
typedef struct _KvsTextGaps KvsTextGaps;

KvsTextGaps *kvs_text_gaps_new (KvsRecording *recording);
void kvs_text_gaps_free (KvsTextGaps *gaps);

/* Ends the current run, at a gap or at the end of the text. */
void kvs_text_gaps_end_run (KvsTextGaps *gaps);
/* Adds a record whose CPU is within the limit. */
void kvs_text_gaps_add_record (KvsTextGaps *gaps, const KvsRecord *record);
/* TRUE once for each buffer after a gap: a loss marker must come before its next record. */
gboolean kvs_text_gaps_take_marker (KvsTextGaps *gaps, guint buffer);
