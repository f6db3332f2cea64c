#pragma once

#include "input/recording.h"

/* The option in which `kvmscope-cli record` says which VM each thread belongs to. Its format is in
 * docs/recording.md, and every later release must read what an earlier one wrote. */
#define KVS_OPTION_VM_MAP 0x4b56

/* What cannot be read becomes a note. */
void kvs_vm_map_parse (KvsRecording *recording, const guint8 *data, gsize size);
/* The named processes of @recording, and the threads whose process is known. */
GBytes *kvs_vm_map_format (const KvsRecording *recording);
