#include "ui/state/palette.h"

/* The reasons' colours are Okabe and Ito's, with a violet in place of black. */
#define LIGHT_REASONS 0xd55e00, 0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0x6a3d9a
#define DARK_REASONS 0xf07830, 0x3d95d6, 0xf0b429, 0x1fb88c, 0xdb8dba, 0x8fd3f7, 0xa683e0
#define LIGHT_PARTS                                                                                \
  {                                                                                                \
    0x1a5fb4, 0x62a0ea, 0xc01c28, 0x865e3c, 0xf5c211                                               \
  }
#define DARK_PARTS                                                                                 \
  {                                                                                                \
    0x3584e4, 0x99c1f1, 0xf66151, 0xb5835a, 0xf8e45c                                               \
  }

/* By high contrast, then by dark. The shades after the reasons are other, muted, idle, guest and
 * lost. */
static const KvsPalette palettes[2][2] = {
  {
      { 0xffffff,
        0x2e2e32,
        0x6b6b70,
        0xe4e4e6,
        0xf6f6f7,
        0x1c71d8,
        0x9c6e03,
        { LIGHT_REASONS, 0x77767b, 0xc9c9cd, 0xf0f0f2, 0xcfe3d4, 0xf3c6c6 },
        LIGHT_PARTS },
      { 0x1e1e1e,
        0xf2f2f2,
        0xa5a5a8,
        0x363638,
        0x282829,
        0x78aeed,
        0xf8e45c,
        { DARK_REASONS, 0xa9a8ae, 0x535357, 0x2b2b2e, 0x33493c, 0x64302f },
        DARK_PARTS },
  },
  {
      { 0xffffff,
        0x000000,
        0x303030,
        0x808080,
        0xececec,
        0x1a5fb4,
        0x6b4a00,
        { LIGHT_REASONS, 0x4d4d50, 0xb0b0b4, 0xe6e6e8, 0xb2d6bb, 0xeda5a5 },
        LIGHT_PARTS },
      { 0x101010,
        0xffffff,
        0xdddddd,
        0x8a8a8a,
        0x262626,
        0x99c1f1,
        0xf9f06b,
        { DARK_REASONS, 0xcfced4, 0x6a6a6e, 0x303034, 0x3a5f48, 0x853736 },
        DARK_PARTS },
  },
};

const KvsPalette *
kvs_palette_get (gboolean dark, gboolean high_contrast)
{
  return &palettes[!!high_contrast][!!dark];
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
