# base/paths.h finds the sample in the build folder's data/, or in share/kvmscope.
configure_file(input: 'sample.trace.dat', output: 'sample.trace.dat', copy: true,
  install_dir: pkgdatadir,
)

if get_option('gui')
  icon_dir = get_option('datadir') / 'icons' / 'hicolor'
  install_data('icons' / app_id + '.svg', install_dir: icon_dir / 'scalable' / 'apps')
  install_data('icons' / app_id + '-symbolic.svg', install_dir: icon_dir / 'symbolic' / 'apps')
endif
