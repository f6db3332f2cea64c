/* Puts the fields of POWER's exits, and of the events within them, into words. */

#include "arch/ppc.h"

/* Bits of the machine state register, and of a fault's DSISR. */
#define MSR_PROBLEM_STATE 14
#define DSISR_STORE 25

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 msr = kvs_raw_event_get (event, "msr");

  if (msr != KVS_ABSENT)
    kvs_explain_guest_mode (self, kvs_get_bit (msr, MSR_PROBLEM_STATE));
  if (kvs_raw_event_get (event, "ceded") == TRUE)
    kvs_explain_text (self, _ ("Cause"), _ ("the guest gave up its CPU with H_CEDE"));
}

static void
explain_hcall (KvsExplanation *self, const KvsRawEvent *event)
{
  static const char *const fields[] = { "gpr4", "gpr5", "gpr6", "gpr7" };
  g_autoptr (GString) arguments = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (kvs_format_find_field (event->format, fields[i]))
      g_string_append_printf (arguments, "%s0x%" PRIx64, arguments->len ? ", " : "",
                              kvs_raw_event_get (event, fields[i]));
  if (arguments->len)
    kvs_explain_text (self, _ ("Arguments"), arguments->str);
}

/* Only guests with a hashed page table log this. A fault that is no store may be a fetch. */
static void
explain_page_fault (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 status = kvs_raw_event_get (event, "dsisr");

  if (status != KVS_ABSENT && kvs_get_bit (status, DSISR_STORE))
    kvs_explain_access (self, KVS_ACCESS_WRITE);
  kvs_explain_hex (self, _ ("Guest virtual address"), kvs_raw_event_get (event, "ea"));
}

static void
explain_emulation (KvsExplanation *self, const KvsRawEvent *event)
{
  kvs_explain_hex (self, _ ("Instruction"), kvs_raw_event_get (event, "inst"));
}

const KvsExplainer kvs_ppc_explainers[] = {
  { .event = "kvm_guest_exit", .explain = explain_exit },
  { .event = "kvm_hcall_enter", .explain = explain_hcall },
  { .event = "kvm_page_fault_enter", .explain = explain_page_fault },
  { .event = "kvm_ppc_instr", .explain = explain_emulation },
  { 0 },
};
