#pragma once

/* Each serves the socket until it closes, and returns the exit status. @arguments follow the mode.
 */
int kvs_serve_formats (const char *const *arguments);
int kvs_serve_libtracecmd (const char *const *arguments);
int kvs_serve_matching (const char *const *arguments);
int kvs_serve_printing (const char *const *arguments);
