cmake_minimum_required(VERSION 3.25)
include(cmake/Toolchain.cmake)
project(regpress VERSION 0.1.0 DESCRIPTION "What limits a GPU kernel" LANGUAGES C CXX)

option(REGPRESS_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(REGPRESS_INSTALL "Build the shared library, and the rules to install and package" ON)
option(REGPRESS_UNITY "Compile each folder as one translation unit, which takes a third of the time" ON)
option(REGPRESS_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# -O3 builds slower and runs no faster: the time goes to zstd and the demangler.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
include(cmake/Options.cmake)
include(cmake/Registry.cmake)
regpress_registry(commands/tune/knobs knobs Knob commands/tune/knob.hpp)
regpress_registry(commands/explain/findings findings FindingRule commands/explain/findings.hpp)

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS data/*)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DDATA=${PROJECT_SOURCE_DIR}/data -DOUTPUT=embedded.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${data_files} cmake/Embed.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(api|cli)/[^/]*$")
add_library(regpress_core STATIC ${core_sources})
regpress_unite_folders(regpress_core)
target_sources(regpress_core PRIVATE embedded.cpp)
add_library(regpress::core ALIAS regpress_core)
target_include_directories(regpress_core PUBLIC src ${PROJECT_BINARY_DIR}/generated)
target_compile_features(regpress_core PUBLIC cxx_std_20)
target_link_libraries(regpress_core PUBLIC ${fmt_target} PRIVATE regpress_private_dependencies CLI11::CLI11)
target_compile_definitions(regpress_core PUBLIC REGPRESS_VERSION="${PROJECT_VERSION}")
target_precompile_headers(regpress_core PRIVATE ${REGPRESS_COMMON_HEADERS})
regpress_set_options(regpress_core)
# The shared library holds these objects too. Hidden, they call each other as directly as in a program.
if(REGPRESS_INSTALL)
  regpress_hide_symbols(regpress_core)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(regpress ${cli_sources})
add_executable(regpress::regpress ALIAS regpress)
target_link_libraries(regpress PRIVATE regpress::core)
target_precompile_headers(regpress PRIVATE ${REGPRESS_COMMON_HEADERS})
regpress_set_options(regpress)

add_subdirectory(runtime)
if(REGPRESS_INSTALL)
  add_subdirectory(src/api)
  add_subdirectory(packaging)
endif()

if(REGPRESS_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(REGPRESS_INSTALL)
    add_subdirectory(tests/release)
  endif()
  add_subdirectory(bench)
endif()
