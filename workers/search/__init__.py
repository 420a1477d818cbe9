"""Finding shots, and saying what two trailers share."""
