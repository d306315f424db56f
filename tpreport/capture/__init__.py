"""All that needs torch or Triton. Recording uses only those and the standard library, so any interpreter will do."""
