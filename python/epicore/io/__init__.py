"""Files. What all formats share is here; `study` and `family` have a module for each format."""
