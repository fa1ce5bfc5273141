"""Read Markdown's blocks, links, prose and sections with a CommonMark parser."""
