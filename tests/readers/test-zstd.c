/* The decoder of trace-cmd's chunks, held against libzstd. */

#include "base/compiler.h"
#include "input/zstd/chunk.h"

#include <string.h>
#include <zstd.h>

#define CHUNK_SIZE 40960
#define TRACE_CMD_LEVEL 3
#define GUARD 0xa5

typedef struct
{
  guint n_letters;
  guint most_literals;
  guint most_offset;
  guint most_length;
} Shape;

static const Shape like_events = { 64, 6, 4000, 60 };

static guint8 *
make_data (GRand *random, const Shape *shape, gsize size)
{
  guint8 *data = g_malloc (size);

  for (gsize done = 0; done < size;)
    {
      gsize n_literals = g_rand_int (random) % (shape->most_literals + 1) + (done == 0);
      gsize length = g_rand_int (random) % shape->most_length, offset;

      for (; n_literals > 0 && done < size; n_literals--)
        data[done++] = g_rand_int (random) % shape->n_letters;
      offset = 1 + g_rand_int (random) % MIN (done, shape->most_offset);
      for (; length > 0 && done < size; length--, done++)
        data[done] = data[done - offset];
    }
  return data;
}

static GBytes *
pack (const guint8 *data, gsize size, int level, gboolean states_size)
{
  ZSTD_CCtx *context = ZSTD_createCCtx ();
  guint8 *packed = g_malloc (ZSTD_compressBound (size));
  gsize packed_size;

  ZSTD_CCtx_setParameter (context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter (context, ZSTD_c_contentSizeFlag, states_size);
  packed_size = ZSTD_compress2 (context, packed, ZSTD_compressBound (size), data, size);
  g_assert_false (ZSTD_isError (packed_size));
  ZSTD_freeCCtx (context);
  return g_bytes_new_take (g_realloc (packed, packed_size), packed_size);
}

/* Returns whether the quick way took it. */
static gboolean
check_round_trip (KvsZstd *zstd, const guint8 *data, gsize size, int level, gboolean states_size)
{
  g_autoptr (GBytes) bytes = pack (data, size, level, states_size);
  g_autofree guint8 *out = g_malloc0 (size + 1 + KVS_ZSTD_SLACK);
  gsize packed_size;
  const guint8 *packed = g_bytes_get_data (bytes, &packed_size);

  g_assert_false (kvs_zstd_unpack (zstd, packed, packed_size, out, size + 1));
  g_assert_false (kvs_zstd_unpack (zstd, packed, packed_size, out, size - 1));
  g_assert_false (kvs_zstd_unpack (zstd, packed, packed_size - 1, out, size));
  memset (out, GUARD, size + 1 + KVS_ZSTD_SLACK);
  g_assert_true (kvs_zstd_unpack (zstd, packed, packed_size, out, size));
  g_assert_cmpmem (out, size, data, size);
  g_assert_cmpuint (out[size + KVS_ZSTD_SLACK], ==, GUARD);
  return kvs_zstd_unpack_quickly (zstd, packed, packed_size, out, size);
}

static void
test_takes_usual_chunks (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (KvsZstd) zstd = kvs_zstd_new ();

  for (guint i = 0; i < 20; i++)
    {
      g_autofree guint8 *data = make_data (random, &like_events, CHUNK_SIZE);

      g_assert_cmpint (check_round_trip (zstd, data, CHUNK_SIZE, TRACE_CMD_LEVEL, i % 2), ==,
                       KVS_RUNS_WIDE_CODE);
    }
}

static void
test_every_shape (void)
{
  static const int levels[] = { -5, 1, TRACE_CMD_LEVEL, 6, 16 };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (KvsZstd) zstd = kvs_zstd_new ();

  for (guint i = 0; i < 1500; i++)
    {
      Shape shape = { 1U << g_rand_int (random) % 9, 1U << g_rand_int (random) % 12,
                      1U << g_rand_int (random) % 17, 2U << g_rand_int (random) % 15 };
      gsize size = 1 + g_rand_int (random) % (70000 >> g_rand_int (random) % 8);
      g_autofree guint8 *data = make_data (random, &shape, size);

      check_round_trip (zstd, data, size, levels[i % G_N_ELEMENTS (levels)], i % 2);
    }
}

static void
test_damage_gets_the_same_verdict (void)
{
  const gsize size = 3000;
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (KvsZstd) zstd = kvs_zstd_new ();
  g_autofree guint8 *data = make_data (random, &like_events, size);
  g_autofree guint8 *out = g_malloc (size + KVS_ZSTD_SLACK);
  gsize packed_size;
  g_autofree guint8 *packed =
      g_bytes_unref_to_data (pack (data, size, TRACE_CMD_LEVEL, TRUE), &packed_size);

  for (gsize bit = 0; bit < packed_size * 8; bit++)
    {
      gboolean is_sound;

      packed[bit / 8] ^= 1 << bit % 8;
      is_sound = ZSTD_decompress (data, size, packed, packed_size) == size;
      g_assert_cmpint (kvs_zstd_unpack (zstd, packed, packed_size, out, size), ==, is_sound);
      if (is_sound)
        g_assert_cmpmem (out, size, data, size);
      packed[bit / 8] ^= 1 << bit % 8;
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/zstd/takes-usual-chunks", test_takes_usual_chunks);
  g_test_add_func ("/zstd/every-shape", test_every_shape);
  g_test_add_func ("/zstd/damage-gets-the-same-verdict", test_damage_gets_the_same_verdict);
  return g_test_run ();
}
