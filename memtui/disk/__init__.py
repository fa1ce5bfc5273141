"""Everything that touches the disk. Only `writer` writes to users' files."""
