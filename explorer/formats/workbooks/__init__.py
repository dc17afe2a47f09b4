"""Workbooks. calamine reads the values of every format; a module for each finds how they are shown."""
