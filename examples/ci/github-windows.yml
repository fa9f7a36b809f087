# A nightly run of a D3D12 driver for GitHub Actions. Copy it to .github/workflows/ in a fork of rayfuzz, and set
# `runs-on` of the second job for your Windows machine, which needs no compiler. Without a GPU it tests WARP.
# The run is red only for a finding that baseline.json does not list. `rayfuzz baseline` writes that file.
name: Nightly DXR fuzz on Windows
on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y directx-headers-dev g++-mingw-w64-x86-64-posix
      - run: ./run windows-exe
      - uses: actions/upload-artifact@v4
        with:
          name: rayfuzz-exe
          path: build-windows/rayfuzz.exe
  fuzz:
    needs: build
    runs-on: windows-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: rayfuzz-exe
      - name: Fuzz
        shell: pwsh
        run: |
          $baseline = @(if (Test-Path baseline.json) { '--baseline', 'baseline.json' })
          ./rayfuzz.exe fuzz --target dxr --target dxr-query @baseline --seed $env:GITHUB_RUN_ID --time 1h --out night
      - if: ${{ !cancelled() }}
        shell: pwsh
        run: Get-Content night/summary.md >>$env:GITHUB_STEP_SUMMARY
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: night
          path: night
