"""Each thing that a user can do to their files, and the gate that every such change passes."""
