# libcc_sdk_jni.so, for the classes in java/. Name this file in Gradle's externalNativeBuild.
cmake_minimum_required(VERSION 3.16)
project(cc_sdk_jni C)

add_subdirectory(.. cc_sdk)
# Also in an app's debug build, where the model would be many times slower.
target_compile_options(cc_sdk PRIVATE -O2)

add_library(cc_sdk_jni SHARED cc_sdk_jni.c)
target_link_libraries(cc_sdk_jni PRIVATE cc_sdk)
if(ANDROID)
  # Phones may have pages of 16 KB.
  target_link_options(cc_sdk_jni PRIVATE -Wl,-z,max-page-size=16384)
else()
  # On a desktop, jni.h comes with the JDK that javac is part of.
  find_program(JAVAC javac HINTS "$ENV{JAVA_HOME}/bin")
  get_filename_component(JAVAC "${JAVAC}" REALPATH)
  get_filename_component(JDK "${JAVAC}/../.." ABSOLUTE)
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" SYSTEM)
  target_include_directories(cc_sdk_jni SYSTEM PRIVATE "${JDK}/include" "${JDK}/include/${SYSTEM}")
endif()
