#pragma once

#include "options/options.h"

/* Frees the values that parsing stored in @text. */
void kvs_option_text_clear (KvsOptionText *text);
