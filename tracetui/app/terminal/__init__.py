"""All that touches the terminal, or Textual's private parts."""
