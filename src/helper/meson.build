helper_sources += files('main.c')
