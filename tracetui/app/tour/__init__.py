"""Tours: files of slides, each a screen of the app with a caption. docs/tour.md has the format."""
