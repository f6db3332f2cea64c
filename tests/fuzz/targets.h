#pragma once

#include <glib.h>

/* One parser, and what a user would do with its result. */
typedef struct
{
  const char *name;
  /* Aborts where the product misbehaves. Returns whether the input was accepted. */
  gboolean (*run) (GBytes *input);
  /* Adds small valid inputs, as GBytes. */
  void (*add_seeds) (GPtrArray *seeds);
} KvsFuzzTarget;

/* Ends with a NULL name. */
extern const KvsFuzzTarget kvs_fuzz_targets[];

GPtrArray *kvs_fuzz_get_seeds (const KvsFuzzTarget *target);

/* These open and scan @input, and return whether it was accepted. */
gboolean kvs_fuzz_read_binary (GBytes *input);
gboolean kvs_fuzz_read_text (GBytes *input);

void kvs_fuzz_add_dat_seeds (GPtrArray *seeds);
void kvs_fuzz_add_perf_seeds (GPtrArray *seeds);
void kvs_fuzz_add_text_seeds (GPtrArray *seeds);
/* Those of all three formats, and compressed ones. */
void kvs_fuzz_add_trace_seeds (GPtrArray *seeds);
void kvs_fuzz_add_names_seeds (GPtrArray *seeds);
