#pragma once

#include "arch/explanation.h"

/* What the files of the POWER descriptor share. */

/* ppc-hcalls.c */
extern const KvsCode kvs_ppc_hcalls[];

/* ppc-explain.c */
extern const KvsExplainer kvs_ppc_explainers[];
