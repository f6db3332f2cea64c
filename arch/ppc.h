#pragma once

#include "arch/descriptor.h"

extern const KvsCode kvs_ppc_hcalls[];
