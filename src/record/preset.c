#include "record/preset.h"

#include "arch/arch.h"
#include "base/error.h"
#include "record/host.h"

#include <glib/gi18n.h>

/* The events that need a filter, or that no architecture has a probe for. */
static const KvsPresetEvent listed_events[] = {
  { .name = "sched:sched_switch", .is_host_wide = TRUE },
  { .name = "sched:sched_wakeup", .is_host_wide = TRUE },
  { .name = "sched:sched_waking", .is_host_wide = TRUE },
  { .name = "kvm:kvm_vcpu_wakeup" },
  { .name = "kvm:kvm_halt_poll_ns" },
  /* KVM logs every instruction that it emulates, and only the failures end an exit. */
  { .name = "kvm:kvm_emulate_insn", .filter = "failed != 0" },

  { .name = "irq:irq_handler_entry", .preset = KVS_PRESET_FULL },
  { .name = "irq:irq_handler_exit", .preset = KVS_PRESET_FULL },
  { .name = "irq:softirq_entry", .preset = KVS_PRESET_FULL },
  { .name = "irq:softirq_exit", .preset = KVS_PRESET_FULL },
};

static void
add_once (GArray *events, KvsPresetEvent event)
{
  for (guint i = 0; i < events->len; i++)
    if (g_str_equal (g_array_index (events, KvsPresetEvent, i).name, event.name))
      return;
  g_array_append_val (events, event);
}

static KvsPresetEvent
get_probe_event (const KvsProbe *probe)
{
  g_autofree char *name = g_strconcat (probe->system, ":", probe->event, NULL);
  const gboolean is_frequent = probe->role == KVS_ROLE_HANDLER_ENTRY ||
                               probe->role == KVS_ROLE_HANDLER_EXIT ||
                               kvs_role_is_interrupt (probe->role);

  return (KvsPresetEvent){ .name = g_intern_string (name),
                           .preset = is_frequent ? KVS_PRESET_FULL : KVS_PRESET_LEAN };
}

GArray *
kvs_preset_list_events (KvsPreset preset, const char *tracefs, GError **error)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (KvsPresetEvent));
  gboolean has_exits = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (listed_events); i++)
    if (listed_events[i].preset <= preset && kvs_tracefs_has_event (tracefs, listed_events[i].name))
      add_once (events, listed_events[i]);
  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (gsize i = 0; i < (*arch)->n_probes; i++)
      {
        const KvsProbe *probe = &(*arch)->probes[i];
        KvsPresetEvent event = get_probe_event (probe);

        if (event.preset > preset || !kvs_tracefs_has_event (tracefs, event.name))
          continue;
        has_exits |= probe->role == KVS_ROLE_EXIT;
        add_once (events, event);
      }
  if (!has_exits)
    {
      kvs_set_error (
          error, KVS_ERROR_FAILED,
          _ ("This kernel has no KVM events, so KVM is not loaded. Record on the host, not in a "
             "guest, and load KVM there: modprobe kvm_intel, kvm_amd or kvm_hv."));
      return NULL;
    }
  return g_steal_pointer (&events);
}
