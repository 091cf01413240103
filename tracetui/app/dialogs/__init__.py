"""The windows that open over a tab. Each is imported when it is first opened."""
