# Builds the native libraries. scripts/build runs this.
#   TORCH_ROOT  holds libtorch's include/ and lib/: a conda prefix, an unpacked libtorch, or pip's torch/
#   AUDIO_ROOT  holds libsndfile's and libsoxr's; without it only the torch library is built
# It brings CMake 4.4 and GCC 16. scripts/gpu-check has only what a GPU machine has, so CMake 3.21 and GCC 12 must do too.
cmake_minimum_required(VERSION 3.21...4.4)
project(soundbite C CXX)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
# scripts/build links the names `runtime` and `torch` to the two roots, so that the built folder can move.
set(CMAKE_INSTALL_RPATH "$ORIGIN/runtime/lib")

# Links each library from one root only: find_package(Torch) would demand the CUDA toolkit, and the
# system's folders may hold another version.
function(link_from target root requirement)
  foreach(name ${ARGN})
    unset(found)
    find_library(found ${name} PATHS "${root}/lib" NO_DEFAULT_PATH NO_CACHE ${requirement})
    if(found)
      target_link_libraries(${target} PRIVATE ${found})
    endif()
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE "${root}/include")
  # libtorch_cuda registers its kernels when loaded, though no symbol of it is used. The older
  # RPATH also serves the libraries' own dependencies.
  target_link_options(${target} PRIVATE "LINKER:--no-as-needed,--disable-new-dtags")
endfunction()

add_library(boundary OBJECT native/torch.cpp native/operators.cpp native/layers.cpp)
set_target_properties(boundary PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(boundary SYSTEM PUBLIC "${TORCH_ROOT}/include" "${TORCH_ROOT}/include/torch/csrc/api/include")

add_library(soundbite_torch SHARED native/gpu.cpp)
# Only scripts/pretend-gpu builds this one, and nothing installs it.
add_library(pretend_gpu SHARED EXCLUDE_FROM_ALL native/pretend_gpu.cpp)
foreach(target soundbite_torch pretend_gpu)
  target_link_libraries(${target} PRIVATE boundary)
  link_from(${target} "${TORCH_ROOT}" REQUIRED c10 torch_cpu)
endforeach()

function(add_kernels name)
  add_library(${name} OBJECT native/kernels.c native/spectral.c)
  target_compile_definitions(${name} PRIVATE KERNELS=sb_kernels_${name} SPECTRAL=sb_spectral_${name})
  target_compile_options(${name} PRIVATE -fPIC -fopenmp-simd -fno-trapping-math ${ARGN})
  target_link_libraries(boundary INTERFACE $<TARGET_OBJECTS:${name}>)
  add_dependencies(boundary ${name})
endfunction()
add_kernels(baseline)
add_kernels(avx2 -mavx2 -mfma)
add_kernels(avx512 -mavx512f -mavx512bw -mavx512vl -mavx512dq -mfma -mprefer-vector-width=512)

# libtorch.so brings in the GPU's libraries where there are any, so one build serves PyTorch with and without them.
link_from(soundbite_torch "${TORCH_ROOT}" REQUIRED torch)
target_link_libraries(soundbite_torch PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(soundbite_torch PROPERTIES INSTALL_RPATH "$ORIGIN/torch/lib;${CMAKE_INSTALL_RPATH}")
install(TARGETS soundbite_torch DESTINATION lib/soundbite)

if(AUDIO_ROOT)
  add_library(soundbite_audio SHARED native/audio.c)
  link_from(soundbite_audio "${AUDIO_ROOT}" REQUIRED sndfile soxr)
  install(TARGETS soundbite_audio DESTINATION lib/soundbite)
endif()
