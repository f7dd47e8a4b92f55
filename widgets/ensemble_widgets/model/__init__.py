"""The specification, and the work that it asks for. Nothing here is a widget."""
