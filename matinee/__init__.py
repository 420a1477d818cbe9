"""What people touch: the use cases, the command line and the local stack."""
