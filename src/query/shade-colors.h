#pragma once

#include "query/shading.h"

/* The colours of the shades on white, as 0xRRGGBB, for the window and for exported pages alike. */

/* These are Okabe and Ito's, with a violet in place of black. */
#define KVS_LIGHT_REASONS 0xd55e00, 0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0x6a3d9a
#define KVS_LIGHT_SHADES                                                                           \
  KVS_LIGHT_REASONS, [KVS_SHADE_OTHER] = 0x77767b, [KVS_SHADE_MUTED] = 0xc9c9cd,                   \
                     [KVS_SHADE_IDLE] = 0xf0f0f2, [KVS_SHADE_POLL] = 0xcfd9f2,                     \
                     [KVS_SHADE_RESUME] = 0xf7df7c, [KVS_SHADE_GUEST] = 0xcfe3d4,                  \
                     [KVS_SHADE_LOST] = 0xf3c6c6
