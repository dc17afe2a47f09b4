"""How a tree is stored, and how rows travel through it."""
