/* An interrupt's way into an x86 guest: what its events mean, and what its vectors are called. */

#include "arch/x86.h"

enum
{
  MODE_FIXED,
  MODE_LOWEST_PRIORITY,
  MODE_INIT = 5,
};

#define MODE_SHIFT 8

static const KvsCode delivery_modes[] = {
  { .value = MODE_FIXED, .name = "Fixed" },
  { .value = MODE_LOWEST_PRIORITY, .name = "LowPrio" },
  { .value = 2, .name = "SMI" },
  { .value = 3, .name = "Res3" },
  { .value = 4, .name = "NMI" },
  { .value = MODE_INIT, .name = "INIT" },
  { .value = 6, .name = "SIPI" },
  { .value = 7, .name = "ExtINT" },
  { 0 },
};

/* Where Linux guests put their own interrupts. A vector's name here is its sort. */
static const KvsCode guest_vectors[] = {
  { .value = 0xec, .name = "timer", .label = "timer" },
  { .value = 0xed, .name = "timer", .label = "Hyper-V timer" },
  { .value = 0xf0, .name = "IPI", .label = "posted interrupt for a nested guest" },
  { .value = 0xf1, .name = "IPI", .label = "posted interrupt's wake-up" },
  { .value = 0xf2, .name = "IPI", .label = "posted interrupt's notification" },
  { .value = 0xf3, .name = "hypervisor", .label = "hypervisor callback" },
  { .value = 0xf6, .name = "IPI", .label = "deferred work" },
  { .value = 0xf8, .name = "IPI", .label = "stop for a reboot" },
  { .value = 0xfb, .name = "IPI", .label = "function call" },
  { .value = 0xfc, .name = "IPI", .label = "function call to several CPUs" },
  { .value = 0xfd, .name = "IPI", .label = "reschedule" },
  { .value = 0xfe, .name = "local APIC", .label = "APIC error" },
  { .value = 0xff, .name = "local APIC", .label = "spurious interrupt" },
  { 0 },
};

gboolean
kvs_x86_resolve_delivery_mode (const char *name, guint64 values[2])
{
  if (!kvs_code_parse (delivery_modes, name, &values[0]))
    return FALSE;
  values[0] <<= MODE_SHIFT;
  return TRUE;
}

static guint
get_vector (guint64 field)
{
  return kvs_get_bits (field, 7, 0);
}

static guint
get_mode (guint64 field)
{
  return kvs_get_bits (field, MODE_SHIFT + 2, MODE_SHIFT);
}

KvsRole
kvs_x86_classify_accept (const guint64 *fields, KvsKey *key)
{
  const guint mode = get_mode (fields[2]);

  key->value = kvs_interrupt_pack (get_vector (fields[1]), fields[0]);
  if (mode == MODE_INIT)
    return KVS_ROLE_IRQ_RESET;
  return mode <= MODE_LOWEST_PRIORITY ? KVS_ROLE_IRQ_ACCEPT : KVS_ROLE_NONE;
}

KvsRole
kvs_x86_classify_posting (const guint64 *fields, KvsKey *key)
{
  return kvs_x86_classify_accept (fields, key) == KVS_ROLE_IRQ_ACCEPT ? KVS_ROLE_IRQ_POST
                                                                      : KVS_ROLE_NONE;
}

/* INT n is the guest's own, and a reinjection repeats a delivery that an exit interrupted. */
KvsRole
kvs_x86_classify_virq (const guint64 *fields, KvsKey *key)
{
  key->value = kvs_interrupt_pack (get_vector (fields[0]), 0);
  return fields[1] == TRUE || fields[2] == TRUE ? KVS_ROLE_NONE : KVS_ROLE_IRQ_INJECT;
}

KvsRole
kvs_x86_classify_ipi (const guint64 *fields, KvsKey *key)
{
  key->value = kvs_interrupt_pack (get_vector (fields[0]), KVS_ROUTE_IPI);
  return KVS_ROLE_IRQ_ROUTE;
}

KvsRole
kvs_x86_classify_msi (const guint64 *fields, KvsKey *key)
{
  key->value = kvs_interrupt_pack (get_vector (fields[0]), KVS_ROUTE_MSI);
  return KVS_ROLE_IRQ_ROUTE;
}

KvsRole
kvs_x86_classify_ioapic (const guint64 *fields, KvsKey *key)
{
  key->value =
      kvs_interrupt_pack (get_vector (fields[0]), KVS_ROUTE_FIRST_LINE + (guint8) fields[1]);
  return KVS_ROLE_IRQ_ROUTED;
}

KvsRole
kvs_x86_classify_timer (const guint64 *fields, KvsKey *key)
{
  key->value = kvs_timer_pack_delay ((gint64) fields[0]);
  return KVS_ROLE_TIMER_EXPIRY;
}

void
kvs_x86_describe_interrupt (KvsKey key, KvsDescription *description)
{
  const KvsCode *vector = kvs_code_find (guest_vectors, key.value);

  if (key.kind == KVS_KEY_IRQ_LINE)
    {
      description->name = g_strdup_printf ("IOAPIC pin %" PRIu64, key.value);
      return;
    }
  kvs_describe_as_number ("", key.value, description);
  if (!vector)
    return;
  description->label = g_strdup (vector->label);
  description->device = vector->name;
  description->is_timer = g_str_equal (vector->name, "timer");
}
