"""How features become the vectors that trailers are compared by."""
