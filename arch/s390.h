#pragma once

#include "arch/explanation.h"

/* What the files of the s390 descriptor share. */

#define INTERCEPT_WAIT 0x1c
#define INTERCEPT_VALIDITY 0x20

/* s390-codes.c */
extern const KvsCode kvs_s390_intercepts[];
extern const KvsCode kvs_s390_instructions[];
extern const KvsCode kvs_s390_diagnoses[];
extern const KvsCode kvs_s390_sigp_orders[];
extern const KvsCode kvs_s390_program_checks[];

/* s390-explain.c */
extern const KvsExplainer kvs_s390_explainers[];
