i18n = import('i18n')
po_dir = meson.project_source_root() / 'po'

# base/paths.h finds the samples in the build folder's data/, or in share/kvmscope.
sample = import('fs').copyfile('sample.trace.dat', install: true, install_dir: pkgdatadir)
foreach name : ['pair.trace.dat', 'pair.guest.trace.dat']
  import('fs').copyfile(name, install: true, install_dir: pkgdatadir)
endforeach

install_man('man' / 'kvmscope-cli.1')
completion_dir = get_option('datadir') / 'bash-completion' / 'completions'
install_data('kvmscope-cli.bash', rename: 'kvmscope-cli', install_dir: completion_dir)

if get_option('gui')
  install_man('man' / 'kvmscope.1')
  install_symlink('kvmscope', pointing_to: 'kvmscope-cli', install_dir: completion_dir)

  find_program('markdown_py')
  manual = custom_target('manual',
    output: 'manual',
    command: [meson.project_source_root() / 'build-aux' / 'make-manual', '@OUTPUT@', '@DEPFILE@'],
    depfile: 'manual.d',
    install: true,
    install_dir: pkgdatadir,
  )

  icon_dir = get_option('datadir') / 'icons' / 'hicolor'
  install_data('icons' / app_id + '.svg', install_dir: icon_dir / 'scalable' / 'apps')
  install_data('icons' / app_id + '-symbolic.svg', install_dir: icon_dir / 'symbolic' / 'apps')

  # The whole path, as a prefix need not be on the desktop's PATH.
  desktop_file = i18n.merge_file(
    input: configure_file(
      input: app_id + '.desktop.in',
      output: '@PLAINNAME@',
      configuration: { 'BINDIR': get_option('prefix') / get_option('bindir') },
    ),
    output: app_id + '.desktop',
    type: 'desktop',
    po_dir: po_dir,
    install: true,
    install_dir: get_option('datadir') / 'applications',
  )
  metainfo_file = i18n.merge_file(
    input: configure_file(
      input: app_id + '.metainfo.xml.in',
      output: '@PLAINNAME@',
      configuration: { 'DOCS_URL': get_option('docs_url') },
    ),
    output: app_id + '.metainfo.xml',
    po_dir: po_dir,
    install: true,
    install_dir: get_option('datadir') / 'metainfo',
  )
  mime_file = i18n.merge_file(
    input: app_id + '.mime.xml.in',
    output: app_id + '.xml',
    po_dir: po_dir,
    install: true,
    install_dir: get_option('datadir') / 'mime' / 'packages',
  )

  import('gnome').post_install(
    gtk_update_icon_cache: true,
    update_desktop_database: true,
    update_mime_database: true,
  )
endif
install_data('kvmscope-metrics.service', install_dir: pkgdatadir)
subdir('plugins')
