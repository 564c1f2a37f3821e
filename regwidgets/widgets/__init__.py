"""The widgets: one module each, over a shared base, theme and static renderer."""
