"""Getting trailers in: downloads, and reading lists."""
