"""The door for both front ends: a project, the changes to it, drafts and undo."""
