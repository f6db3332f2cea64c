#pragma once

#include <glib.h>

/* Paths that stay valid, and need no freeing, until the program ends. */
const char *kvs_test_source (const char *relative);
const char *kvs_test_built (const char *relative);
/* A file under tests/data, such as "x86/known.trace.dat". */
const char *kvs_test_data (const char *relative);
/* A name in a folder that is made on first use and removed at exit. "" is the folder itself. */
const char *kvs_test_scratch (const char *name);

/* Writes a scratch file and returns its path. A size of -1 means a string. */
const char *kvs_test_write (const char *name, const void *data, gssize size);
GBytes *kvs_test_read (const char *path);
void kvs_test_remove_tree (const char *path);

#define kvs_assert_contains(text, part)                                                            \
  G_STMT_START { kvs_test_check_contains (G_STRLOC, (text), (part), TRUE); }                       \
  G_STMT_END
#define kvs_assert_lacks(text, part)                                                               \
  G_STMT_START { kvs_test_check_contains (G_STRLOC, (text), (part), FALSE); }                      \
  G_STMT_END
void kvs_test_check_contains (const char *where, const char *text, const char *part,
                              gboolean expected);
