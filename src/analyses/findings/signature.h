#pragma once

#include "analyses/findings/survey.h"

/* A sort of exit, by the names that the tables show. Each is a regular expression for the whole
 * name, or NULL for any. An exit without a detail has empty names for it. */
typedef struct
{
  const char *reason;
  const char *detail;
  const char *label; /* The detail's. */
  const char *device;
  /* It is about the exits of a nested guest, and otherwise about the guest's own. */
  gboolean is_nested;
} KvsSignature;

#define KVS_MAX_SIGNATURES 4

/* Reasons that several rules name. */
#define KVS_HOST_INTERRUPTS                                                                        \
  "EXTERNAL_INTERRUPT|interrupt|IRQ|IRQ_S_.*|Interrupt|H_VIRT|HV_DECREMENTER"
#define KVS_SPIN_REASONS "PAUSE_INSTRUCTION|pause"
/* The faults on guest memory. Some reasons cover MMIO too, and then only the detail tells. */
#define KVS_FAULT_SIGNATURES                                                                       \
  { .device = "guest memory" }, { .reason = "EPT_VIOLATION|H_(DATA|INST)_STORAGE", .detail = "" }

gboolean kvs_signature_matches (const KvsSignature *signature, const KvsSurvey *survey,
                                const KvsClass *class);
/* Whether any of them does. An empty one ends @signatures. */
gboolean kvs_signatures_match (const KvsSignature *signatures, const KvsSurvey *survey,
                               const KvsClass *class);
/* @pattern must be static. A NULL @name is empty. */
gboolean kvs_name_matches (const char *pattern, const KvsSurvey *survey, const char *name);
