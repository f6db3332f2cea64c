/* Puts the fields of RISC-V's exits, and of the events within them, into words. */

#include "arch/riscv.h"

static void
explain_fault (KvsExplanation *self, KvsAccess access, guint64 stval, guint64 htval)
{
  kvs_explain_access (self, access);
  /* htval holds the address without its last two bits, or 0 if the CPU does not report it. */
  if (htval != 0 && htval != KVS_ABSENT)
    kvs_explain_hex (self, _ ("Guest physical address"), htval << 2 | (stval & 3));
  kvs_explain_hex (self, _ ("Guest virtual address"), stval);
}

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 stval = kvs_raw_event_get (event, "stval");
  const guint64 htval = kvs_raw_event_get (event, "htval");

  switch (kvs_raw_event_get (event, "scause"))
    {
    case CAUSE_FETCH_FAULT:
      explain_fault (self, KVS_ACCESS_EXECUTE, stval, htval);
      break;
    case CAUSE_LOAD_FAULT:
      explain_fault (self, KVS_ACCESS_READ, stval, htval);
      break;
    case CAUSE_STORE_FAULT:
      explain_fault (self, KVS_ACCESS_WRITE, stval, htval);
      break;
    case CAUSE_ILLEGAL_INSTRUCTION:
    case CAUSE_VIRTUAL_INSTRUCTION:
      if (stval != 0)
        kvs_explain_hex (self, _ ("Instruction"), stval);
      break;
    default:
      break;
    }
}

static void
explain_mmio (KvsExplanation *self, const KvsRawEvent *event)
{
  kvs_explain_hex (self, _ ("Guest physical address"), kvs_raw_event_get (event, "fault_addr"));
  kvs_explain_size (self, kvs_raw_event_get (event, "len"));
  kvs_explain_hex (self, _ ("Instruction"), kvs_raw_event_get (event, "insn"));
}

const KvsExplainer kvs_riscv_explainers[] = {
  { .event = "kvm_exit", .explain = explain_exit },
  { .event = "kvm_mmio_emulate", .explain = explain_mmio },
  { 0 },
};
