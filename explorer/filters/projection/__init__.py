"""Principal components: finding them, and the step that replaces attributes by them."""
