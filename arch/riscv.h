#pragma once

#include "arch/explanation.h"

/* What the files of the RISC-V descriptor share. */

/* Values of scause. */
#define CAUSE_ILLEGAL_INSTRUCTION 2
#define CAUSE_FETCH_FAULT 20
#define CAUSE_LOAD_FAULT 21
#define CAUSE_VIRTUAL_INSTRUCTION 22
#define CAUSE_STORE_FAULT 23

/* riscv-explain.c */
extern const KvsExplainer kvs_riscv_explainers[];
