"""The receipt after a load, and the options that change its guesses."""
