#pragma once

#include "analyses/findings/rule.h"

/* Why a vCPU faults on its memory. Of these conditions, exactly one holds for each vCPU. */

KvsSeverity kvs_faults_are_first_touches (KvsTrial *trial);
KvsSeverity kvs_faults_follow_balancing (KvsTrial *trial);
KvsSeverity kvs_faults_follow_reclaim (KvsTrial *trial);
KvsSeverity kvs_faults_log_writes (KvsTrial *trial);
KvsSeverity kvs_faults_split_huge_pages (KvsTrial *trial);
