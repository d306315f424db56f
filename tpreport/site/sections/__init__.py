"""One builder for each section of a page. It gives records of ready text, which a template only lays out."""
