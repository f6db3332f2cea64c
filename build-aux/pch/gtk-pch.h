/* Reading GTK's headers takes longer than compiling any of the window's files. */
#include <adwaita.h>
