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

void kvs_fuzz_add_dat_seeds (GPtrArray *seeds);
void kvs_fuzz_add_perf_seeds (GPtrArray *seeds);
void kvs_fuzz_add_text_seeds (GPtrArray *seeds);
void kvs_fuzz_add_names_seeds (GPtrArray *seeds);
