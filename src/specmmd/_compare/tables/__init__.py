"""The way in for people's own tables: files, columns, groups, and rows of numbers."""
