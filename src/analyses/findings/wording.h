#pragma once

#include "analyses/findings/rule.h"

/* The phrases of evidence. Each lives as long as @words. */

typedef struct
{
  const KvsTrial *trial;
  GPtrArray *phrases;
} KvsWords;

KvsWords kvs_words_begin (const KvsTrial *trial);
void kvs_words_clear (KvsWords *words);

/* "vCPU 1 (tid 170)" */
const char *kvs_word_vcpu (KvsWords *words);
/* "io 0x3f8:POUT (serial port COM1)" */
const char *kvs_word_exit (KvsWords *words, const KvsClass *class);
/* "0xffffffff81000010", with its symbol if the user gave those. */
const char *kvs_word_address (KvsWords *words, guint64 pc);
const char *kvs_word_count (KvsWords *words, guint64 count);
const char *kvs_word_duration (KvsWords *words, guint64 duration);
const char *kvs_word_time (KvsWords *words, gint64 time);
/* "4.2%" */
const char *kvs_word_share (KvsWords *words, guint64 part, guint64 whole);

/* Appends a sentence, after a space if it is not the first. */
void kvs_add_sentence (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsWords, kvs_words_clear)
