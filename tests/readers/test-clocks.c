/* trace.dat's clocks and time options, in both readers. */
#include "common.h"

#define TIMES "start_ns,duration_ns"

/* Two exits, at 2 s and 6 s, of 1,000 and 4,000 units. */
static const char *
save (const KvsSynthDat *settings, gboolean big_endian)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .big_endian = big_endian });
  kvs_synth_span (s, 2000000000, 0, A, KVS_VMX_CPUID, 1000);
  kvs_synth_span (s, 6000000000, 1, A, KVS_VMX_CPUID, 4000);
  return kvs_synth_save_dat (s, "trace.dat", settings);
}

static void
check (KvsSynthDat settings, const char *columns, const char *rows)
{
  for (settings.version = 6; settings.version <= 7; settings.version++)
    for (int big_endian = FALSE; big_endian <= TRUE; big_endian++)
      {
        const char *path = save (&settings, big_endian);
        expect_in (path, "exits", columns, rows);
        expect_in (path, "exits --reader libtracecmd", columns, rows);
      }
}

static void
test_nanosecond_clocks (void)
{
  static const char *const clocks[] = {
    "local", "global", "perf", "mono", "mono_raw", "boot", "tai"
  };
  for (gsize i = 0; i < G_N_ELEMENTS (clocks); i++)
    check ((KvsSynthDat){ .clock = clocks[i] }, TIMES, "2000000000,1000 6000000000,4000");
}

static void
test_counting_clocks (void)
{
  static const char *const clocks[] = { "x86-tsc", "ppc-tb", "counter" };
  for (gsize i = 0; i < G_N_ELEMENTS (clocks); i++)
    check ((KvsSynthDat){ .clock = clocks[i] }, "start_ticks,duration_ticks",
           "2000000000,1000 6000000000,4000");
}

static void
test_frequency_from_the_user (void)
{
  const char *path = save (&(KvsSynthDat){ .clock = "x86-tsc" }, FALSE);
  expect_in (path, "exits --tsc-khz 2500000", TIMES, "800000000,400 2400000000,1600");
  expect_in (path, "exits --tsc-khz 2500000 --reader libtracecmd", TIMES,
             "800000000,400 2400000000,1600");
  expect_in (path, "exits --tsc-khz 2500000 --from 2.4", TIMES, "2400000000,1600");
  expect_in (save (NULL, FALSE), "exits --tsc-khz 2500000", TIMES,
             "2000000000,1000 6000000000,4000");
}

static void
test_date (void)
{
  KvsSynthDat settings = { .date_us = 1700000000000000 };
  check (settings, TIMES, "1700000002000000000,1000 1700000006000000000,4000");
  expect_in (save (&settings, FALSE), "exits --from 1700000002.000000001", "duration_ns", "4000");
}

static void
test_offset (void)
{
  check ((KvsSynthDat){ .offset = 123 }, TIMES, "2000000123,1000 6000000123,4000");
  check ((KvsSynthDat){ .offset = -1500000000 }, TIMES, "500000000,1000 4500000000,4000");
  check ((KvsSynthDat){ .offset = 5, .date_us = 7 }, TIMES, "2000007005,1000 6000007005,4000");
}

/* Three eighths, with a product that needs more than 64 bits. */
static void
test_tsc2nsec (void)
{
  KvsSynthDat settings = { .clock = "x86-tsc", .tsc2nsec = { 3 << 29, 32 } };
  check (settings, TIMES, "750000000,375 2250000000,1500");

  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, G_GUINT64_CONSTANT (80000000000000000), 0, A, KVS_VMX_CPUID, 800);
  expect_in (kvs_synth_save_dat (s, "trace.dat", &settings), "exits", TIMES,
             "30000000000000000,300");
}

static void
test_time_shift (void)
{
  static const KvsSynthTimeShift shifts[] = { { 1000000000, 500 },
                                              { 5000000000, -3500 },
                                              { 9000000000, 500 } };
  KvsSynthDat settings = { .time_shifts = shifts, .n_time_shifts = 1 };
  check (settings, TIMES, "2000000500,1000 6000000500,4000");
  settings.n_time_shifts = 3;
  check (settings, TIMES, "2000000500,1000 5999996500,4000");
}

static void
test_interpolated_time_shift (void)
{
  static const KvsSynthTimeShift shifts[] = { { 1000000000, 0 },
                                              { 5000000000, 4000000 },
                                              { 9000000000, 12000000 } };
  check (
      (KvsSynthDat){ .time_shifts = shifts, .n_time_shifts = 3, .interpolate_time_shifts = TRUE },
      TIMES, "2001000000,1001 6006000000,4008");
}

/* Only the offset is interpolated. The scaling is that of the earlier sample. */
static void
test_scaled_time_shift (void)
{
  static const KvsSynthTimeShift shifts[] = {
    { .time = 1000000000, .offset = 7, .scaling = 2 },
    { .time = 5000000000, .offset = 7, .scaling = 12, .fraction_bits = 2 },
    { .time = 9000000000, .offset = 7, .scaling = 40 },
  };
  for (int interpolate = FALSE; interpolate <= TRUE; interpolate++)
    check ((KvsSynthDat){ .time_shifts = shifts,
                          .n_time_shifts = G_N_ELEMENTS (shifts),
                          .interpolate_time_shifts = interpolate },
           TIMES, "4000000007,2000 18000000007,12000");
}

/* The shift applies first, then the scale, then the offset. */
static void
test_all_options (void)
{
  static const KvsSynthTimeShift shift = { 1, 1000 };
  check ((KvsSynthDat){ .clock = "x86-tsc",
                        .offset = 7,
                        .tsc2nsec = { 1, 1 },
                        .time_shifts = &shift,
                        .n_time_shifts = 1 },
         TIMES, "1000000507,500 3000000507,2000");
}

static void
test_readers_agree_on_rounding (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  static const KvsSynthTimeShift shifts[] = { { 7000100000000, 1234 },
                                              { 7010000000007, -98765 },
                                              { 7015000000001, -5 },
                                              { 7020000000000, 777777 } };
  g_free (kvs_emit_traffic (s, TRUE));
  for (int interpolate = FALSE; interpolate <= TRUE; interpolate++)
    {
      KvsSynthDat settings = {
        .clock = "x86-tsc",
        .date_us = 99,
        .tsc2nsec = { 795364314, 31, 123456789 },
        .time_shifts = shifts,
        .n_time_shifts = G_N_ELEMENTS (shifts),
        .interpolate_time_shifts = interpolate,
      };
      g_assert_cmpuint (
          kvs_compare_readers (kvs_synth_save_dat (s, "trace.dat", &settings), "exits"), ==,
          KVS_TRAFFIC_EXITS);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/clocks/nanosecond-clocks", test_nanosecond_clocks);
  g_test_add_func ("/clocks/counting-clocks", test_counting_clocks);
  g_test_add_func ("/clocks/frequency-from-the-user", test_frequency_from_the_user);
  g_test_add_func ("/clocks/date", test_date);
  g_test_add_func ("/clocks/offset", test_offset);
  g_test_add_func ("/clocks/tsc2nsec", test_tsc2nsec);
  g_test_add_func ("/clocks/time-shift", test_time_shift);
  g_test_add_func ("/clocks/interpolated-time-shift", test_interpolated_time_shift);
  g_test_add_func ("/clocks/scaled-time-shift", test_scaled_time_shift);
  g_test_add_func ("/clocks/all-options", test_all_options);
  g_test_add_func ("/clocks/readers-agree-on-rounding", test_readers_agree_on_rounding);
  return g_test_run ();
}
