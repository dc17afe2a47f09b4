"""The Words view: each class's telling words, and a document in which they are highlighted."""
