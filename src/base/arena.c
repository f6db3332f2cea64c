#include "base/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#define SLAB_SIZE ((gsize) 16 << 20)
/* A small trace should not pay for clearing huge pages that it never fills. */
#define SMALL_START ((gsize) 256 << 10)
#define ALIGNMENT 64
/* Releasing fewer pages than this is not worth a system call. */
#define MIN_RELEASED_PAGES 4

/* Lets the sanitizer see where a block ends. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define RED_ZONE 64
#else
#define RED_ZONE 0
#define ASAN_POISON_MEMORY_REGION(memory, size)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size)
#endif

typedef struct
{
  char *memory;
  gsize size;
} Mapping;

struct _KvsArena
{
  GMutex lock;
  GArray *mappings;
  Mapping rest; /* The unused end of the latest slab. */
};

KvsArena *
kvs_arena_new (void)
{
  KvsArena *arena = g_new0 (KvsArena, 1);

  g_mutex_init (&arena->lock);
  arena->mappings = g_array_new (FALSE, FALSE, sizeof (Mapping));
  return arena;
}

void
kvs_arena_free (KvsArena *arena)
{
  for (guint i = 0; i < arena->mappings->len; i++)
    {
      const Mapping *mapping = &g_array_index (arena->mappings, Mapping, i);

      ASAN_UNPOISON_MEMORY_REGION (mapping->memory, mapping->size);
      munmap (mapping->memory, mapping->size);
    }
  g_array_unref (arena->mappings);
  g_mutex_clear (&arena->lock);
  g_free (arena);
}

/* What follows the first @small_start bytes is aligned for a huge page. */
static char *
map (KvsArena *arena, gsize size, gsize small_start)
{
  Mapping mapping = { .size = size + KVS_HUGE_PAGE_SIZE };

  mapping.memory =
      mmap (NULL, mapping.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping.memory == MAP_FAILED)
    return NULL;
  g_array_append_val (arena->mappings, mapping);
  return mapping.memory + -((guintptr) mapping.memory + small_start) % KVS_HUGE_PAGE_SIZE;
}

static gboolean
add_slab (KvsArena *arena, gsize small_start)
{
  char *slab = map (arena, small_start + SLAB_SIZE, small_start);

  if (slab)
    arena->rest = (Mapping){ .memory = slab, .size = small_start + SLAB_SIZE };
  return slab != NULL;
}

gpointer
kvs_arena_take (KvsArena *arena, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&arena->lock);
  gsize padded_size = (MAX (size, 1) + RED_ZONE + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  gsize lead = size == KVS_HUGE_PAGE_SIZE ? -(guintptr) arena->rest.memory % KVS_HUGE_PAGE_SIZE : 0;
  char *block;

  if (padded_size > SLAB_SIZE / 2)
    return map (arena, padded_size, 0);
  if (lead + padded_size > arena->rest.size)
    {
      if (!add_slab (arena, arena->rest.memory || size > SMALL_START ? 0 : SMALL_START))
        return NULL;
      lead = 0;
    }
  block = arena->rest.memory + lead;
  arena->rest =
      (Mapping){ .memory = block + padded_size, .size = arena->rest.size - lead - padded_size };
  ASAN_POISON_MEMORY_REGION (block + size, padded_size - size);
  return block;
}

void
kvs_arena_release (gpointer memory, gsize size)
{
  const gsize page_size = sysconf (_SC_PAGESIZE);
  gsize lead = -(guintptr) memory % page_size;

  if (size >= lead + MIN_RELEASED_PAGES * page_size)
    madvise ((char *) memory + lead, (size - lead) / page_size * page_size, MADV_DONTNEED);
}
