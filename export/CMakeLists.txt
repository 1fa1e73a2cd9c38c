cmake_minimum_required(VERSION 3.16)
project(cc_sdk C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

file(GLOB CC_SDK_SOURCES CONFIGURE_DEPENDS src/*.c)
add_library(cc_sdk STATIC ${CC_SDK_SOURCES})
target_include_directories(cc_sdk PUBLIC include)
set_target_properties(cc_sdk PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT MSVC)
  target_link_libraries(cc_sdk PUBLIC m)
endif()

# The programs need the headers that `cc-sdk export --bundle` writes. As a subdirectory, this is only the library.
if(NOT EXISTS "${PROJECT_SOURCE_DIR}/include/cc_camera.h" OR NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return()
endif()

add_executable(cc_check_vectors programs/check_vectors.c programs/raw_file.c)
target_include_directories(cc_check_vectors PRIVATE vectors)
target_link_libraries(cc_check_vectors PRIVATE cc_sdk)
enable_testing()
add_test(NAME vectors COMMAND cc_check_vectors WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

file(GLOB CC_SDK_PARSERS CONFIGURE_DEPENDS programs/*_file.c programs/*_options.c)
add_executable(cc_estimate programs/estimate.c ${CC_SDK_PARSERS})
target_link_libraries(cc_estimate PRIVATE cc_sdk)

# A bundle for any camera has no model files.
if(NOT EXISTS "${PROJECT_SOURCE_DIR}/model.onnx")
  return()
endif()

# With ONNX Runtime, the programs can also run model.onnx. Its packages put the header in different places.
find_path(ONNXRUNTIME_INCLUDE onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
if(NOT ONNXRUNTIME_INCLUDE OR NOT ONNXRUNTIME_LIBRARY)
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/src/model.c")
    message(WARNING "This model is not in C, and ONNX Runtime was not found. Name its folder in CMAKE_PREFIX_PATH.")
  endif()
  return()
endif()

add_library(cc_model STATIC programs/model_onnxruntime.c)
target_include_directories(cc_model SYSTEM PRIVATE "${ONNXRUNTIME_INCLUDE}")
target_link_libraries(cc_model PUBLIC cc_sdk "${ONNXRUNTIME_LIBRARY}")
target_compile_definitions(cc_model INTERFACE WITH_MODEL)
target_link_libraries(cc_check_vectors PRIVATE cc_model)
target_link_libraries(cc_estimate PRIVATE cc_model)
