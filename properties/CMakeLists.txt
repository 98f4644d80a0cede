tiebreak_library(laws
  laws.cc index_laws.cc loss_laws.cc pool_laws.cc reduce_laws.cc lowerings.cc subject.cc
  USES tiebreak_reference tiebreak_targets)
