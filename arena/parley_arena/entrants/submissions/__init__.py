"""What other people hand in: a file, a folder or a zip, or a whole class of them."""
