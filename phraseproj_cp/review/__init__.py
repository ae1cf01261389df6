"""Pictures of a report, in a browser and in the terminal."""
