#include "model/kind.h"

#include <glib/gi18n.h>

#define ACCESS_FLAGS (KVS_KIND_IS_REPORT | KVS_KIND_LISTS_EXITS)

const KvsKind kvs_builtin_kinds[KVS_N_BUILTIN_KINDS] = {
  [KVS_KIND_EXITS] = { .name = "vmexit",
                       .title = N_ ("Exits"),
                       .flags = KVS_KIND_IS_REPORT | KVS_KIND_IS_LANE | KVS_KIND_HAS_PCS |
                                KVS_KIND_HAS_UNPAIRED,
                       .usual_grouping = KVS_BY_REASON },
  [KVS_KIND_MMIO] = { .name = "mmio",
                      .title = N_ ("MMIO"),
                      .flags = ACCESS_FLAGS,
                      .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_IOPORT] = { .name = "ioport",
                        .title = N_ ("I/O Ports"),
                        .flags = ACCESS_FLAGS,
                        .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_MSR] = { .name = "msr",
                     .title = N_ ("MSRs"),
                     .flags = ACCESS_FLAGS,
                     .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_HCALL] = { .name = "hcall",
                       .title = N_ ("Hypercalls"),
                       .flags = ACCESS_FLAGS,
                       .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_RESUME] = { .name = "resume",
                        .title = N_ ("Wake-ups"),
                        .flags = KVS_KIND_IS_REPORT | KVS_KIND_SURVIVES_NO_IDLE,
                        .usual_grouping = KVS_BY_REASON },
  [KVS_KIND_INTERRUPTS] = { .name = "interrupt",
                            .title = N_ ("Interrupts"),
                            .flags = KVS_KIND_IS_REPORT | KVS_KIND_OVERLAPS |
                                     KVS_KIND_HAS_UNPAIRED | KVS_KIND_HAS_SENDERS,
                            .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_MERGED] = { .name = "merged" },
  [KVS_KIND_TIMERS] = { .name = "timers",
                        .flags = KVS_KIND_OVERLAPS | KVS_KIND_HAS_UNPAIRED | KVS_KIND_COUNTS_CYCLES,
                        .usual_grouping = KVS_BY_VCPU },
  [KVS_KIND_HANDLERS] = { .name = "irq",
                          .title = N_ ("Host Handlers"),
                          .flags = KVS_KIND_IS_REPORT,
                          .usual_grouping = KVS_BY_HANDLER },
  [KVS_KIND_PARTS] = { .name = "parts" },
  [KVS_KIND_SLEEP] = { .name = "sleep" },
  [KVS_KIND_THROTTLED] = { .name = "throttled" },
  [KVS_KIND_MIGRATIONS] = { .name = "migrations" },
  [KVS_KIND_TASKS] = { .name = "tasks",
                       .title = N_ ("Host CPUs"),
                       .flags = KVS_KIND_IS_LANE,
                       .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_GUEST_TASKS] = { .name = "guest-task",
                             .title = N_ ("Guest Tasks"),
                             .flags = KVS_KIND_IS_LANE | KVS_KIND_NEEDS_GUEST,
                             .usual_grouping = KVS_BY_DETAIL },
  [KVS_KIND_GUEST_HANDLERS] = { .name = "guest-irq",
                                .title = N_ ("Guest Handlers"),
                                .flags =
                                    KVS_KIND_IS_REPORT | KVS_KIND_IS_LANE | KVS_KIND_NEEDS_GUEST,
                                .usual_grouping = KVS_BY_HANDLER },
  [KVS_KIND_HANDLED] = { .name = "handled",
                         .title = N_ ("Interrupts to Handlers"),
                         .flags = KVS_KIND_IS_REPORT | KVS_KIND_OVERLAPS | KVS_KIND_HAS_SENDERS |
                                  KVS_KIND_NEEDS_GUEST,
                         .usual_grouping = KVS_BY_DETAIL },
};

const char *
kvs_kind_get_title (const KvsKind *kind)
{
  return kind->title ? _ (kind->title) : kind->name;
}
