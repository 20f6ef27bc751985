# For .github/workflows/. It expects milc's source in third_party/milc.
name: model
on: pull_request

jobs:
  model:
    runs-on: ubuntu-latest
    env:
      MILC: third_party/milc/build/milc
    steps:
      # Without `lfs: true` large weights are only pointers, and everything else is still checked.
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - run: make -C third_party/milc -j4
      - run: ./model.sh report base/digits.mlmodelc >> "$GITHUB_STEP_SUMMARY"
      - run: ./model.sh check
