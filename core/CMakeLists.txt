tiebreak_library(core operators.cc scalar.cc tensor.cc)
if(NOT TIEBREAK_PARTS STREQUAL "kernels")
  tiebreak_library(files attrs_json.cc case_file.cc files.cc json.cc npy.cc tensor_json.cc
                   USES tiebreak_core nlohmann_json::nlohmann_json)
endif()
