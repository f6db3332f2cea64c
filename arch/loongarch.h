#pragma once

#include "arch/explanation.h"

/* What the files of the LoongArch descriptor share. */

/* The value is the number of a control register, doubled, plus 1 for a write. */
#define DETAIL_CSR KVS_FIRST_OWN_DETAIL

/* @fields holds an instruction. Returns KVS_ROLE_NONE unless it accesses a control register. */
KvsRole kvs_loongarch_classify_csr (const guint64 *fields, KvsKey *key);

/* loongarch-explain.c */
extern const KvsExplainer kvs_loongarch_explainers[];
