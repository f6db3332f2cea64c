#include "analyses/findings/unchecked.h"

#include "analyses/findings/rule.h"
#include "analyses/findings/sampling.h"

#include <inttypes.h>

/* Exits that no rule can judge unless another event gives them their detail. */
static const struct
{
  KvsSignature exits;
  const char *event;
  const char *subject;
} blind_spots[] = {
  { .exits = { .reason = "MSR_(READ|WRITE)|msr", .detail = "" },
    .event = "kvm_msr",
    .subject = N_ ("Timers, IPIs and performance counters") },
  { .exits = { .reason = "EPT_MISCONFIG|APIC_ACCESS|npf|DABT_LOW", .detail = "" },
    .event = "kvm_mmio",
    .subject = N_ ("Devices in memory") },
  { .exits = { .reason = "IO_INSTRUCTION|io", .detail = "" },
    .event = "kvm_pio",
    .subject = N_ ("Devices on ports") },
  { .exits = { .reason = "VMCALL|hypercall", .detail = "" },
    .event = "kvm_hypercall",
    .subject = N_ ("Hypercalls") },
};

static const struct
{
  KvsPart part;
  const char *subject;
} needed_parts[] = {
  { .part = KVS_PART_PREEMPTED, .subject = N_ ("Overcommit, other host tasks and quotas") },
  { .part = KVS_PART_POLL, .subject = N_ ("Halt polling and wake-ups") },
  { .part = KVS_PART_VMM, .subject = N_ ("Emulated disks and networks, and virtio’s doorbells") },
};

static guint64
count_exits (const KvsSurvey *survey, const KvsSignature *signature)
{
  guint64 count = 0;

  for (guint i = 0; i < survey->vcpus->len; i++)
    {
      const GArray *tallies = g_array_index (survey->vcpus, KvsVcpu, i).tallies;

      for (guint k = 0; k < tallies->len; k++)
        {
          const KvsTally *tally = &g_array_index (tallies, KvsTally, k);

          if (!signature ||
              (!tally->class->detail && kvs_signature_matches (signature, survey, tally->class)))
            count += tally->count;
        }
    }
  return count;
}

static void
add_blind_spots (const KvsSurvey *survey, GPtrArray *sentences)
{
  for (gsize i = 0; i < G_N_ELEMENTS (blind_spots); i++)
    {
      const guint64 count = kvs_survey_has_event (survey, blind_spots[i].event)
                                ? 0
                                : count_exits (survey, &blind_spots[i].exits);

      if (count >= KVS_MIN_COUNT)
        g_ptr_array_add (sentences,
                         g_strdup_printf (_ ("%s: %'" PRIu64 " exits do not say what they are for. "
                                             "Record %s as well."),
                                          _ (blind_spots[i].subject), count, blind_spots[i].event));
    }
}

static void
add_missing_parts (const KvsSurvey *survey, GPtrArray *sentences)
{
  for (gsize i = 0; i < G_N_ELEMENTS (needed_parts); i++)
    {
      const KvsPart part = needed_parts[i].part;
      g_autofree char *command = kvs_trace_make_record_command (survey->trace, part, part + 1);

      if (command)
        g_ptr_array_add (sentences, g_strdup_printf (_ ("%s. Record with these as well: %s"),
                                                     _ (needed_parts[i].subject), command));
    }
}

GPtrArray *
kvs_survey_list_unchecked (const KvsSurvey *survey)
{
  GPtrArray *sentences = g_ptr_array_new_with_free_func (g_free);
  const gboolean has_times = kvs_trace_get_recording (survey->trace)->time_resolution > 0;

  if (count_exits (survey, NULL) < KVS_MIN_COUNT)
    g_ptr_array_add (
        sentences, g_strdup_printf (_ ("What exits cost: a pattern takes at least %d that are not "
                                       "idle, and there are fewer."),
                                    KVS_MIN_COUNT));
  if (!has_times)
    g_ptr_array_add (sentences, g_strdup (_ ("Costs and rates: the lines have no timestamps.")));
  else if (!survey->info->has_entries)
    g_ptr_array_add (sentences, g_strdup (_ ("Costs: exits are counted and not timed. Record every "
                                             "exit, and every entry too.")));
  if (has_times && survey->second == 0)
    g_ptr_array_add (sentences, g_strdup (_ ("Rates and long waits: the clock counts ticks. Give "
                                             "its frequency with --tsc-khz.")));
  add_missing_parts (survey, sentences);
  add_blind_spots (survey, sentences);
  if (survey->unread_events)
    g_ptr_array_add (sentences,
                     g_strdup_printf (_ ("The causes of faults and loops: their events were not "
                                         "read. %s"),
                                      survey->unread_events));
  return sentences;
}
