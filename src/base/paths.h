#pragma once

#include <glib.h>

/* Our own files are found from the running program, so that a build folder and any prefix work
 * with no environment variable. Each returns NULL where the file is missing. */

/* A helper program or module: at @build_path in a build folder, or by its last component in
 * libexec/kvmscope. */
char *kvs_find_program_file (const char *build_path);
/* A file or folder: at data/@name in a build folder, or in share/kvmscope. */
char *kvs_find_data_file (const char *name);

/* Takes the user's locale and binds the translations. */
void kvs_init_locale (void);
