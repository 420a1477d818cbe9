"""The Celery side: claim a stage, load its input, call the workers, save."""
