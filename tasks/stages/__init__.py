"""One Celery task for each stage of the pipeline."""
