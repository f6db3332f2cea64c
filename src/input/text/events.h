#pragma once

#include "input/text/pattern.h"
#include "input/text/prefix.h"

/* Turns events' text into record data, and adds each event's format to a schema on first sight. */
typedef struct _KvsTextEvents KvsTextEvents;

typedef enum
{
  KVS_TEXT_READ,
  KVS_TEXT_UNREADABLE,
  KVS_TEXT_TOO_MANY_EVENTS, /* beyond KVS_MAX_EVENT_TYPES */
} KvsTextResult;

/* An event's text, matched ahead of its turn. */
typedef struct
{
  struct _KvsTextEventType *event; /* NULL if the text has yet to be matched */
  KvsMatch match;
} KvsEarlyMatch;

KvsTextEvents *kvs_text_events_new (const KvsTextGrammar *grammar, KvsSchema *schema);
void kvs_text_events_free (KvsTextEvents *events);

gboolean kvs_text_events_have_pattern (const KvsTextEvents *events, KvsSlice name);
/* The length of the start of @text that the event's patterns explain, or 0. */
gsize kvs_text_events_measure (const KvsTextEvents *events, KvsSlice name, const char *text);

/* Matches the text if an earlier line has settled its event's format. Any thread may call this
 * while another one converts. */
void kvs_text_events_match_early (const KvsTextEvents *events, const KvsPrefix *prefix,
                                  KvsEarlyMatch *early);

/* Sets @record's type, and its data, which is valid until the next call. @actor is the value of the
 * grammar's actor_field, or KVS_ABSENT. A line that @may_be_cut must have as many fields as an
 * earlier one. @early may be NULL. */
KvsTextResult kvs_text_events_convert (KvsTextEvents *events, const KvsPrefix *prefix,
                                       KvsEarlyMatch *early, gboolean may_be_cut, KvsRecord *record,
                                       guint64 *actor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTextEvents, kvs_text_events_free)
