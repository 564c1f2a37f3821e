"""The built-in kinds of question, one module a topic."""
