"""The web app and the HTTP API. Like the command line, they only call `matinee.service`."""
