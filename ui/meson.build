gui_sources = files('main.c')
ui_dep = kvmscope_dep
