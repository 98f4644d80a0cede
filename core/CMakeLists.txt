tiebreak_library(core FOLDERS .)
if(NOT TIEBREAK_PARTS STREQUAL "kernels")
  tiebreak_library(files FOLDERS files USES tiebreak_core tiebreak_json)
endif()
