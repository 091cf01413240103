"""Settings, seekable runs, sweeps and their results. Nothing here knows about terminals."""
