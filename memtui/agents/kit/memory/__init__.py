"""What agents with memory share: indexed folders, notes, and the forms for both."""

INDEX_NAME = "MEMORY.md"  # The file that has a line for each memory of a folder.
