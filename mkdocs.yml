site_name: tpreport
site_dir: manual
theme:
  name: material
  font: false
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.snippets:
      check_paths: true
validation:
  anchors: warn
nav:
  - index.md
  - recording.md
  - reports.md
  - reproducers.md
  - findings.md
  - sharing.md
  - tritonparse.md
  - reference.md
  - formats.md
  - performance.md
  - architecture.md
