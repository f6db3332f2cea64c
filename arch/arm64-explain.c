/* Puts the events within arm64's exits into words. kvm_exit itself has only the class of the
 * syndrome (ESR_EL2), and the rest of it comes with these events. */

#include "arch/arm64.h"

#define ZERO_REGISTER 31
#define PAGE_OFFSET_MASK ((guint64) 0xfff)

/* Fault status codes. The low two bits of the first four give the level of the page table. */
enum
{
  STATUS_ADDRESS_SIZE = 0x00,
  STATUS_TRANSLATION = 0x04,
  STATUS_ACCESS_FLAG = 0x08,
  STATUS_PERMISSION = 0x0c,
  STATUS_EXTERNAL_ABORT = 0x10,
  STATUS_ALIGNMENT = 0x21,
};

static void
explain_general_register (KvsExplanation *self, guint number)
{
  if (number == ZERO_REGISTER)
    kvs_explain_text (self, _ ("Guest register"), "XZR");
  else
    kvs_explain_printf (self, _ ("Guest register"), "X%u", number);
}

static void
explain_fault_status (KvsExplanation *self, guint status)
{
  const char *title = _ ("Cause");
  const guint level = status % 4, kind = status - level;

  if (kind == STATUS_ADDRESS_SIZE)
    kvs_explain_printf (self, title, _ ("the address is too large (level %u)"), level);
  else if (kind == STATUS_TRANSLATION)
    kvs_explain_printf (self, title, _ ("the page is not mapped (level %u)"), level);
  else if (kind == STATUS_ACCESS_FLAG)
    kvs_explain_printf (self, title, _ ("the page is not marked as accessed (level %u)"), level);
  else if (kind == STATUS_PERMISSION)
    kvs_explain_printf (self, title, _ ("the page does not allow this access (level %u)"), level);
  else if (status == STATUS_EXTERNAL_ABORT)
    kvs_explain_text (self, title, _ ("external abort"));
  else if (status == STATUS_ALIGNMENT)
    kvs_explain_text (self, title, _ ("unaligned access"));
  else
    kvs_explain_printf (self, title, _ ("fault status 0x%x"), status);
}

static void
explain_abort (KvsExplanation *self, guint64 syndrome, guint64 physical_address,
               guint64 virtual_address)
{
  const gboolean is_page_walk = kvs_get_bit (syndrome, 7);
  const gboolean has_virtual = virtual_address != KVS_ABSENT && !kvs_get_bit (syndrome, 10);

  if (syndrome == KVS_ABSENT)
    return;
  kvs_explain_access (self, kvs_arm64_get_abort_access (syndrome));
  explain_fault_status (self, kvs_get_bits (syndrome, 5, 0));
  /* The kernel logs the physical page. The virtual address has the offset in it, unless the fault
   * was on a page table. */
  if (has_virtual && !is_page_walk)
    physical_address |= virtual_address & PAGE_OFFSET_MASK;
  kvs_explain_hex (self, _ ("Guest physical address"), physical_address);
  if (has_virtual)
    kvs_explain_hex (self, _ ("Guest virtual address"), virtual_address);
  if (is_page_walk)
    kvs_explain_text (self, _ ("Target"), _ ("the guest's own page tables"));
  /* The CPU decodes only plain loads and stores. */
  if (kvs_get_bits (syndrome, 31, 26) == CLASS_DATA_ABORT && kvs_get_bit (syndrome, 24))
    {
      kvs_explain_size (self, (guint64) 1 << kvs_get_bits (syndrome, 23, 22));
      explain_general_register (self, kvs_get_bits (syndrome, 20, 16));
    }
}

static void
explain_guest_fault (KvsExplanation *self, const KvsRawEvent *event)
{
  explain_abort (self, kvs_raw_event_get (event, "hsr"), kvs_raw_event_get (event, "ipa"),
                 kvs_raw_event_get (event, "hxfar"));
}

static void
explain_undecodable_access (KvsExplanation *self, const KvsRawEvent *event)
{
  explain_abort (self, kvs_raw_event_get (event, "esr"), kvs_raw_event_get (event, "ipa"),
                 kvs_raw_event_get (event, "far"));
  kvs_explain_text (self, _ ("Instruction"), _ ("not a plain load or store, as MMIO needs"));
}

static void
explain_register_trap (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 syndrome = kvs_raw_event_get (event, "hsr");
  const guint64 access = kvs_arm64_get_register_access (syndrome);
  g_autofree char *encoding = kvs_arm64_spell_register (access >> 1);
  const char *name = kvs_arm64_get_register_name (access >> 1);

  if (syndrome == KVS_ABSENT)
    return;
  kvs_explain_direction (self, !kvs_get_bit (access, 0));
  if (name)
    kvs_explain_printf (self, _ ("Register"), "%s (%s)", name, encoding);
  else
    kvs_explain_text (self, _ ("Register"), encoding);
  explain_general_register (self, kvs_get_bits (syndrome, 9, 5));
}

static void
explain_wait (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 is_wfe = kvs_raw_event_get (event, "is_wfe");

  if (is_wfe != KVS_ABSENT)
    kvs_explain_text (self, _ ("Instruction"), is_wfe ? "WFE" : "WFI");
}

static void
explain_call (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 x0 = kvs_raw_event_get (event, "r0");
  const guint32 function = x0;

  if (x0 != KVS_ABSENT)
    kvs_explain_labelled (self, _ ("Function"),
                          (KvsKey){ .value = function, .kind = KVS_KEY_HCALL }, function);
}

const KvsExplainer kvs_arm64_explainers[] = {
  { .event = "kvm_guest_fault", .explain = explain_guest_fault },
  { .event = "kvm_mmio_nisv", .explain = explain_undecodable_access },
  { .event = "kvm_handle_sys_reg", .explain = explain_register_trap },
  { .event = "kvm_wfx_arm64", .explain = explain_wait },
  { .event = "kvm_hvc_arm64", .explain = explain_call },
  { 0 },
};
