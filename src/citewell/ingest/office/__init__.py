"""What the converter of Word and OpenDocument files does not tell: raised text, hidden text, comments and ticks.

Each module rewrites a file before it is converted. Hidden text goes, and the rest is written into the text under marks.
"""
