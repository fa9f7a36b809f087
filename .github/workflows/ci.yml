name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: rayfuzz-runner
          path: build-windows/rayfuzz-runner.exe
      - uses: actions/upload-artifact@v4
        with:
          name: rayfuzz-mingw
          path: build-windows/rayfuzz.exe
  windows:
    runs-on: windows-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        preset: [msvc, clang-cl]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/AppData/Local/vcpkg/archives
          key: vcpkg-${{ hashFiles('vcpkg.json') }}
      - run: .ci/windows.ps1 -Preset ${{ matrix.preset }}
        shell: pwsh
