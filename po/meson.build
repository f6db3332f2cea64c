xgettext_args = [
  '--from-code=UTF-8',
  '--add-comments=Translators',
  '--add-location=file',
  '--keyword=_',
  '--keyword=N_',
  '--keyword=C_:1c,2',
  '--keyword=NC_:1c,2',
  '--keyword=g_dngettext:2,3',
  '--keyword=kvs_notes_add_plural:4,5',
]
translations = i18n.gettext('kvmscope', args: xgettext_args)[0]

run_target('update-translations', command: [files('update'), xgettext_args])
