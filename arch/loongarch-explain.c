/* Puts the fields of LoongArch's exits, and of the events within them, into words. */

#include "arch/loongarch.h"

static void
explain_instruction (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 word = kvs_raw_event_get (event, "inst_word");
  KvsKey csr;

  kvs_explain_hex (self, _ ("Instruction"), word);
  if (kvs_loongarch_classify_csr (&word, &csr) == KVS_ROLE_NONE)
    return;
  kvs_explain_direction (self, kvs_get_bit (csr.value, 0));
  kvs_explain_printf (self, _ ("Register"), "CSR 0x%" PRIx64, csr.value >> 1);
}

const KvsExplainer kvs_loongarch_explainers[] = {
  { .event = "kvm_exit_gspr", .explain = explain_instruction },
  { 0 },
};
