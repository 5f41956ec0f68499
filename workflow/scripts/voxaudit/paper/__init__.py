"""The draft of a paper: its text is written once, and laid out as Word, LaTeX and HTML."""
