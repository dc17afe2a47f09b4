"""What is printed or drawn of an experiment."""
