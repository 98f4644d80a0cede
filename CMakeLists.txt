cmake_minimum_required(VERSION 3.25)
project(tiebreak VERSION 0.1.0 LANGUAGES CXX)

option(TIEBREAK_SANITIZE "Build with ASan and UBSan" OFF)
option(BUILD_TESTING "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off)
if(TIEBREAK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(hwy 1.4 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
include(cmake/Helpers.cmake)

add_subdirectory(core)
add_subdirectory(reference)
add_subdirectory(targets)
add_subdirectory(properties)
add_subdirectory(fuzz)
add_subdirectory(cli)
