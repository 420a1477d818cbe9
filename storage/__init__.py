"""Postgres, which holds the truth, and the bucket, which holds the bytes."""
