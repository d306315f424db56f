"""IR stages: their operations, source locations and token rules."""
