#include "ui/state/palette.h"

#include "query/shade-colors.h"

#define DARK_REASONS 0xf07830, 0x3d95d6, 0xf0b429, 0x1fb88c, 0xdb8dba, 0x8fd3f7, 0xa683e0
/* Tasks are paler than any reason, and none is green, which stands for a vCPU. */
#define LIGHT_TASKS 0xb8a9d9, 0xe3b58f, 0x9db8d9, 0xd9a3ae, 0xcfc48a, 0x93c5cf, 0xb5a398
#define DARK_TASKS 0x6f619c, 0x96693f, 0x4f6f99, 0x965a68, 0x827a3d, 0x427e8a, 0x7a685d
/* These are in the order of KvsPart. */
#define LIGHT_EXIT_PARTS 0x1a5fb4, 0x62a0ea, 0xc01c28, 0x865e3c, 0xf5c211
#define DARK_EXIT_PARTS 0x3584e4, 0x99c1f1, 0xf66151, 0xb5835a, 0xf8e45c

static const KvsPalette light = {
.background = 0xffffff,
.text = 0x2e2e32,
.dim_text = 0x6b6b70,
.line = 0xe4e4e6,
.heading = 0xf6f6f7,
.accent = 0x1c71d8,
.warning = 0x9c6e03,
.error = 0xc01c28,
.shades = { KVS_LIGHT_SHADES },
.parts = { LIGHT_EXIT_PARTS, [KVS_PART_POLL] = 0xcfd9f2, [KVS_PART_SLEEP] = 0xe0e0e4, [KVS_PART_RESUME] = 0xf7df7c, },
.tasks = { LIGHT_TASKS },
};

static const KvsPalette dark = {
.background = 0x1e1e1e,
.text = 0xf2f2f2,
.dim_text = 0xa5a5a8,
.line = 0x363638,
.heading = 0x282829,
.accent = 0x78aeed,
.warning = 0xf8e45c,
.error = 0xff7b63,
.shades = { DARK_REASONS,
[KVS_SHADE_OTHER] = 0xa9a8ae,
[KVS_SHADE_MUTED] = 0x535357,
[KVS_SHADE_IDLE] = 0x2b2b2e,
[KVS_SHADE_POLL] = 0x39436b,
[KVS_SHADE_RESUME] = 0x8f7a1e,
[KVS_SHADE_GUEST] = 0x33493c,
[KVS_SHADE_LOST] = 0x64302f,
},
.parts = { DARK_EXIT_PARTS, [KVS_PART_POLL] = 0x39436b, [KVS_PART_SLEEP] = 0x404044, [KVS_PART_RESUME] = 0x8f7a1e, },
.tasks = { DARK_TASKS },
};

static const KvsPalette light_high_contrast = {
.background = 0xffffff,
.text = 0x000000,
.dim_text = 0x303030,
.line = 0x808080,
.heading = 0xececec,
.accent = 0x1a5fb4,
.warning = 0x6b4a00,
.error = 0xa51d2d,
.shades = { KVS_LIGHT_REASONS,
[KVS_SHADE_OTHER] = 0x4d4d50,
[KVS_SHADE_MUTED] = 0xb0b0b4,
[KVS_SHADE_IDLE] = 0xe6e6e8,
[KVS_SHADE_POLL] = 0xb3c3ee,
[KVS_SHADE_RESUME] = 0xf2cf3d,
[KVS_SHADE_GUEST] = 0xb2d6bb,
[KVS_SHADE_LOST] = 0xeda5a5,
},
.parts = { LIGHT_EXIT_PARTS, [KVS_PART_POLL] = 0xb3c3ee, [KVS_PART_SLEEP] = 0xe0e0e4, [KVS_PART_RESUME] = 0xf2cf3d, },
.tasks = { LIGHT_TASKS },
};

static const KvsPalette dark_high_contrast = {
.background = 0x101010,
.text = 0xffffff,
.dim_text = 0xdddddd,
.line = 0x8a8a8a,
.heading = 0x262626,
.accent = 0x99c1f1,
.warning = 0xf9f06b,
.error = 0xff938c,
.shades = { DARK_REASONS,
[KVS_SHADE_OTHER] = 0xcfced4,
[KVS_SHADE_MUTED] = 0x6a6a6e,
[KVS_SHADE_IDLE] = 0x303034,
[KVS_SHADE_POLL] = 0x47558f,
[KVS_SHADE_RESUME] = 0xa88f1f,
[KVS_SHADE_GUEST] = 0x3a5f48,
[KVS_SHADE_LOST] = 0x853736,
},
.parts = { DARK_EXIT_PARTS, [KVS_PART_POLL] = 0x47558f, [KVS_PART_SLEEP] = 0x404044, [KVS_PART_RESUME] = 0xa88f1f, },
.tasks = { DARK_TASKS },
};

const KvsPalette *
kvs_palette_get (gboolean is_dark, gboolean has_high_contrast)
{
  if (has_high_contrast)
    return is_dark ? &dark_high_contrast : &light_high_contrast;
  return is_dark ? &dark : &light;
}

static double
channel (KvsColor color, guint shift)
{
  return (color >> shift & 0xff) / 255.0;
}

KvsColor
kvs_color_mix (KvsColor a, KvsColor b, double amount)
{
  KvsColor mixed = 0;

  for (guint shift = 0; shift < 24; shift += 8)
    mixed |= (KvsColor) (255 * (channel (a, shift) * (1 - amount) + channel (b, shift) * amount))
             << shift;
  return mixed;
}

KvsColor
kvs_color_for_text_on (KvsColor background)
{
  double luma = 0.299 * channel (background, 16) + 0.587 * channel (background, 8) +
                0.114 * channel (background, 0);

  return luma > 0.5 ? 0x000000 : 0xffffff;
}

void
kvs_set_source_color (cairo_t *cr, KvsColor color, double alpha)
{
  cairo_set_source_rgba (cr, channel (color, 16), channel (color, 8), channel (color, 0), alpha);
}
