"""Everything that touches the disk. Only `writer` and `state` write."""
