#pragma once

#include "input/text/block.h"

/* What a line means can depend on all the lines before it, so blocks are taken one at a time and in
 * order, but on any thread. This sets @block's n_flags to the number to parse later blocks with. */
typedef gboolean (*KvsTextBlockFunc) (KvsTextBlock *block, gpointer user_data, GError **error);

/* Gives the rest of @lines to @func, while other processors parse the blocks that follow. */
gboolean kvs_text_read_ahead (KvsLines *lines, const KvsTextEvents *events, KvsTextBlockFunc func,
                              gpointer user_data, GError **error);
