"""Finding the footage that trailers share."""
