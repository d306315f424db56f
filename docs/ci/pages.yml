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
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: pip install torch numpy git+https://github.com/OWNER/tpreport
      - run: tpreport run -o logs --target gfx942 -- python kernels.py
      - uses: OWNER/tpreport@main
        with:
          artifact: ""
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - uses: actions/deploy-pages@v5
