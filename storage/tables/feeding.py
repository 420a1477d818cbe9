"""Tags, availability and webhooks."""
