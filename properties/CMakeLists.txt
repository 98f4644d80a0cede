tiebreak_library(laws lowerings.cc subject.cc FOLDERS laws USES tiebreak_reference tiebreak_targets)
