"""Turning text into numbers: one attribute for each word."""
