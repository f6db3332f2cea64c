# Each layer is linked whole, with only the layers below it, so a call upwards fails the build.
foreach folder, parts : layer_parts
  shared_library(folder.split('/')[-1] + '-alone', kwargs: parts)
endforeach

layer_arguments = []
foreach folder, lower_layers : layers + { 'src/helper': ['src/input'], 'src/cli': layers.keys() }
  layer_arguments += '@0@=@1@'.format(folder, ','.join(lower_layers))
endforeach
test('layer-includes', find_program('python3'),
  args: [files('test_includes.py'), layer_arguments],
  suite: 'core',
)
