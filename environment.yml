# Everything that ./run builds and tests with. DirectX-Headers is not on conda-forge: it comes from the distribution.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=23.1.3
  - compiler-rt=23.1.3
  - clang-tools=22.1.0
  - lld=22.1.6
  - cmake=4.4.4
  - ninja=1.13.2
  - actionlint=1.7.12
  - benchmark=1.9.5
  - cli11=2.7.2
  - cpptrace=1.0.4
  - embree=4.4.1
  - fmt=12.1.0
  - glslang=16.6.0
  - gtest=1.17.0
  - indicators=2.3
  - inja=3.5.0
  - libvulkan-headers=1.4.341.0
  - libvulkan-loader=1.4.341.0
  - magic_enum=0.9.8
  - mesa-lavapipe=26.2.3
  - nlohmann_json=3.12.0
  - rapidcheck=2023.4.13
  - reproc-cpp=14.2.8.post0
  - spdlog=1.17.0
  - vulkan-validation-layers=1.4.341.0
