"""Answers as Markdown, HTML and DOCX. Nothing in a document or a file's name becomes a link, an image or markup."""
