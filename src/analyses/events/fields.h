#pragma once

#include "input/record.h"
#include "input/recording.h"

/* The fields of one kind of event, as an expression sees them. */
typedef struct
{
  const KvsRecording *recording;
  const KvsFormat *format;
  GArray *fields; /* KvsField: the event's own. One that is no number is taken for text. */
} KvsEventFields;

typedef enum
{
  KVS_FIELD_MISSING,
  KVS_FIELD_NUMBER,
  KVS_FIELD_TEXT,
} KvsFieldKind;

/* A damaged format has no fields. Fails only where the helper cannot be run. */
KvsEventFields *kvs_event_fields_new (const KvsRecording *recording, const KvsFormat *format,
                                      GError **error);
void kvs_event_fields_free (KvsEventFields *fields);

/* Lines of text need not give all the fields of their event. This has a bit for each of the event's
 * own fields that @record lacks. */
guint16 kvs_event_fields_find_absent (const KvsEventFields *fields, const KvsRecord *record);
/* It also knows the fields that all events have. */
KvsFieldKind kvs_event_fields_get_kind (const KvsEventFields *fields, guint16 absent,
                                        const char *name);

/* A format file, and a record that fits it, for libtraceevent. They are made up for an event whose
 * format file the input lacks. */
void kvs_event_fields_append_format (const KvsEventFields *fields, GString *out);
void kvs_event_fields_append_record (const KvsEventFields *fields, const KvsRecord *record,
                                     GString *out);
