"""Read a file's frontmatter as each family of agents does, and edit one key of it."""
