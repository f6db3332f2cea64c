#pragma once

#include "analyses/findings/survey.h"

/* Some causes show only in fields that no track keeps, such as a fault's address. These read a
 * limited sample of the raw events. */

typedef struct
{
  const KvsSchema *schema;
  const KvsRecord *record;
  const KvsFormat *format; /* It is NULL for a record that is no tracepoint's. */
} KvsSampledEvent;

typedef void (*KvsSampledEventFunc) (const KvsSampledEvent *event, gpointer user_data);

/* Hands @func the records in @range, in no order, from at most @max_segments segments that are
 * spread evenly over it. Only the events in @names, which ends in NULL, come with a format.
 * Returns whether those were all the segments. */
gboolean kvs_survey_read_events (KvsSurvey *survey, KvsRange range, guint max_segments,
                                 const char *const *names, KvsSampledEventFunc func,
                                 gpointer user_data);

gboolean kvs_sampled_event_is (const KvsSampledEvent *event, const char *name);
/* Whether the vCPU's thread logged it. */
gboolean kvs_sampled_event_is_of (const KvsSampledEvent *event, const KvsOwner *vcpu);
/* KVS_ABSENT where the event has no such number. */
guint64 kvs_sampled_event_get (const KvsSampledEvent *event, const char *field);

/* The events that give the address of a fault on guest memory. */
#define KVS_FAULT_EVENTS "kvm_page_fault", "kvm_guest_fault", "kvm_page_fault_enter", "kvm_exit"
/* The page on which the guest faulted, or KVS_ABSENT. */
guint64 kvs_sampled_event_get_fault_page (const KvsSampledEvent *event);

gboolean kvs_survey_has_event (const KvsSurvey *survey, const char *name);
