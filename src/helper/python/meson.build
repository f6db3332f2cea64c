python_module = []
python_dep = dependency('python3-embed',
  version: '>= 3.9',
  required: get_option('python'),
  include_type: 'system',
)
if python_dep.found()
  python_program = python_dep.get_variable(pkgconfig: 'exec_prefix') / 'bin' / 'python3'
  python_module = shared_module('kvmscope-python', 'module.c',
    name_prefix: '',
    c_args: '-DKVS_PYTHON_PROGRAM="@0@"'.format(python_program),
    include_directories: includes,
    dependencies: [python_dep, gio_dep, printing_dep],
    install: true,
    install_dir: pkglibexecdir,
  )
  python_module = [
    python_module,
    import('fs').copyfile('tracecmd.py', install: true, install_dir: pkglibexecdir),
  ]
endif
