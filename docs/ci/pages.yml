name: Triton report on Pages
on:
  push:
    branches: [main]
permissions:
  contents: read
  pages: write
  id-token: write
jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install torch numpy git+https://github.com/OWNER/tpreport
      - run: tpreport run -o logs --target gfx942 -- python kernels.py
      - uses: OWNER/tpreport@main
        with:
          artifact: ""
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
