#pragma once

#include "analyses/findings/rule.h"

/* The conditions that tell a stuck vCPU from a busy one, for kvs_gauge_loop. */

/* The faults are all on one page. */
KvsSeverity kvs_loop_faults_on_one_page (KvsTrial *trial);
/* Each entry goes back to the instruction that caused the exit. */
KvsSeverity kvs_loop_retries_instruction (KvsTrial *trial);
/* The loop has lasted for longer than any device or lock should take. */
KvsSeverity kvs_loop_waits_too_long (KvsTrial *trial);
/* The host's interrupts find the guest at an instruction at which it is not idle. */
KvsSeverity kvs_loop_spins_in_place (KvsTrial *trial);
