"""From files, or a program's objects, to sentences beside their translations."""
