/* Builds the state tables of a block's three coders: RFC 8878, 3.1.1.3.2 and 4.1.1. */

#include "input/zstd/zstd-private.h"

#define MAX_CODES 53
#define MIN_LOG 5
#define N_REPEATS 3
/* In a distribution: the code is rarer than one state, but gets one. */
#define RARE (-1)

enum
{
  MODE_PREDEFINED,
  MODE_ONE_CODE,
  MODE_DESCRIBED,
};

/* How many of 1 << log states each code has. */
typedef struct
{
  guint log;
  guint n_codes;
  gint16 shares[MAX_CODES];
} Distribution;

/* Each code stands for the next 1 << bits values. */
typedef struct
{
  guint max_log;
  guint n_codes;
  guint first_value;
  guint8 bits[MAX_CODES];
  Distribution predefined;
} Alphabet;

/* clang-format off */
static const Alphabet alphabets[KVS_ZSTD_N_CODERS] = {
  [KVS_ZSTD_LITERAL_LENGTH] = {
    9, 36, 0,
    { [16] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 },
    { 6, 36, { 4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2,
               1, 1, 1, 1, 1, RARE, RARE, RARE, RARE } },
  },
  [KVS_ZSTD_OFFSET] = {
    8, 32, 1,
    { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
      25, 26, 27, 28, 29, 30, 31 },
    { 5, 29, { 1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
               RARE, RARE, RARE, RARE, RARE } },
  },
  [KVS_ZSTD_MATCH_LENGTH] = {
    9, 53, 3,
    { [32] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16 },
    { 6, 53, { 1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
               1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
               RARE, RARE, RARE, RARE, RARE, RARE, RARE } },
  },
};
/* clang-format on */

static inline guint
floor_log2 (guint number)
{
  return 31 - __builtin_clz (number);
}

/* Up to 16 bits, from the lowest of each byte. Behind the end they are zero. */
static guint
peek_bits (const KvsCursor *cursor, gsize position, guint count)
{
  guint8 bytes[sizeof (guint32)] = { 0 };
  gsize first = position / 8;

  if (G_LIKELY (first + sizeof bytes <= cursor->left))
    memcpy (bytes, cursor->at + first, sizeof bytes);
  else if (first < cursor->left)
    memcpy (bytes, cursor->at + first, cursor->left - first);
  return kvs_load32 (bytes, FALSE) >> position % 8 & ((1U << count) - 1);
}

/* A number up to @most. Where that leaves values to spare, the least ones are a bit shorter. */
static guint
take_bounded (const KvsCursor *cursor, gsize *position, guint most)
{
  guint bits = floor_log2 (most), half = 1U << bits, n_short = 2 * half - 1 - most;
  guint number = peek_bits (cursor, *position, bits + 1);
  gboolean is_short = (number & (half - 1)) < n_short;

  *position += bits + !is_short;
  return is_short ? number & (half - 1) : number >= half ? number - n_short : number;
}

static gboolean
take_distribution (KvsCursor *cursor, const Alphabet *alphabet, Distribution *distribution)
{
  gsize position = 4;
  guint code = 0;

  *distribution = (Distribution){ .log = MIN_LOG + peek_bits (cursor, 0, position) };
  if (distribution->log > alphabet->max_log)
    return FALSE;
  for (guint states_left = 1U << distribution->log; states_left > 0;)
    {
      int share = (int) take_bounded (cursor, &position, states_left + 1) - 1;

      if (code >= alphabet->n_codes)
        return FALSE;
      distribution->shares[code++] = (gint16) share;
      states_left -= ABS (share);
      /* An unused code is followed by the number of others, in pieces of at most 3. */
      for (guint piece = share == 0 ? 3 : 0; piece == 3; position += 2)
        code += piece = peek_bits (cursor, position, 2);
    }
  distribution->n_codes = code;
  return kvs_cursor_take (cursor, (position + 7) / 8) != NULL;
}

/* Gives each state its code: the rare ones the last states, and the others in strides. */
static void
spread_codes (const Distribution *distribution, guint8 *codes)
{
  const guint n_states = 1U << distribution->log, stride = n_states / 2 + n_states / 8 + 3;
  guint8 in_order[KVS_ZSTD_MAX_STATES + 16] = { 0 };
  guint8 rare[MAX_CODES];
  guint n_common = 0, n_rare = 0;

  for (guint code = 0; code < distribution->n_codes; code++)
    {
      int share = distribution->shares[code];

      memset (in_order + n_common, (int) code, 16);
      if (share > 16)
        memset (in_order + n_common, (int) code, share);
      n_common += MAX (share, 0);
      rare[n_rare] = code;
      n_rare += share == RARE;
    }
#pragma GCC unroll 4
  for (gsize i = 0, state = 0, taken = 0; i < n_states;
       i++, state = (state + stride) & (n_states - 1))
    {
      codes[state] = in_order[taken];
      taken += state < n_common;
    }
  for (guint i = 0; i < n_rare; i++)
    codes[n_states - 1 - i] = rare[i];
}

/* The values up to 3 repeat earlier offsets. The first of them becomes 0. The quick levels of zstd
 * never write the other two, which become too large. */
static guint64
get_offset (guint64 value)
{
  return value > N_REPEATS ? value - N_REPEATS : value == 1 ? 0 : G_MAXUINT64;
}

/* The parts of a state do not carry into each other, so two halves add up as one number. */
static inline guint64
pack_state (KvsZstdState state)
{
  guint64 packed;

  memcpy (&packed, &state, sizeof packed);
  return packed;
}

void
kvs_zstd_init_coders (KvsZstdCoders *coders)
{
  for (guint log = 0; log <= KVS_ZSTD_MAX_LOG; log++)
    for (guint rank = 1; rank < 2U << log; rank++)
      {
        guint bits = log - floor_log2 (rank);

        coders->transitions[(2U << log) + rank] = pack_state ((KvsZstdState){
            .next = (rank << bits) - (1U << log), .next_bits = bits, .all_bits = bits });
      }
}

/* The states of a code with n of them have the ranks from n up. */
static void
build_states (KvsZstdCoders *coders, guint coder, const Distribution *distribution)
{
  const Alphabet *alphabet = &alphabets[coder];
  const gsize n_states = (gsize) 1 << distribution->log;
  const guint first = coder * KVS_ZSTD_MAX_STATES;
  KvsZstdState *states = coders->states + first;
  guint8 codes[KVS_ZSTD_MAX_STATES];
  guint64 meanings[MAX_CODES], value = alphabet->first_value;
  const guint64 *transitions[MAX_CODES];

  for (guint code = 0; code < distribution->n_codes; value += 1ULL << alphabet->bits[code++])
    {
      /* A value that is cut short here is still too large to be accepted. */
      meanings[code] = pack_state (
          (KvsZstdState){ MIN (coder == KVS_ZSTD_OFFSET ? get_offset (value) : value, G_MAXUINT16),
                          first, alphabet->bits[code], 0, alphabet->bits[code] });
      transitions[code] = coders->transitions + 2 * n_states + ABS (distribution->shares[code]);
    }
  spread_codes (distribution, codes);
#pragma GCC unroll 4
  for (gsize i = 0; i < n_states; i++)
    {
      /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.*): the strides reach every state */
      guint64 state = meanings[codes[i]] + *transitions[codes[i]]++;

      memcpy (&states[i], &state, sizeof state);
    }
  coders->logs[coder] = distribution->log;
}

gboolean
kvs_zstd_read_coders (KvsZstdCoders *coders, KvsCursor *cursor)
{
  const guint8 *modes = kvs_cursor_take (cursor, 1);

  if (!modes || (*modes & 3))
    return FALSE;
  for (guint coder = 0; coder < KVS_ZSTD_N_CODERS; coder++)
    {
      const Alphabet *alphabet = &alphabets[coder];
      guint mode = *modes >> (6 - 2 * coder) & 3;
      Distribution distribution = alphabet->predefined;

      if (mode == MODE_ONE_CODE)
        {
          const guint8 *code = kvs_cursor_take (cursor, 1);

          if (!code || *code >= alphabet->n_codes)
            return FALSE;
          distribution = (Distribution){ .n_codes = *code + 1 };
          distribution.shares[*code] = 1;
        }
      else if (mode != MODE_PREDEFINED &&
               (mode != MODE_DESCRIBED || !take_distribution (cursor, alphabet, &distribution)))
        return FALSE;
      build_states (coders, coder, &distribution);
    }
  return TRUE;
}
