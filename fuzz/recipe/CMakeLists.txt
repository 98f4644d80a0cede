tiebreak_library(recipe
  indices.cc layouts.cc palette.cc recipe.cc shapes.cc spoil.cc values.cc
  gather.cc loss.cc motifs.cc offsets.cc pool.cc reduce.cc scatter.cc
  USES tiebreak_reference tiebreak_targets)
