cmake_minimum_required(VERSION 3.25)
project(my_driver_tests LANGUAGES CXX)

# Either an installed rayfuzz, or with -DRAYFUZZ_GIT=URL one that is fetched. Neither needs Vulkan or Embree.
if(RAYFUZZ_GIT)
  include(FetchContent)
  FetchContent_Declare(rayfuzz GIT_REPOSITORY "${RAYFUZZ_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(rayfuzz)
else()
  find_package(rayfuzz 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(my_driver_tests my_target_test.cpp)
target_link_libraries(my_driver_tests rayfuzz::oracle rayfuzz::generators rayfuzz::target GTest::gtest_main rapidcheck)
