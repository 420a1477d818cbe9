"""What `publish` keeps up to date, so that questions about all trailers are quick."""
