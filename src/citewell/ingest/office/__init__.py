"""Preprocess Word, OpenDocument and RTF files for what their converter loses: superscripts, comments and checkboxes.

Each module rewrites a file before it is converted. Hidden text is removed, and the rest goes into the text as marks.
"""
