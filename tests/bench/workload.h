#pragma once

#include "support/synth.h"

#include <stdio.h>

typedef struct
{
  guint64 n_events;
  guint n_cpus, n_vcpus;
  gboolean exits_only;
  gboolean has_fewer_interrupts; /* One for three exits, as in a recorded test of IPIs. */
  gboolean is_idle;   /* As on real hardware: 99% idle, with exits of 300 ns and rare spikes. */
  guint n_tasks;      /* If not 0, so many other tasks take turns whenever a vCPU leaves its CPU. */
  guint n_mmio_pages; /* If not 0, every exit writes to one of so many pages. */
  guint n_addresses;  /* If not 0, the guests exit from so many addresses. */
} KvsWorkload;

/* A host that runs VMs. Prepare it before opening any file. */
typedef struct KvsHost KvsHost;
KvsHost *kvs_host_new (KvsSynth *s, const KvsWorkload *workload);
void kvs_host_run (KvsHost *host);
void kvs_host_print_reports (KvsHost *host, FILE *out);
void kvs_host_print_vcpus (const KvsHost *host, FILE *out);
void kvs_host_print_size (const KvsHost *host, FILE *out);
void kvs_host_free (KvsHost *host);

/* Threads that share cache lines. Prints the contended ones. */
void kvs_sample_memory (KvsSynth *s, const KvsWorkload *workload, FILE *answers);

/* Exact statistics of durations, in little memory. */
typedef struct
{
  guint64 count, unpaired, total;
  guint64 *short_counts; /* by duration */
  GArray *long_ones;
} KvsTally;

#define KVS_TALLY_HEADER "event,name,samples,unpaired,total_ns,min_ns,max_ns,p50_ns,p99_ns\n"

void kvs_tally_add (KvsTally *tally, guint64 duration);
/* Also frees its memory. */
void kvs_tally_print (KvsTally *tally, const char *event, const char *name, FILE *out);

/* SplitMix64: GRand is too slow for a hundred million events. */
static inline guint64
kvs_random (guint64 *state)
{
  guint64 z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static inline guint
kvs_random_below (guint64 *state, guint limit)
{
  return (kvs_random (state) >> 32) * limit >> 32;
}
