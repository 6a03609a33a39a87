# The capture library is loaded into users' programs, so it brings no LLVM and exports only its two entry points.
set(shared_sources buffer cleanup json output parallel text)
list(TRANSFORM shared_sources REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/base/\\1.cpp")
file(GLOB format_sources ${PROJECT_SOURCE_DIR}/src/capture/*.cpp)
add_library(regpress_runtime STATIC allocations.cpp arrays.cpp driver.cpp snapshot.cpp ${shared_sources} ${format_sources})
find_library(ZSTD_SHARED_LIBRARY zstd REQUIRED)
target_include_directories(regpress_runtime PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_include_directories(regpress_runtime SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(regpress_runtime PUBLIC fmt::fmt-header-only ${ZSTD_SHARED_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})

add_library(regpress-capture MODULE callbacks.cpp code_store.cpp flusher.cpp functions.cpp graph_recorder.cpp graphs.cpp
  injection.cpp launch_log.cpp nvtx.cpp process_state.cpp python_source.cpp recorder.cpp snapshot_policy.cpp
  timing_schedule.cpp waiting.cpp)
target_link_options(regpress-capture PRIVATE -Wl,--exclude-libs,ALL -Wl,--gc-sections -Wl,-z,nodelete)
add_executable(regpress-replay replay_main.cpp replay.cpp replay_graph.cpp replay_launch.cpp replay_memory.cpp replay_textures.cpp comparer.cpp)
add_executable(regpress-calibrate calibrate_main.cpp microbenchmarks.cpp)

set(parts regpress-capture regpress-replay regpress-calibrate)
foreach(target regpress_runtime ${parts})
  regpress_set_warnings(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
foreach(target ${parts})
  target_link_libraries(${target} PRIVATE regpress_runtime)
endforeach()
add_dependencies(regpress ${parts})

# The one worker that holds LLVM. It alone links the DWARF reader and the disassembler.
add_executable(regpress-decode decode/main.cpp decode/debug_info.cpp decode/disassembler.cpp)
target_include_directories(regpress-decode PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(regpress-decode PRIVATE ${llvm_decoder_libraries} regpress::core regpress_private_dependencies)
set_target_properties(regpress-decode PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
regpress_set_options(regpress-decode)
add_dependencies(regpress regpress-decode)
