#pragma once

#include "arch/descriptor.h"

/* The name tables of x86.c. An exit reason's alias is its name in libtraceevent's kvm plugin. */
extern const KvsCode kvs_x86_vmx_reasons[];
extern const KvsCode kvs_x86_vmx_flags[];
extern const KvsCode kvs_x86_svm_reasons[];
/* What Linux called VMX's reasons before 2.6.38, where SVM has no such name. */
extern const KvsCode kvs_x86_early_vmx_reasons[];

void kvs_x86_describe_msr (guint64 msr, KvsDescription *description);
void kvs_x86_describe_port (guint64 port, KvsDescription *description);
void kvs_x86_describe_address (guint64 address, KvsDescription *description);
/* @prefix is "APIC" or "x2APIC", and @offset that of the register in the APIC's page. */
void kvs_x86_describe_apic (const char *prefix, guint offset, KvsDescription *description);
void kvs_x86_describe_cpuid (guint64 leaf, KvsDescription *description);
