"""What a run writes: the annotated translation, the report, the summary and progress."""
