/* Elements come back as they were last set, from memory and from the temporary file. */

#include "base/memory.h"
#include "base/spill-array.h"

#define N_ELEMENTS (100 * KVS_PAGE_ELEMENTS + 7)
#define CHANGED_EVERY 1001

static guint64
get_expected (guint64 index)
{
  return index % CHANGED_EVERY == 0 ? ~index : index;
}

static void
check_elements (KvsSpillArray *array, guint64 length,
                void (*finish_page) (KvsSpillArray *array, guint index))
{
  guint64 index = 0;

  for (guint page = 0, count; page < kvs_spill_array_count_pages (array); page++)
    {
      const guint64 *elements = kvs_spill_array_open_page (array, page, &count);

      for (guint i = 0; i < count; i++)
        g_assert_cmphex (elements[i], ==, get_expected (index++));
      finish_page (array, page);
    }
  g_assert_cmpuint (index, ==, length);
}

static void
grow (KvsSpillArray *array, guint64 length)
{
  const guint64 first = array->length;

  for (guint64 i = first; i < length; i++)
    *(guint64 *) kvs_spill_array_add (array) = i;
  for (guint64 i = first; i < length; i++)
    if (get_expected (i) != i)
      kvs_spill_array_set (array, i, &(guint64){ get_expected (i) });
}

static void
test_round_trip (gconstpointer is_limited)
{
  static const guint64 lengths[] = { 0, 1, 17, KVS_PAGE_ELEMENTS, N_ELEMENTS / 2, N_ELEMENTS };
  g_autoptr (KvsSpillArray) array = kvs_spill_array_new (sizeof (guint64));

  kvs_set_memory_limit (is_limited ? 1 << 20 : G_MAXUINT64);
  for (guint i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      grow (array, lengths[i]);
      check_elements (array, lengths[i], kvs_spill_array_close_page);
    }
  check_elements (array, N_ELEMENTS, kvs_spill_array_drop_page);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/spill-array/round-trip", NULL, test_round_trip);
  g_test_add_data_func ("/spill-array/spilled", GINT_TO_POINTER (TRUE), test_round_trip);
  return g_test_run ();
}
