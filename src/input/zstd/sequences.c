/* Decodes and runs a block's sequences, each some literals and then a match: RFC 8878, 3.1.1.4. */

#include "base/compiler.h"
#include "input/zstd/zstd-private.h"

/* One load has this many bits at any position. A sequence that needs more is left to libzstd. */
#define WINDOW_BITS 56
/* Lengths of literals below this take no bits of their own. */
#define FEW_LITERALS 16
/* A match up to this length, such as a whole event, is copied with no regard to its length. */
#define SHORT_MATCH (3 * sizeof (Piece))

typedef guint8 Piece __attribute__ ((vector_size (32), aligned (1), may_alias));
typedef guint8 FewLiterals __attribute__ ((vector_size (FEW_LITERALS), aligned (1), may_alias));

G_STATIC_ASSERT (KVS_ZSTD_SLACK >= SHORT_MATCH);

typedef struct
{
  const guint8 *stream;
  gssize position; /* the stream is read from its end, and so many bits are left */
  const KvsZstdState *states;
  gsize literal_state, offset_state, match_state;
  gsize offset, earlier_offset;
  const guint8 *literals;
  const guint8 *start;
  guint8 *out;
  const guint8 *end;
} Decoder;

/* Returns the next @count bits, the first of them highest, below some that mean nothing. */
KVS_HOT_INLINE guint64
take_bits (Decoder *self, gsize count)
{
  guint64 window = kvs_load64 (self->stream + (self->position >> 3) - WINDOW_BITS / 8, FALSE);
  gsize shift = (self->position & 7) + WINDOW_BITS - count;

  self->position -= (gssize) count;
  return window >> shift;
}

KVS_HOT_INLINE gsize
take_low_bits (guint64 *bits, guint count)
{
  gsize low = *bits & ~(G_MAXUINT64 << count);

  *bits >>= count;
  return low;
}

/* Copies whole pieces, so up to one piece more than @length. */
KVS_HOT_INLINE void
copy_pieces (guint8 *to, const guint8 *from, gsize length)
{
  for (gsize done = 0; done < length; done += sizeof (Piece))
    *(Piece *) (to + done) = *(const Piece *) (from + done);
}

KVS_HOT_INLINE void
copy_overlapping (guint8 *out, gsize offset, gsize length)
{
  const guint8 *match = out - offset, *end = out + length;

  /* A match that overlaps itself repeats, so each copy doubles what there is to copy from. */
  for (; (gsize) (out - match) < sizeof (Piece) && out < end; out += out - match)
    {
      Piece piece = *(const Piece *) match;

      *(Piece *) out = piece;
    }
  if (out < end)
    copy_pieces (out, match, end - out);
}

KVS_HOT_INLINE gboolean
copy_match (Decoder *self, gsize length)
{
  const guintptr address = (guintptr) self->out;
  const Piece *from;
  Piece *to = (Piece *) self->out, first, second, third;

  if (G_UNLIKELY (address - self->offset < (guintptr) self->start ||
                  address + length > (guintptr) self->end))
    return FALSE;
  from = (const Piece *) (self->out - self->offset);
  first = from[0], second = from[1], third = from[2];
  to[0] = first, to[1] = second, to[2] = third;
  if (G_UNLIKELY (self->offset < length))
    copy_overlapping (self->out, self->offset, length);
  else if (G_UNLIKELY (length > SHORT_MATCH))
    copy_pieces (self->out, (const guint8 *) from, length);
  self->out += length;
  return TRUE;
}

/* A @value of 0 repeats the last offset, or the one before it in a sequence without literals. */
KVS_HOT_INLINE void
choose_offset (Decoder *self, gsize value, gsize n_literals)
{
  gsize other = KVS_UNPREDICTABLE (value != 0) ? value : self->earlier_offset;
  gsize keeps_last = -(gsize) (value << 16 < n_literals);
  gsize swap = (other ^ self->offset) & keeps_last;

  self->earlier_offset = self->offset ^ swap;
  self->offset = other ^ swap;
}

KVS_HOT_INLINE gboolean
run_sequence (Decoder *self)
{
  const KvsZstdState *literal = self->states + self->literal_state,
                     *offset = self->states + self->offset_state,
                     *match = self->states + self->match_state;
  gsize n_bits = (gsize) literal->all_bits + offset->all_bits + match->all_bits;
  gsize n_literals = literal->value, length = match->value, offset_value = offset->value;
  guint length_bits = match->value_bits, offset_bits = offset->value_bits;
  guint64 bits;

  if (G_UNLIKELY (n_bits > WINDOW_BITS || self->position < 0))
    return FALSE;
  bits = take_bits (self, n_bits);
  self->offset_state = offset->next + take_low_bits (&bits, offset->next_bits);
  self->match_state = match->next + take_low_bits (&bits, match->next_bits);
  self->literal_state = literal->next + take_low_bits (&bits, literal->next_bits);
  if (G_UNLIKELY (n_literals >= FEW_LITERALS))
    {
      n_literals += take_low_bits (&bits, literal->value_bits);
      if (n_literals > (gsize) (self->end - self->out))
        return FALSE;
      copy_pieces (self->out, self->literals, n_literals);
    }
  *(FewLiterals *) self->out = *(const FewLiterals *) self->literals;
  self->literals += n_literals;
  self->out += n_literals;

  length += take_low_bits (&bits, length_bits);
  choose_offset (self, offset_value + take_low_bits (&bits, offset_bits), n_literals);
  return copy_match (self, length);
}

KVS_HOT_INLINE gsize
take_first_state (Decoder *self, const KvsZstdCoders *coders, gsize coder)
{
  guint64 bits = self->position >= 0 ? take_bits (self, coders->logs[coder]) : 0;

  return coder * KVS_ZSTD_MAX_STATES + take_low_bits (&bits, coders->logs[coder]);
}

/* No states follow the last sequence, so its values must be all that is left. */
KVS_HOT_INLINE gboolean
is_at_last_sequence (const Decoder *self)
{
  return self->position == self->states[self->literal_state].value_bits +
                               self->states[self->offset_state].value_bits +
                               self->states[self->match_state].value_bits;
}

KVS_WIDE_CODE gboolean
kvs_zstd_run_sequences (const KvsZstdCoders *coders, const KvsZstdBlock *block, guint8 *out,
                        gsize size)
{
  const guint last_byte = block->stream[block->stream_size - 1];
  Decoder self = { block->stream,
                   .states = coders->states,
                   .offset = 1,
                   .earlier_offset = 4,
                   .literals = block->literals,
                   .start = out,
                   .out = out,
                   .end = out + size };

  if (last_byte == 0)
    return FALSE;
  /* The highest bit that is set marks the end. */
  self.position = (gssize) (block->stream_size - 1) * 8 + 31 - __builtin_clz (last_byte);
  self.literal_state = take_first_state (&self, coders, KVS_ZSTD_LITERAL_LENGTH);
  self.offset_state = take_first_state (&self, coders, KVS_ZSTD_OFFSET);
  self.match_state = take_first_state (&self, coders, KVS_ZSTD_MATCH_LENGTH);

  for (guint left = block->n_sequences; left > 1; left--)
    if (!run_sequence (&self))
      return FALSE;
  if (!is_at_last_sequence (&self) || !run_sequence (&self) ||
      self.end - self.out != block->literals + block->n_literals - self.literals)
    return FALSE;
  memcpy (self.out, self.literals, self.end - self.out);
  return TRUE;
}
