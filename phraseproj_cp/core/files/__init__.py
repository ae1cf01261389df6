"""Reading and writing files and folders, whatever their format."""
