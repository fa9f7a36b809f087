# DIRECTX_HEADERS_DIR=$PWD/.env/directx rattler-build build --recipe packaging/conda --channel conda-forge --output-dir DIR
package:
  name: rayfuzz
  version: 0.1.2

source:
  path: ../..

build:
  script:
    env:
      # DirectX-Headers is not on conda-forge. This directory holds directx/, dxguids/ and wsl/ and nothing else.
      DIRECTX_HEADERS_DIR: ${{ env.get("DIRECTX_HEADERS_DIR") }}
    content:
      - >-
        cmake -B build -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
        -DCMAKE_INSTALL_LIBDIR=lib -DDIRECTX_HEADERS_DIR="$DIRECTX_HEADERS_DIR" -DRAYFUZZ_TESTS=OFF
      - cmake --build build --target install

requirements:
  build: [clangxx 23.*, cmake, compiler-rt 23.*, glslang, ninja]
  host: [assimp 6.0.*, cli11, cpptrace, "embree >=4.3.3,<5", fmt 12.1.*, glslang 16.*, indicators, inja, libvulkan-headers, libvulkan-loader, magic_enum, nlohmann_json, rapidcheck, reproc-cpp, spdlog, spirv-tools]
  run: [assimp 6.0.*, cpptrace, "embree >=4.3.3,<5", glslang 16.*, libstdcxx, libvulkan-loader, mesa-lavapipe 26.2.3.*, rapidcheck, reproc-cpp, spirv-tools]

tests:
  - script:
      - rayfuzz fuzz --time 5
      - rayfuzz guided --target embree --no-corpus --time 5

about:
  summary: Fuzzing and differential testing for DirectX Raytracing
  license: MIT
  license_file: LICENSE
