triton-report:
  image: python:3.15
  script:
    - pip install torch numpy git+https://github.com/OWNER/tpreport
    - tpreport run -o logs --site site --target sm_90 -- python kernels.py
  artifacts:
    when: always
    expose_as: Triton report
    paths: [site/]
