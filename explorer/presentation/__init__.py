"""What is printed or drawn, worked out with no Qt and no state."""
