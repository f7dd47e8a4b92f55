"""The widgets that change the specification."""
