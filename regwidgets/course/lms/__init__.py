"""The files that a learning management system hands out and takes back."""
