# A nightly run for GitLab CI. Copy it to .gitlab-ci.yml in a fork of rayfuzz, add a pipeline schedule, and set the
# runner's tags for your GPU. As it stands it tests the bundled lavapipe against an older one. Point TARGETS at tonight's
# driver build and AGAINST at the last good one. A failure that the last good build shares is known, so the run is red
# only for a regression.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"

default:
  image: condaforge/miniforge3

variables:
  TARGETS: --target vulkan --target vulkan-query
  AGAINST: >-
    --against vulkan:driver=previous/share/vulkan/icd.d/lvp_icd.x86_64.json
    --against vulkan-query:driver=previous/share/vulkan/icd.d/lvp_icd.x86_64.json

stages: [fuzz, report]

fuzz:
  stage: fuzz
  timeout: 2h
  parallel:
    matrix:
      - {PART: shard-1, COMMAND: fuzz --shard 1/2}
      - {PART: shard-2, COMMAND: fuzz --shard 2/2}
      - {PART: guided, COMMAND: guided --inputs saved/inputs}
  cache:
    key: rayfuzz-$PART
    paths: [saved]
    when: always
  script:
    - mkdir -p saved/findings
    - conda create --yes --prefix ./previous --channel conda-forge mesalib=25.2.8
    - ./run $COMMAND $TARGETS $AGAINST --seed "$CI_PIPELINE_ID" --time 1h --corpus saved/findings --out "parts/$PART"
  after_script:
    - cp -r "parts/$PART/findings" saved/
  artifacts:
    when: always
    paths: [parts]

report:
  stage: report
  when: always
  script:
    - ./run merge parts/* --out night
  artifacts:
    when: always
    paths: [night]
    reports:
      junit: night/junit.xml
