tiebreak_library(reference
  evaluation.cc gather.cc loss.cc offsets.cc pool.cc reduce.cc reference.cc scatter.cc windows.cc
  judge.cc legal_extremum.cc legal_loss.cc legal_scatter.cc profile.cc reordering.cc traits.cc
  USES tiebreak_files)

file(GLOB profiles CONFIGURE_DEPENDS profiles/*.json)
tiebreak_embed(tiebreak_reference ProfileFiles ${profiles})
