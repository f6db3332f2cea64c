/* Puts the fields of s390's exits, and of the events within them, into words. */

#include "arch/s390.h"

#define PSW_PROBLEM_STATE 48

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 mask = kvs_raw_event_get (event, "pswmask");

  if (mask != KVS_ABSENT)
    kvs_explain_guest_mode (self, kvs_get_bit (mask, PSW_PROBLEM_STATE));
}

static void
explain_instruction (KvsExplanation *self, const KvsRawEvent *event)
{
  /* The instruction stands at the top of the field, and its first two bits give its length. */
  static const guint lengths[] = { 2, 4, 4, 6 };
  const guint64 instruction = kvs_raw_event_get (event, "instruction");
  const guint length = lengths[kvs_get_bits (instruction, 63, 62)];

  if (instruction != KVS_ABSENT)
    kvs_explain_hex (self, _ ("Instruction"), instruction >> (64 - 8 * length));
}

static void
explain_sigp (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 target = kvs_raw_event_get (event, "cpu_addr");

  if (target != KVS_ABSENT)
    kvs_explain_printf (self, _ ("Target"), _ ("vCPU %u"), (guint) target);
  kvs_explain_hex (self, _ ("Value"), kvs_raw_event_get (event, "parameter"));
}

const KvsExplainer kvs_s390_explainers[] = {
  { .event = "kvm_s390_sie_exit", .explain = explain_exit },
  { .event = "kvm_s390_intercept_instruction", .explain = explain_instruction },
  { .event = "kvm_s390_handle_sigp", .explain = explain_sigp },
  { 0 },
};
