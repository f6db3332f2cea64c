#pragma once

#include <adwaita.h>

/* Gets the text without the spaces at its ends. After an error the question is asked again. */
typedef gboolean (*KvsAnswerFunc) (gpointer owner, const char *text, GVariant *subject,
                                   GError **error);

/* The strings are plain text, and all but @text must be static. */
typedef struct
{
  const char *heading;
  const char *body;
  const char *label;      /* the entry's accessible name */
  const char *button;     /* with a mnemonic */
  const char *example;    /* what the entry shows while it is empty, or NULL */
  const char *text;       /* what the entry starts with, or NULL */
  KvsAnswerFunc answered; /* not called if the user cancels, or the owner is gone */
  GVariant *subject;      /* what the question is about, or NULL; a floating one is taken */
} KvsTextQuestion;

/* Asks for a line of text, over the window of the widget @owner. */
void kvs_ask_for_text (gpointer owner, const KvsTextQuestion *question);
