name: Triton report
on: [pull_request]
jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: pip install torch numpy git+https://github.com/OWNER/tpreport
      - run: tpreport run -o logs --target sm_90 -- python kernels.py
      - uses: OWNER/tpreport@main
        if: ${{ !cancelled() }}
        with:
          fail-on: error
