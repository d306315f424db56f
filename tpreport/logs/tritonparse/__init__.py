"""The log format of tritonparse, raw and parsed."""
