"""Steps that thin out, add to or corrupt the training rows. Test rows and new data stay as they are."""
