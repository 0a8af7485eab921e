"""The same questions put to every document: a row a document, and a checked answer a cell."""
