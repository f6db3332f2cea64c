#pragma once

#include "cli/top-view.h"

/* The terminal of “top”: it draws a view, and takes keys from the default main context. */
typedef struct _KvsTopScreen KvsTopScreen;

/* Takes over standard output, and reads keys from /dev/tty. It calls @quit when the user asks. */
KvsTopScreen *kvs_top_screen_new (const char *title, void (*quit) (gpointer user_data),
                                  gpointer user_data, GError **error);
/* Gives the terminal back as it was. */
void kvs_top_screen_free (KvsTopScreen *self);

/* Takes @view. While the screen is paused, it keeps showing the earlier one. */
void kvs_top_screen_show (KvsTopScreen *self, KvsTopView *view);
gboolean kvs_top_screen_is_paused (const KvsTopScreen *self);
/* Says that nothing more will come. */
void kvs_top_screen_show_end (KvsTopScreen *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTopScreen, kvs_top_screen_free)
