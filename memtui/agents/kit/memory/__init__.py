"""What agents with memory share: indexed folders, notes, and the forms for both."""
