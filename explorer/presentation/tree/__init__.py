"""The layout and captions of a drawn tree."""
