project('kvmscope', 'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

app_id = 'org.kvmscope.Kvmscope'
cc = meson.get_compiler('c')
pkglibexecdir = get_option('libexecdir') / 'kvmscope'
pkgdatadir = get_option('datadir') / 'kvmscope'

config = configuration_data()
config.set_quoted('KVS_VERSION', meson.project_version())
config.set_quoted('KVS_APP_ID', app_id)
config.set_quoted('GETTEXT_PACKAGE', 'kvmscope')
# Relative to the prefix, so that an installed tree can be moved.
config.set_quoted('KVS_PKGLIBEXECDIR', pkglibexecdir)
config.set_quoted('KVS_PKGDATADIR', pkgdatadir)
config.set_quoted('KVS_LOCALEDIR', get_option('localedir'))
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="kvmscope"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wcast-align',
    '-Wduplicated-branches',
    '-Wduplicated-cond',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wlogical-op',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wredundant-decls',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

includes = include_directories('.', 'src')
gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
math_dep = cc.find_library('m')
if get_option('b_sanitize') == 'thread'
  subdir('tests/races/annotations')
  gio_dep = annotated_gio_dep
endif

gio_pch = meson.project_source_root() / 'build-aux/pch/gio-pch.h'

# Together these take a quarter off a load. The second spares Skylake its slow jumps.
library_args = get_option('optimization') == '2' ? ['-O3'] : []
library_args += cc.get_supported_arguments('-Wa,-mbranches-within-32B-boundaries')

# The one list of analyses, in the order of their commands and tabs. Each NAME has a library in
# src/analyses/NAME/, a command in src/cli/command-NAME.c and its part of the window in ui/NAME/.
analyses = ['findings', 'c2c', 'events']

analysis_calls = []
foreach name : analyses
  analysis_calls += 'X (@0@)'.format(name)
endforeach
configure_file(
  output: 'analyses.h',
  configuration: { 'KVS_FOR_EACH_ANALYSIS(X)': ' '.join(analysis_calls) },
)

# The layers from the bottom up, each with those that it may call.
layers = {
  'src/base': [],
  'src/input': ['src/base'],
  'arch': ['src/input'],
  'src/model': ['arch'],
  'src/load': ['src/model'],
  'src/query': ['src/model'],
  'src/output': ['src/query'],
  'src/options': ['src/load', 'src/query'],
  'src/live': ['src/load', 'src/output'],
  'src/record': ['arch'],
}
foreach name : analyses
  layers += { 'src/analyses' / name: ['src/output', 'src/options'] }
endforeach
layer_libraries = {}
layer_parts = {}
foreach folder, lower_layers : layers
  layer_deps = []
  subdir(folder)
  foreach lower : lower_layers
    layer_deps += layer_libraries[lower]
  endforeach
  name = folder.split('/')[-1]
  library = static_library('kvmscope-' + name, layer_sources,
    c_args: library_args,
    c_pch: gio_pch,
    include_directories: includes,
    dependencies: layer_deps,
  )
  layer_libraries += {
    folder: declare_dependency(link_with: library, include_directories: includes, dependencies: layer_deps),
  }
  layer_parts += { folder: { 'link_whole': library, 'dependencies': layer_deps } }
endforeach

kvmscope_deps = []
foreach folder, layer : layer_libraries
  kvmscope_deps += layer
endforeach
kvmscope_dep = declare_dependency(dependencies: kvmscope_deps)

subdir('src/helper')
subdir('src/cli')

# The programs are declared here so that they stand side by side at the top of the build folder.
helper = executable('kvmscope-helper', helper_sources,
  dependencies: [layer_libraries['src/input'], helper_deps],
  export_dynamic: true,
  install: true,
  install_dir: pkglibexecdir,
)
cli = executable('kvmscope-cli', cli_sources,
  c_pch: gio_pch,
  dependencies: [kvmscope_dep, cli_deps],
  install: true,
)

subdir('data')
if get_option('gui')
  subdir('ui')
  gui = executable('kvmscope', gui_sources, dependencies: ui_dep, install: true)
endif
subdir('po')
if get_option('tests')
  subdir('tests')
endif
