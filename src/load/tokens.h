#pragma once

#include "base/spill.h"
#include "load/bindings.h"

/* A token is what one event means for one thread. Between reading and pairing, tokens are packed
 * into 64-bit words: one each, one more for a large value, and one more for a guest address. */

/* A sched_switch gives a token to both its threads, and to its CPU. */
enum
{
  KVS_TOKEN_PREEMPT = KVS_N_ROLES,
  KVS_TOKEN_SLEEP,
  KVS_TOKEN_SWITCH_IN,
  KVS_TOKEN_RUN,    /* It has the thread that the CPU runs next. */
  KVS_TOKEN_THREAD, /* In the log of bystanders, it has the thread of the next token. */
  /* These hold for the tokens that follow them, and a KvsSlice takes them out. */
  KVS_TOKEN_SET_TIME,
  KVS_TOKEN_SET_CPU,
  KVS_TOKEN_SET_PID,
  KVS_N_TOKEN_ROLES,
};

typedef struct
{
  guint8 role;
  guint8 kind;
} KvsTokenType;

/* A token's first word uses the fields, and the others are whole values. */
typedef union
{
  struct
  {
    guint32 delta; /* The time since the token before. */
    KvsTokenType type;
    guint16 value;
  };
  guint64 whole;
} KvsWord;

#define KVS_TOKEN_MAX_DELTA G_MAXUINT32
/* This stands in place of a value that is in the next word. */
#define KVS_TOKEN_WIDE G_MAXUINT16

G_STATIC_ASSERT (KVS_N_TOKEN_ROLES <= G_MAXUINT8 && KVS_N_KEY_KINDS <= G_MAXUINT8);

/* An entry has no key. In place of a kind it has the distance of its address from that of the run's
 * last exit, which nearly always spares it a word, or else one of these. */
enum
{
  KVS_ENTRY_PC_FOLLOWS = 16,
  KVS_ENTRY_HAS_NO_PC = 32,
};

/* This and the next return the end of the token. */
static inline KvsWord *
kvs_token_put (KvsWord *word, guint32 delta, KvsTokenType type, guint64 value)
{
  word->delta = delta;
  word->type = type;
  if (value < KVS_TOKEN_WIDE)
    {
      word->value = value;
      return word + 1;
    }
  word->value = KVS_TOKEN_WIDE;
  word[1].whole = value;
  return word + 2;
}

/* @exit_pc is that of the run's last exit. */
static inline KvsWord *
kvs_token_put_entry (KvsWord *word, guint32 delta, guint64 value, guint64 pc, guint64 exit_pc)
{
  const guint64 distance = pc - exit_pc;
  KvsTokenType type = { .role = KVS_ROLE_ENTRY, .kind = distance };

  if (G_LIKELY (distance < KVS_ENTRY_PC_FOLLOWS))
    return kvs_token_put (word, delta, type, value);
  type.kind = pc == KVS_ABSENT ? KVS_ENTRY_HAS_NO_PC : KVS_ENTRY_PC_FOLLOWS;
  word = kvs_token_put (word, delta, type, value);
  if (pc != KVS_ABSENT)
    word++->whole = pc;
  return word;
}

/* Only KVM's own events tell that a thread id has passed to another process. */
static inline gboolean
kvs_role_has_pid (guint role)
{
  return role < KVS_N_ARCH_ROLES;
}

typedef struct
{
  gint64 time;
  guint64 value; /* That of the key. An entry has its vCPU id plus 1. */
  guint64 pc;    /* Only exits and entries have one. It may be KVS_ABSENT. */
  gint32 pid;
  gint32 cpu;
  guint role;
  KvsKeyKind kind;
} KvsToken;

static inline KvsKey
kvs_token_get_key (const KvsToken *token)
{
  return (KvsKey){ .value = token->value, .kind = token->kind };
}

/* Where a token is about a thread, the kind holds the high bits of its id, which spares a word. */
#define KVS_THREAD_LOW_BITS 15

G_STATIC_ASSERT (KVS_MAX_THREAD_ID >> KVS_THREAD_LOW_BITS <= G_MAXUINT8);

static inline KvsKey
kvs_token_pack_thread (guint tid)
{
  return (KvsKey){ .value = tid % (1 << KVS_THREAD_LOW_BITS), .kind = tid >> KVS_THREAD_LOW_BITS };
}

static inline guint
kvs_token_get_thread (const KvsToken *token)
{
  return token->kind << KVS_THREAD_LOW_BITS | token->value;
}

/* The memory of some runs of one thread. Each of them holds a reference, and so does the writer
 * that still fills it. */
typedef struct
{
  KvsWord *words; /* NULL once they are spilled. */
  KvsSpilled *spilled;
  guint32 n_words;
  guint32 n_references;
} KvsRunBuffer;

/* NULL when memory runs out. */
KvsRunBuffer *kvs_run_buffer_new (guint32 n_words);
void kvs_run_buffer_unref (KvsRunBuffer *memory);

/* Tokens of one thread in time order, from one segment. */
typedef struct
{
  KvsRunBuffer *memory;
  guint32 first_word;
  guint32 n_words;
  guint16 buffer;         /* The recording's buffer that the segment is from. */
  guint16 has_kvm_events; /* A thread's run has an exit, or the log's an interrupt. */
  gint64 first_time;
  gint64 last_time;
  guint64 order; /* Its place in the file, which decides between equal times. */
} KvsRun;
