"""How attributes relate to each other, before any learning."""
