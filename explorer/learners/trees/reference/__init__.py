"""C4.5 and CART in plain Python, to read beside the textbook. The tests hold J48 and CART to them."""
