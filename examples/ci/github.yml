# A nightly run for GitHub Actions. Copy it to .github/workflows/ in a fork of rayfuzz, and set `runs-on` for your GPU.
# As it stands it tests the bundled lavapipe against an older one. Point TARGETS at tonight's driver build and AGAINST at
# the last good one.
# A failure that the last good build shares is known, so the run is red only for a regression.
name: Nightly ray tracing fuzz
on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
permissions:
  contents: read
env:
  TARGETS: --target vulkan --target vulkan-query
  AGAINST: >-
    --against vulkan:driver=previous/share/vulkan/icd.d/lvp_icd.x86_64.json
    --against vulkan-query:driver=previous/share/vulkan/icd.d/lvp_icd.x86_64.json
jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {part: shard-1, command: fuzz --shard 1/2}
          - {part: shard-2, command: fuzz --shard 2/2}
          - {part: guided, command: guided --inputs saved/inputs}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache/restore@v4
        with:
          path: saved
          key: rayfuzz-${{ matrix.part }}-${{ github.run_id }}
          restore-keys: rayfuzz-${{ matrix.part }}-
      - name: Install the last good driver build
        run: micromamba create --yes --prefix ./previous --channel conda-forge mesalib=25.2.8
      - name: Fuzz
        env:
          COMMAND: ${{ matrix.command }}
          PART: ${{ matrix.part }}
        run: |
          mkdir -p saved/findings
          read -ra arguments <<<"$COMMAND $TARGETS $AGAINST"
          ./run "${arguments[@]}" --seed "$GITHUB_RUN_ID" --time 1h --corpus saved/findings --out "parts/$PART"
      - name: Keep the findings for the next night
        if: ${{ !cancelled() }}
        run: cp -r parts/*/findings saved/
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: saved
          key: rayfuzz-${{ matrix.part }}-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: part-${{ matrix.part }}
          path: parts
  report:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          merge-multiple: true
          path: parts
      - run: ./run merge parts/* --out night
      - if: ${{ !cancelled() }}
        run: cat night/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: night
          path: night
