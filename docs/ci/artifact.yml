name: Triton report
on: [pull_request]
jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install torch numpy git+https://github.com/OWNER/tpreport
      - run: tpreport run -o logs --target sm_90 -- python kernels.py
      - uses: OWNER/tpreport@main
        if: ${{ !cancelled() }}
        with:
          fail-on: error
