/* Tells the causes of faults on guest memory apart, by a sample of the raw events. */

#include "analyses/findings/faults.h"

#include "analyses/findings/sampling.h"
#include "query/spans.h"

#include <glib/gi18n.h>

#define MAX_SAMPLED_SEGMENTS 128
#define PAGE_SIZE 4096
/* NUMA balancing unmaps whole ranges. Copy on write and ballooning unmap single pages. */
#define MIN_BALANCED_PAGES 512
#define RECLAIMERS "ksmd|kswapd[0-9]*"

/* An EPT violation's qualification has the access in bits 0-2, and the page's rights above them. */
#define EPT_FETCH 0x4
#define EPT_RIGHTS 0x38
/* AMD's nested page fault has the error code of a page fault. */
#define FAULT_PRESENT 0x1
#define FAULT_RESERVED 0x8
#define FAULT_FETCH 0x10
/* Both have this bit. */
#define ACCESS_WRITE 0x2
#define VMX_EPT_VIOLATION 48
#define SVM_NPF 0x400

typedef enum
{
  CAUSE_FIRST_TOUCH,
  CAUSE_BALANCING,
  CAUSE_RECLAIM,
  CAUSE_LOGGING,
  CAUSE_SPLITTING,
} Cause;

typedef struct
{
  Cause cause;
  const char *remark;
} Diagnosis;

/* What the sample shows of one vCPU. */
struct _KvsFaults
{
  guint64 n_faults; /* Those whose exit tells whether the page was mapped. */
  guint64 n_protected_writes;
  guint64 n_protected_fetches;
  guint64 n_addresses;
  guint64 n_next_pages; /* The addresses on the page after that of the one before. */
  guint64 last_page;
  guint64 n_async_faults;
  /* No event says whose pages were unmapped, so these two are the same for all vCPUs. */
  guint64 n_reclaimed_pages;
  guint64 n_balanced_pages;
};

typedef struct
{
  const KvsSurvey *survey;
  GHashTable *by_tid; /* KvsVcpu */
  guint64 n_reclaimed_pages;
  guint64 n_balanced_pages;
} Sample;

static const KvsVcpu *
find_vcpu (const Sample *sample, gint32 tid)
{
  return g_hash_table_lookup (sample->by_tid, GINT_TO_POINTER (MAX (tid, KVS_UNKNOWN)));
}

static void
sample_exit (KvsFaults *faults, const KvsSampledEvent *event)
{
  const guint64 reason = kvs_sampled_event_get (event, "exit_reason");
  const guint64 info = kvs_sampled_event_get (event, "info1");
  const gboolean is_intel = reason == VMX_EPT_VIOLATION;

  if (info == KVS_ABSENT || !(is_intel || (reason == SVM_NPF && !(info & FAULT_RESERVED))))
    return;
  faults->n_faults++;
  if (!(info & (is_intel ? EPT_RIGHTS : FAULT_PRESENT)))
    return;
  if (info & (is_intel ? EPT_FETCH : FAULT_FETCH))
    faults->n_protected_fetches++;
  else if (info & ACCESS_WRITE)
    faults->n_protected_writes++;
}

/* The host's tick starts a round of NUMA balancing in the thread that it interrupts. The VMM's own
 * calls unmap large ranges too, but not in such an exit. */
static gboolean
follows_host_tick (const Sample *sample, const KvsRecord *record)
{
  static const KvsSignature interrupts = { .reason = KVS_HOST_INTERRUPTS };
  const KvsVcpu *vcpu = find_vcpu (sample, record->tid);
  KvsSpanRef ref = { .owner = vcpu ? vcpu->owner : 0, .kind = KVS_KIND_EXITS };
  KvsSpanDetails exit;

  if (!vcpu || !kvs_track_find_span_at (vcpu->exits, record->time, &ref.index))
    return FALSE;
  kvs_trace_get_details (sample->survey->trace, ref, &exit);
  return exit.parts[KVS_PART_VMM] == 0 &&
         kvs_signature_matches (&interrupts, sample->survey, exit.class);
}

static void
sample_unmapping (Sample *sample, const KvsSampledEvent *event)
{
  const KvsTask *task =
      kvs_recording_get_task (kvs_trace_get_recording (sample->survey->trace), event->record->tid);
  const guint64 start = kvs_sampled_event_get (event, "start"),
                end = kvs_sampled_event_get (event, "end");
  const guint64 n_pages = end != KVS_ABSENT && start < end ? (end - start) / PAGE_SIZE : 1;

  if (task && kvs_name_matches (RECLAIMERS, sample->survey, task->name))
    sample->n_reclaimed_pages += n_pages;
  else if (n_pages >= MIN_BALANCED_PAGES && follows_host_tick (sample, event->record))
    sample->n_balanced_pages += n_pages;
}

static void
sample_event (const KvsSampledEvent *event, gpointer user_data)
{
  Sample *sample = user_data;
  const KvsVcpu *vcpu = event->format ? find_vcpu (sample, event->record->tid) : NULL;
  KvsFaults *faults = vcpu ? vcpu->faults : NULL;
  guint64 page;

  if (kvs_sampled_event_is (event, "kvm_unmap_hva_range"))
    sample_unmapping (sample, event);
  if (!faults)
    return;
  if (kvs_sampled_event_is (event, "kvm_exit"))
    sample_exit (faults, event);
  faults->n_async_faults += kvs_sampled_event_is (event, "kvm_try_async_get_page");

  /* On AMD, two events give each address. */
  page = kvs_sampled_event_get_fault_page (event);
  if (page == KVS_ABSENT || page == faults->last_page)
    return;
  faults->n_addresses++;
  faults->n_next_pages += page == faults->last_page + 1;
  faults->last_page = page;
}

/* One reading serves all the vCPUs. Returns what it shows of the trial's. */
static const KvsFaults *
take_sample (const KvsTrial *trial)
{
  static const char *const names[] = { KVS_FAULT_EVENTS, "kvm_unmap_hva_range",
                                       "kvm_try_async_get_page", NULL };
  KvsSurvey *survey = trial->survey;
  g_autoptr (GHashTable) by_tid = g_hash_table_new (NULL, NULL);
  Sample sample = { .survey = survey, .by_tid = by_tid };

  for (guint i = 0; i < survey->vcpus->len; i++)
    {
      KvsVcpu *vcpu = &g_array_index (survey->vcpus, KvsVcpu, i);
      const gint32 tid = kvs_trace_get_owner (survey->trace, vcpu->owner)->tid;

      vcpu->faults = g_new0 (KvsFaults, 1);
      g_hash_table_insert (by_tid, GINT_TO_POINTER (MAX (tid, KVS_UNKNOWN)), vcpu);
    }
  kvs_survey_read_events (survey,
                          (KvsRange){ .from = survey->query->from, .to = survey->query->to },
                          MAX_SAMPLED_SEGMENTS, names, sample_event, &sample);
  for (guint i = 0; i < survey->vcpus->len; i++)
    {
      KvsFaults *faults = g_array_index (survey->vcpus, KvsVcpu, i).faults;

      faults->n_reclaimed_pages = sample.n_reclaimed_pages;
      faults->n_balanced_pages = sample.n_balanced_pages;
    }
  return trial->vcpu->faults;
}

static gboolean
fills_dirty_log (const KvsTrial *trial)
{
  static const KvsSignature full_log = { .reason = "PML_FULL" };

  for (guint i = 0; i < trial->vcpu->tallies->len; i++)
    if (kvs_signature_matches (&full_log, trial->survey,
                               g_array_index (trial->vcpu->tallies, KvsTally, i).class))
      return TRUE;
  return FALSE;
}

static Diagnosis
diagnose (const KvsTrial *trial)
{
  const KvsFaults *faults = trial->vcpu->faults ? trial->vcpu->faults : take_sample (trial);
  const guint64 n_faults = MAX (MAX (faults->n_faults, faults->n_addresses), 1);

  if (2 * faults->n_reclaimed_pages >= n_faults)
    return (Diagnosis){ .cause = CAUSE_RECLAIM,
                        .remark = _ ("Meanwhile, ksmd or kswapd unmapped the guest’s pages.") };
  if (2 * faults->n_async_faults >= n_faults || 2 * trial->top->asleep > trial->top->time)
    return (Diagnosis){ .cause = CAUSE_RECLAIM,
                        .remark = _ ("The faults mostly wait for their page to be read in.") };
  if (2 * faults->n_protected_fetches >= n_faults)
    return (Diagnosis){ .cause = CAUSE_SPLITTING,
                        .remark = _ ("Most are instruction fetches from pages that are mapped.") };
  /* New memory that is read before it is written faults twice, the second time like this. */
  if (4 * faults->n_protected_writes >= 3 * n_faults)
    return (Diagnosis){ .cause = CAUSE_LOGGING,
                        .remark = _ ("Most are writes to pages that are mapped read-only.") };
  if (2 * faults->n_balanced_pages >= n_faults)
    return (Diagnosis){ .cause = CAUSE_BALANCING,
                        .remark = _ (
                            "Meanwhile, the host’s tick made vCPU threads unmap large ranges.") };
  if (fills_dirty_log (trial))
    return (Diagnosis){ .cause = CAUSE_LOGGING,
                        .remark = _ ("The CPU’s log of written pages fills up.") };
  return (Diagnosis){
    .cause = CAUSE_FIRST_TOUCH,
    .remark = 2 * faults->n_next_pages >= n_faults
                  ? _ ("Most are on the 4 KiB page that follows the one before.")
                  : NULL,
  };
}

static KvsSeverity
has_cause (KvsTrial *trial, Cause cause)
{
  const Diagnosis diagnosis = diagnose (trial);

  trial->remark = diagnosis.remark;
  return diagnosis.cause == cause ? KVS_SEVERITY_PROBLEM : KVS_SEVERITY_NONE;
}

KvsSeverity
kvs_faults_are_first_touches (KvsTrial *trial)
{
  return has_cause (trial, CAUSE_FIRST_TOUCH);
}

KvsSeverity
kvs_faults_follow_balancing (KvsTrial *trial)
{
  return has_cause (trial, CAUSE_BALANCING);
}

KvsSeverity
kvs_faults_follow_reclaim (KvsTrial *trial)
{
  return has_cause (trial, CAUSE_RECLAIM);
}

KvsSeverity
kvs_faults_log_writes (KvsTrial *trial)
{
  return has_cause (trial, CAUSE_LOGGING);
}

KvsSeverity
kvs_faults_split_huge_pages (KvsTrial *trial)
{
  return has_cause (trial, CAUSE_SPLITTING);
}
