"""Pictures of data and models that several tabs show."""
