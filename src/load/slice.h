#pragma once

#include "base/compiler.h"
#include "load/tokens.h"

/* Unpacks the tokens of one run, up to a time. It is inlined into the loops that take them, so that
 * a token stays in registers. */
typedef struct
{
  const KvsWord *word;
  const KvsWord *end;
  gint64 last_time; /* Later tokens are not part of the slice. */
  /* The tokens before @word have left these. */
  gint64 time;
  guint64 exit_pc;
  gint32 pid;
  gint32 cpu;
} KvsSlice;

KVS_HOT_INLINE guint64
kvs_slice_take_value (KvsSlice *slice)
{
  const guint64 value = slice->word++->value;

  return value == KVS_TOKEN_WIDE ? slice->word++->whole : value;
}

KVS_HOT_INLINE void
kvs_slice_apply_setting (KvsSlice *slice, guint role, guint64 value)
{
  if (role == KVS_TOKEN_SET_TIME)
    slice->time = (gint64) value;
  else if (role == KVS_TOKEN_SET_CPU)
    slice->cpu = (gint32) value - 1;
  else
    slice->pid = (gint32) value - 1;
}

/* FALSE at the end of the slice. */
KVS_HOT_INLINE gboolean
kvs_slice_next (KvsSlice *slice, KvsToken *token)
{
  while (G_LIKELY (slice->word < slice->end))
    {
      const gint64 time = slice->time + slice->word->delta;
      const guint role = slice->word->type.role, kind = slice->word->type.kind;
      guint64 value, pc = KVS_ABSENT;

      if (G_UNLIKELY (time > slice->last_time))
        break;
      slice->time = time;
      value = kvs_slice_take_value (slice);
      if (role == KVS_ROLE_EXIT)
        pc = slice->exit_pc = slice->word++->whole;
      else if (role == KVS_ROLE_ENTRY)
        {
          if (G_LIKELY (kind < KVS_ENTRY_PC_FOLLOWS))
            pc = slice->exit_pc + kind;
          else if (kind == KVS_ENTRY_PC_FOLLOWS)
            pc = slice->word++->whole;
        }
      else if (G_UNLIKELY (role >= KVS_TOKEN_SET_TIME))
        {
          kvs_slice_apply_setting (slice, role, value);
          continue;
        }
      *token = (KvsToken){ .time = time,
                           .value = value,
                           .pc = pc,
                           .pid = slice->pid,
                           .cpu = slice->cpu,
                           .role = role,
                           .kind = kind };
      return TRUE;
    }
  return FALSE;
}
