#pragma once

#include <glib.h>

#define KVS_HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Large blocks that are all freed together. They are laid out for huge pages, but do not ask for
 * them: in a VM that hands free memory back to its host, those are slower to fill. Thread-safe. */
typedef struct _KvsArena KvsArena;

KvsArena *kvs_arena_new (void);
void kvs_arena_free (KvsArena *arena);

/* Zeroed, and aligned for any number. A block of KVS_HUGE_PAGE_SIZE can be one such page. NULL when
 * memory runs out. */
gpointer kvs_arena_take (KvsArena *arena, gsize size);
/* Returns the pages of a block, or of part of one, to the system. It must not be used again. */
void kvs_arena_release (gpointer memory, gsize size);
