"""RIPPER, which Weka calls JRip. Start at `jrip.py`."""
