# Examples to read and change, so their sources are installed.
install_data('hypervisor.c', 'serial.py', install_dir: pkgdatadir / 'plugins')
example_plugin = shared_module('hypervisor', 'hypervisor.c', name_prefix: '', dependencies: printing_dep)
