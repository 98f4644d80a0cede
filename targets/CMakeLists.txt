add_subdirectory(highway)
