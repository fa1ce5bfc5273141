"""What agents with memory share: indexed folders, notes, and the forms for both."""

INDEX_NAME = "MEMORY.md"  # The file that has a line for each memory of a folder.

# The frontmatter keys that hold a memory's name, description and type. Claude Code nests the type,
# below a line that says nothing by itself.
USUAL_MEMORY_KEYS = ("name", "description", "type", "metadata.type")
NESTED_KEYS_LINE = "metadata:"
