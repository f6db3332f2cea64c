#pragma once

#include "analyses/findings/findings.h"
#include "analyses/findings/signature.h"

#include <glib/gi18n.h>

/* A rule is an entry in one of the rules-*.c files. It names a gauge, which measures something on
 * one vCPU and puts it into words, and it gives that gauge its signatures and its limits. */
typedef struct _KvsRule KvsRule;

/* One rule on one vCPU. The gauge fills in what follows @vcpu. */
typedef struct
{
  KvsSurvey *survey;
  const KvsRule *rule;
  guint8 *verdicts; /* By class, for kvs_trial_matches (). The rule's trials share them. */
  KvsVcpu *vcpu;

  guint64 count;
  gboolean has_cost;
  guint64 cost;
  const KvsTally *top; /* The costliest of the exits that match. */
  guint64 n_writes;    /* How many of those exits write to a port or an address. */
  KvsIndexRange exits; /* For a gauge that looks at single exits: those that it found. */
  const char *remark;  /* A translated sentence that the rule's condition adds to the evidence. */
} KvsTrial;

typedef struct
{
  KvsSeverity (*measure) (KvsTrial *trial);
  /* Appends whole sentences to @evidence, and may narrow the finding's way to it. */
  void (*describe) (const KvsTrial *trial, GString *evidence, KvsFinding *finding);
  gboolean asks_condition; /* It measures several things, and asks the condition about each. */
  gboolean explains_exits; /* Once its rule fires, the exits that match count as explained. */
} KvsGauge;

/* Who held the CPU that a vCPU was waiting for. */
typedef enum
{
  KVS_RIVAL_VCPU,
  KVS_RIVAL_VMM,
  KVS_RIVAL_RECORDER,
  KVS_RIVAL_TASK,
  KVS_RIVAL_QUOTA,
  KVS_N_RIVALS,
} KvsRival;

struct _KvsRule
{
  KvsAdvice advice;
  const KvsGauge *gauge;
  KvsSignature signatures[KVS_MAX_SIGNATURES + 1];
  /* It runs once the gauge has found something, and gives the highest severity that is due. */
  KvsSeverity (*condition) (KvsTrial *trial);
  gboolean is_only_hint;
  KvsView view;

  /* These are for kvs_gauge_exits. A zero is no limit, or the usual one. */
  guint64 min_count;
  double min_rate; /* Per second. */
  double max_rate;
  gboolean is_always_noted; /* It is a hint however little it costs. */
  gboolean needs_vmm;       /* Only the exits that go to the VMM match. */

  KvsRival rival;         /* This is for kvs_gauge_waits. */
  guint max_interruption; /* For kvs_gauge_loop: how many other exits do not end a loop. */
};

/* The exits that match the signatures. */
extern const KvsGauge kvs_gauge_exits;
/* Those of them that last a scheduler's slice, in a trace without the scheduler's events. */
extern const KvsGauge kvs_gauge_slices;
/* The costliest exits on which no earlier rule has fired. */
extern const KvsGauge kvs_gauge_other_exits;
/* The longest exit, if it lasts long by any hardware's measure. */
extern const KvsGauge kvs_gauge_longest_exit;
/* The time that the vCPU waited for a CPU that the rule's rival held. */
extern const KvsGauge kvs_gauge_waits;
extern const KvsGauge kvs_gauge_migrations;
extern const KvsGauge kvs_gauge_polling;
/* The delays after halts that are a little too long for polling. */
extern const KvsGauge kvs_gauge_wakeups;
/* One exit that matches the signatures, again and again at one address. */
extern const KvsGauge kvs_gauge_loop;
/* A last exit that no entry follows, although the recording goes on. */
extern const KvsGauge kvs_gauge_unfinished_exit;
extern const KvsGauge kvs_gauge_fatal_exits;

/* Each list ends with a rule that has no id. */
extern const KvsRule kvs_failure_rules[], kvs_host_rules[], kvs_device_rules[],
    kvs_interrupt_rules[], kvs_memory_rules[], kvs_cpu_rules[], kvs_last_rules[];

/* Whether the class is that of an exit which matches the rule's signatures. */
gboolean kvs_trial_matches (const KvsTrial *trial, const KvsClass *class);
/* The severity of losing @time, by the limits that all rules share. A loss that is neither frequent
 * nor long is at most a hint. */
KvsSeverity kvs_trial_judge_loss (const KvsTrial *trial, double time, gboolean is_frequent);

#define KVS_HINT_SHARE 0.02
#define KVS_PROBLEM_SHARE 0.10
/* Fewer exits than this are an anecdote. */
#define KVS_MIN_COUNT 100
/* A scheduler's slice lasts at least this long on any hardware. */
#define KVS_SLICE_SECONDS 1e-3
#define KVS_MIN_SLICES 10
/* No guest and no host ticks faster than 1000 Hz, so a rate above this is not a tick's. */
#define KVS_ABOVE_ANY_TICK 1200.0

/* The usual places of remedies. */
#define KVS_IN_QEMU N_ ("QEMU")
#define KVS_IN_LIBVIRT N_ ("libvirt")
#define KVS_ON_HOST N_ ("On the host")
#define KVS_IN_GUEST N_ ("In a Linux guest")
#define KVS_IN_HOST_KERNEL N_ ("Host’s kernel parameters")
#define KVS_IN_GUEST_KERNEL N_ ("Linux guest’s kernel parameters")
#define KVS_IN_QEMU_FOR_WINDOWS N_ ("QEMU, for Windows")
#define KVS_IN_LIBVIRT_FOR_WINDOWS N_ ("libvirt, for Windows")
