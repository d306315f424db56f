"""Records a running program. Only the standard library, torch and Triton are used here, so that any interpreter will do."""
